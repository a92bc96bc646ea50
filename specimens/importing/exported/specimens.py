"""The exported list of specimens. Its forecasts, results and status never become descriptors."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError

from specimens.access import visible
from specimens.importing.exported.columns import is_same_time, leave_out_computed, take_as_entered, take_flags
from specimens.importing.importer import R
from specimens.importing.kinds.specimens import OF_TEST, SpecimenImporter, SpecimenSetRow
from specimens.importing.source import Source
from specimens.models.creep import CreepTest
from specimens.models.events import CreepEvent
from specimens.models.materials import Material
from specimens.models.mixes import MixDesign
from specimens.models.projects import Project
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.models.text_keys import matching
from specimens.services import events
from specimens.services.as_entered import DESCRIPTOR_SUFFIX, HEADING, SpecimenDetails
from specimens.tables.cell_types import CellType
from specimens.tables.errors import quoted

State = CreepTest.State

# Any one of these shows that a table is an export, whichever other columns were deleted from it.
TELLING_HEADINGS = {
    *("ISO, 10 years (mm)", "ISO is valid", "ML, 10 years (mm)", "ML lower (mm)", "ML upper (mm)"),
    *("ML is learned", "Forecast is current", "Forecast warnings", "Verdict of the set", "Limit missed"),
    *("Result as reported", "Result of", "Result is flagged", "Next reading due", "Due status", HEADING),
}
COMPUTED = TELLING_HEADINGS | {
    *("Status", "Next due", "Result", "Result unit", "Results averaged", "Density (kg/m³)"),
    *("Project name", "Readings", "Last read at", "Last reading (mm)", "Last strain (%)"),
    *("Design life (years)", "Deformation limit", "Can stop at", "Can stop"),
}


class Extras(NamedTuple):
    """What a row of an export says beyond a row of any other file."""

    source: str
    state: str | None
    """The creep test's state as shown. It is empty without a test, and None without the column."""
    is_past: bool
    descriptors: dict[str, float | str]
    details: dict[str, Any]


class ExportedSpecimenImporter(SpecimenImporter):
    current: Extras

    def __init__(self, source: Source) -> None:
        descriptors = _take_marked_descriptors(source)
        details = take_as_entered(source, SpecimenDetails().run_validation)
        leave_out_computed(source, COMPUTED)
        column = source.take("Creep test")
        states = column.text().tolist() if column else [None] * len(source.table)
        columns = source.texts("Source"), states, take_flags(source, "Past test"), descriptors, details
        self.extras = dict(zip(source.table.rows.tolist(), map(Extras, *columns), strict=True))
        super().__init__(source)
        self.are_all_past = self.is_past

    def load(self, row: SpecimenSetRow) -> bool:
        self.current = extras = self.extras[row.row]
        has_ended = extras.state == State.ENDED.label and not extras.details.get("events")
        self.is_past = self.are_all_past or extras.is_past or has_ended
        of_test = row.given("load_n", "stress_kpa", "loaded_at", *OF_TEST) or self.source.loaded_at
        self.has_test = extras.state != "" or bool(of_test)
        product = "" if row.mix else row.product  # Of a mix, it only repeats the name.
        row = replace(row, product=product, descriptors=row.descriptors | extras.descriptors)
        stored = visible(self.user, Specimen).filter(matching("code", row.code))
        specimen = stored.select_related("set", "creep_test").first()
        is_new = super().load(_with_stored_precision(row, specimen) if specimen else row)
        if is_new and (test := CreepTest.objects.filter(specimen__code=row.code).first()):
            self._repeat_events(test)
        return is_new

    def save(self, record: R) -> R:
        if isinstance(record, CreepTest) and not self.has_test:
            return record  # Other files imply a creep test, but this one says that there is none.
        details = self.current.details
        values: dict[type, dict[str, Any]] = {
            Material: details.get("material", {}),
            SpecimenSet: {"source": self.current.source},
            Specimen: {"size_is_nominal": details.get("size_is_nominal", False)},
        }
        if record.pk is None:
            vars(record).update(values.get(type(record), {}))
        return super().save(record)

    def _made_of(self, row: SpecimenSetRow, project: Project) -> Material | MixDesign:
        if not (row.mix and (revision := self.current.details.get("mix_revision"))):
            return super()._made_of(row, project)
        namesakes = self.source.usable(MixDesign, project).filter(matching("name", row.mix))
        if mix := namesakes.filter(revision=revision).first():
            return mix
        raise ValidationError(
            {"mix": f"There is no revision {revision} of the mix {quoted(row.mix)}. Import the mixes first."}
        )

    def _test(self, *args: Any) -> CreepTest:
        test = super()._test(*args)
        test.x0_derived = self.current.details.get("x0_derived", False)
        return test

    def _load_in_bulk(self, rows: Sequence[SpecimenSetRow]) -> bool:
        return False  # Each row has its own extras.

    def _repeat_events(self, test: CreepTest) -> None:
        """Record the test's events, so that no model learns from a collapse or a recovery."""
        state, details = self.current.state, self.current.details
        for given in details.get("events", ()):
            stated = SpecimenSetRow(0, "", load_n=given.get("load_n"), stress_kpa=given.get("stress_kpa"))
            event = CreepEvent(test=test, **{name: given[name] for name in ("kind", "happened_at", "why")})
            event.load_level = self._load_level(stated, test.specimen.project)
            events.record(user=self.user, event=event)
        needs_events = state in (State.RECOVERING.label, State.COLLAPSED.label, State.VOID.label)
        if needs_events and not details.get("events"):
            raise ValidationError(f"This test is “{state}”, but the file lacks its events. Export it again.")


def _with_stored_precision(row: SpecimenSetRow, specimen: Specimen) -> SpecimenSetRow:
    """Put back what a sheet loses: fractions of a second, and whether 12 was a number or a text."""
    test, given = getattr(specimen, "creep_test", None), row.descriptors
    times = {"cast_at": specimen.set.cast_at, "loaded_at": test and test.loaded_at}
    same_times: Any = {name: when for name, when in times.items() if is_same_time(when, getattr(row, name))}
    same_descriptors = {
        name: value
        for name, value in specimen.descriptors.items()
        if name in given and str(value).removesuffix(".0") == str(given[name]).removesuffix(".0")
    }
    return replace(row, descriptors=given | same_descriptors, **same_times)


def _take_marked_descriptors(source: Source) -> list[dict[str, float | str]]:
    """Take the descriptors whose heading gives their exact name."""
    rows: list[dict[str, float | str]] = [{} for _ in source.table.rows]
    for column in [one for one in source.table.columns if one.header.endswith(DESCRIPTOR_SUFFIX)]:
        source.table.columns.remove(column)
        source.table.meanings[name := column.header.removesuffix(DESCRIPTOR_SUFFIX)] = column.header
        is_number = not (column.cell_types > CellType.NUMBER).any() and column.type == CellType.NUMBER
        values = (replace(column, unit=None).numbers() if is_number else column.text()).tolist()
        for at in column.filled.nonzero()[0]:
            rows[at][name] = values[at]
    return rows

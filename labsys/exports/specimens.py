"""Specimens and their readings, with a column for each figure."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from django.db.models import QuerySet
from django.template.defaultfilters import pluralize
from django.utils import timezone

from labsys.concerns import BULKY, DEFORMED_TOO_FAR, limit_missed
from labsys.exports.lists import Columns, at
from labsys.specimen_rows import rows_of
from specimens.breaking.set_verdicts import verdicts_of
from specimens.collation import in_order
from specimens.models.creep import CreepTest
from specimens.models.specimens import Specimen
from specimens.services import as_entered
from specimens.web.sheets import CHUNK_ROWS, Sheet, exact_time


def _if_current(claim: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Make a getter that gives None without a forecast, and False while the forecast is out of date."""
    return lambda one: (one.row.forecast_is_current and claim(one)) if hasattr(one, "forecast") else None


def _once_current(statement: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Make a getter that gives None while the forecast is out of date."""
    return lambda one: statement(one) if one.row.forecast_is_current else None


def _warnings(specimen: Any) -> str | None:
    if titles := [title for title, _ in at("forecast__titled_warnings")(specimen) or ()]:
        return f"{len(titles)} warning{pluralize(titles)}: {'; '.join(titles)}"
    return None


def _limit_missed(specimen: Any) -> str:
    has_failed = specimen.verdict and specimen.verdict.outcome.misses_limit
    return limit_missed(specimen, specimen.verdict if has_failed else None)


SPECIMEN: Columns = {
    "Specimen": at("code"),
    "Project": at("project__code"),
    "Project name": at("project__name"),
    "Set": at("set__code"),
    "Product": at("set__made_of"),
    "Mix": at("set__mix__name"),
    "Family": at("set__material__family"),
    "Simulated": at("set__simulated"),
    "Source": at("set__source"),
    "Cast at": at("set__cast_at"),
    "Curing": at("set__curing"),
    "Status": at("row__status"),
    "Next due": at("row__due__at"),
    "Due status": at("row__due__status"),
    "Result": at("row__main__mean"),
    "Result unit": at("row__main__unit"),
    "Result of": at("row__main__name"),
    "Result as reported": at("row__main__reported"),
    "Results averaged": at("row__main__averaged"),
    "Result is flagged": at("row__main__flagged"),
    "Length (mm)": at("length_mm"),
    "Width (mm)": at("width_mm"),
    "Diameter (mm)": at("diameter_mm"),
    "Thickness (mm)": at("thickness_mm"),
    "Mass (g)": at("mass_g"),
    "Density (kg/m³)": at("density_kg_m3"),
    "Creep test": at("creep_test__get_state_display"),
    "Past test": at("creep_test__is_past"),
    "Rig": at("creep_test__rig"),
    "Load (N)": at("creep_test__load_level__total_n"),
    "Stress (kPa)": at("creep_test__stress_kpa"),
    "Loaded at": at("creep_test__loaded_at"),
    "X0 (mm)": at("creep_test__x0_mm"),
    "Limit (mm)": at("creep_test__limit_mm"),
    "Readings": at("creep_test__reading_count"),
    "Last read at": at("creep_test__last_read_at"),
    "Last reading (mm)": at("creep_test__last_deformation_mm"),
    "Last strain (%)": at("creep_test__last_strain_pct"),
    "Next reading due": at("creep_test__next_due_at"),
    "ISO, 10 years (mm)": at("forecast__iso_mm"),
    "ISO is valid": _if_current(at("forecast__iso_valid")),
    "ML, 10 years (mm)": at("forecast__ml_mm"),
    "ML lower (mm)": at("forecast__ml_lower_mm"),
    "ML upper (mm)": at("forecast__ml_upper_mm"),
    "ML is learned": at("forecast__learned"),
    "Forecast is current": _if_current(lambda specimen: True),
    "Forecast warnings": _warnings,
    "Limit missed": _limit_missed,
    "Design life (years)": at("project__design_life_years"),
    "Deformation limit": _once_current(at("forecast__limit_outcome")),
    "Can stop at": _once_current(at("forecast__stop_at")),
    "Can stop": _once_current(at("forecast__get_stop_status_display")),
}


def specimens_sheet(specimens: QuerySet[Specimen], property_key: str) -> Sheet:
    """Export the rows of the list, with the results of the property that it is filtered by, if any."""
    joined = ["project", "set__material", "set__mix", "creep_test__load_level", "forecast"]
    specimens = specimens.select_related(*joined).prefetch_related("creep_test__events__load_level")
    specimens = specimens.defer(*BULKY).annotate(deformed_too_far=DEFORMED_TOO_FAR)
    names = {name for found in specimens.values_list("descriptors", flat=True) for name in found}
    verdicts = verdicts_of(specimens.order_by().values("set_id"))

    def descriptor(name: str) -> Any:
        return lambda specimen: specimen.descriptors.get(name)

    columns = SPECIMEN | {_heading_of_descriptor(name): descriptor(name) for name in in_order(names)}
    columns |= {as_entered.HEADING: as_entered.of_specimen, "Verdict of the set": at("verdict__outcome")}

    def lines() -> Iterator[list[Any]]:
        remaining: Iterator[Any] = specimens.iterator(CHUNK_ROWS)
        while chunk := {one.pk: one for one in islice(remaining, CHUNK_ROWS)}:
            for row in rows_of(list(chunk), property_key):
                specimen = chunk[row.pk]
                specimen.row, specimen.verdict = row, verdicts.get(row.set_id)
                yield [cell(specimen) for cell in columns.values()]

    return Sheet("specimens", list(columns), lines(), specimens.count())


def _heading_of_descriptor(name: str) -> str:
    """Mark a name that an import would respell, or could take for one of the other columns."""
    taken = {"surface", "elastic", "modulus", *(heading.split()[0].lower() for heading in SPECIMEN)}
    is_plain = re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", name) and name.split("_")[0] not in taken
    return name if is_plain else name + as_entered.DESCRIPTOR_SUFFIX


def readings_sheet(name: str, tests: QuerySet[CreepTest]) -> Sheet:
    """Export the live readings in the format that `import_readings` reads."""
    tests = tests.filter(reading_count__gt=0).select_related("specimen__set").order_by("specimen__code_key")
    tests = tests.prefetch_related("segments")
    units = {"deformation_mm": "mm", "strain_pct": "%"}
    if not tests.exclude(last_strain_pct=None).exists():
        del units["strain_pct"]
    elif not tests.filter(last_strain_pct=None).exists():
        del units["deformation_mm"]
    rows = (row for test in tests.iterator(CHUNK_ROWS) for row in _readings_of(test, list(units.values())))
    headings = ["specimen", "observed_at", "elapsed_days", *units, "simulated"]
    return Sheet(name, headings, rows, sum(tests.values_list("reading_count", flat=True)))


def _readings_of(test: CreepTest, units: list[str]) -> Iterator[tuple[Any, ...]]:
    """Yield the rows, with a column for each of the units. Only the test's own is filled."""
    own = units.index(test.unit)
    before, after = [None] * own, [None] * (len(units) - own - 1)
    code, simulated, zone = test.specimen.code, test.specimen.set.simulated, timezone.get_current_timezone()
    segments = {segment.pk: segment for segment in test.segments.all()}
    rows = test.readings.live().order_by("observed_at")
    read = rows.values_list("observed_at", "value_mm", "from_gauge", "segment")
    for observed_at, value_mm, from_gauge, segment in read.iterator(CHUNK_ROWS):
        value = segments[segment].deformation_of(value_mm) if from_gauge else value_mm
        when = exact_time(observed_at, zone) if test.loaded_at else None
        yield code, when, test.hours_at(observed_at) / 24, *before, value, *after, simulated

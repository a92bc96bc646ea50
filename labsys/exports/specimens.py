"""Specimens and their readings, with a column for each figure."""

from collections.abc import Callable, Iterator
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from labsys.concerns import BULKY
from labsys.exports.lists import Columns, at, sheet_of, verdict_at
from predictions.models.forecasts import forecast_is_current
from specimens.collation import in_order
from specimens.models.creep import CreepTest
from specimens.models.specimens import Specimen
from specimens.web.sheets import CHUNK_ROWS, Sheet


def _if_current(claim: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Make a getter that gives None without a forecast, and False while the forecast is out of date."""
    return lambda one: (one.is_current and claim(one)) if hasattr(one, "forecast") else None


SPECIMEN: Columns = {
    "Specimen": at("code"),
    "Project": at("project__code"),
    "Set": at("set__code"),
    "Product": at("set__made_of"),
    "Family": at("set__material__family"),
    "Simulated": at("set__simulated"),
    "Source": at("set__source"),
    "Cast at": at("set__cast_at"),
    "Length (mm)": at("length_mm"),
    "Width (mm)": at("width_mm"),
    "Diameter (mm)": at("diameter_mm"),
    "Thickness (mm)": at("thickness_mm"),
    "Mass (g)": at("mass_g"),
    "Density (kg/m³)": at("density_kg_m3"),
    "Creep test": at("creep_test__get_state_display"),
    "Past test": at("creep_test__is_past"),
    "Rig": at("creep_test__rig"),
    "Stress (kPa)": at("creep_test__stress_kpa"),
    "Loaded at": at("creep_test__loaded_at"),
    "X0 (mm)": at("creep_test__x0_mm"),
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
}


def specimens_sheet(specimens: QuerySet[Specimen]) -> Sheet:
    joined = ["project", "set__material", "set__mix", "creep_test__load_level", "forecast"]
    specimens = specimens.prefetch_related(None).select_related(*joined).defer(*BULKY)
    specimens = specimens.annotate(is_current=forecast_is_current())
    names = {name for found in specimens.values_list("descriptors", flat=True).iterator() for name in found}

    def descriptor(name: str) -> Any:
        return lambda specimen: specimen.descriptors.get(name)

    descriptors = {
        f"{name} (descriptor)" if name in SPECIMEN else name: descriptor(name) for name in in_order(names)
    }
    verdict = {"Verdict of the set": verdict_at("set_id", specimens)}
    return sheet_of("specimens", specimens, SPECIMEN | descriptors | verdict)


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
        # As text, since a spreadsheet's date has no offset, and so repeats when the clocks go back.
        when = observed_at.astimezone(zone).isoformat() if test.loaded_at else None
        yield code, when, test.hours_at(observed_at) / 24, *before, value, *after, simulated

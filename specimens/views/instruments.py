"""An instrument's page, and the panels that show its calibration faults on other pages."""

from collections.abc import Iterable

from django.db.models import Count, Max, Min, QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.utils import timezone

from specimens.access import visible, visible_or_404
from specimens.breaking.listing import for_listing, result_lines
from specimens.models.climate import Room
from specimens.models.creep import CreepTest
from specimens.models.instruments import Calibration, Instrument
from specimens.models.readings import GaugeSegment, Reading
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services.calibrations import faults_in, gauges_of, sensors_of
from specimens.services.climate_results import sensor_faults
from specimens.services.creep_results import started_tests
from specimens.validators import MAX_CLOCK_SKEW
from specimens.web.downloads import download
from specimens.web.pages import Context, Panel, Request, paginate, render_panels, show


def instrument_page(request: Request, pk: int, panels: list[Panel]) -> HttpResponse:
    """`?calibration=` chooses an earlier period, such as that of a failure which has since been mended."""
    instrument = visible_or_404(request.user, Instrument, pk)
    calibrations = list(instrument.calibrations.reverse().select_related("file"))
    for calibration in calibrations:
        if request.GET.get("calibration") == str(calibration.pk):
            instrument.period = instrument.period_around(calibration)
    return show(
        request,
        "specimens/instrument.html",
        f"{instrument.get_kind_display()} {instrument}",
        instrument=instrument,
        calibrations=calibrations,
        panels=render_panels(request, panels, instrument),
    )


def calibration_file(request: Request, pk: int) -> HttpResponseBase:
    return download(visible_or_404(request.user, Calibration, pk).file, inline=True)


def _readings(request: Request, instrument: Instrument) -> QuerySet[Reading]:
    segments = visible(request.user, GaugeSegment).filter(instrument=instrument).values_list("pk", "test")
    # By test as well as by setting, since only the former has an index.
    mine = Reading.objects.live().filter(segment__in=dict(segments), test__in=dict(segments).values())
    return mine.filter(instrument.period.covers("observed_at"))


def gauge_specimens(request: Request, instrument: Instrument) -> Context:
    if instrument.kind != Instrument.Kind.GAUGE:
        return None
    spans = _readings(request, instrument).values("test")
    spans = spans.annotate(count=Count("pk"), first=Min("observed_at"), last=Max("observed_at")).order_by(
        "first"
    )
    tests = CreepTest.objects.select_related("specimen__project").in_bulk([span["test"] for span in spans])
    return {"rows": [(tests[span["test"]], span) for span in spans]}


def sensor_specimens(request: Request, instrument: Instrument) -> Context:
    """The tests that stood in a room while this sensor read it."""
    if instrument.kind != Instrument.Kind.CLIMATE_SENSOR:
        return None
    rows, now = [], timezone.now() + MAX_CLOCK_SKEW
    for room in Room.objects.filter(pk__in=Room.history.filter(sensor=instrument.pk).values("id")):
        tests = visible(request.user, CreepTest).filter(room=room, loaded_at__isnull=False)
        since = tests.aggregate(first=Min("loaded_at"))["first"] or now
        read = sensors_of(room, (since, now)).get(instrument, room.climate.none())
        times = read.filter(instrument.period.covers("observed_at")).values_list("observed_at", flat=True)
        if (first := times.first()) and (last := times.last()):
            for test in tests.filter(loaded_at__lte=last).select_related("specimen__project"):
                if (until := min(last, test.stopped_at or last)) >= first:
                    rows.append((test, room, max(first, test.moment_at(0)), until))
    return {"rows": sorted(rows, key=lambda row: (row[2], row[0].specimen.code_key))}


def gauge_readings(request: Request, instrument: Instrument) -> Context:
    rows = _readings(request, instrument).prefetch_related("segment", "test__specimen", "entered_by")
    sheet = paginate(request, rows.order_by("-observed_at", "-pk"), 100)
    return {"sheet": sheet} if sheet else None


def calibration_faults(request: Request, specimen: Specimen) -> Context:
    of_results = [line.instrument_fault for line in result_lines(for_listing(specimen.results.live()))]
    return _shown(_of_tests(started_tests(specimen.set).filter(specimen=specimen)) + of_results)


def set_calibration_faults(request: Request, specimen_set: SpecimenSet) -> Context:
    """Show the faults of creep tests only. Those of a breaking test are shown with its results."""
    return _shown(_of_tests(started_tests(specimen_set)))


def _shown(faults: list[str]) -> Context:
    distinct = list(dict.fromkeys(filter(None, faults)))
    return {"faults": distinct} if distinct else None


def _of_tests(tests: Iterable[CreepTest]) -> list[str]:
    return [fault for test in tests for fault in faults_in(gauges_of(test)) + sensor_faults(test)]

"""The panels of each page, from top to bottom. Clients get only those that `specimens.sharing` lists."""

from labsys.views import approvals, certificates, comparison, limits, reports
from predictions.views import early_strength, forecasts, mix_advice, predictions
from specimens.views import (
    casting,
    climate,
    events,
    imports,
    instruments,
    mixes,
    notes,
    readings,
    results,
    samples,
    sets,
)
from specimens.web.pages import Panel

EARLY_ESTIMATE = Panel(early_strength.early_estimate, "predictions/mixes/early_estimate.html")

SPECIMEN_PANELS = [
    Panel(limits.out_of_limit, "labsys/out_of_limit.html", live=True),
    Panel(instruments.calibration_faults, "specimens/panels/calibration_faults.html", live=True),
    Panel(readings.gauge_status, "specimens/panels/gauge_status.html", live=True),
    Panel(readings.new_reading, "specimens/panels/log_reading.html"),
    Panel(forecasts.forecast, "predictions/forecast.html", live=True),
    Panel(results.specimen_results, "specimens/results/of_specimen.html", live=True),
    EARLY_ESTIMATE._replace(live=True),
    Panel(predictions.specimen_predictions, "predictions/mixes/predictions.html", live=True),
    Panel(readings.latest_readings, "specimens/panels/readings.html", live=True),
    Panel(events.test_events, "specimens/panels/events.html", live=True),
    Panel(climate.room_climate, "specimens/panels/climate.html", live=True),
    Panel(forecasts.as_of, "predictions/as_of.html"),
    Panel(notes.specimen_notes, "specimens/panels/notes.html"),
    Panel(sets.details, "specimens/panels/details.html", live=True),
    Panel(imports.imported_from, "specimens/imports/of_specimen.html"),
]

SET_PANELS = [
    Panel(instruments.set_calibration_faults, "specimens/panels/calibration_faults.html"),
    Panel(sets.creep_tests, "specimens/panels/creep_tests.html"),
    Panel(casting.cast_specimens, "specimens/panels/casting.html"),
    Panel(sets.creep_result, "specimens/panels/creep_result.html"),
    Panel(results.set_results, "specimens/results/of_set.html"),
    EARLY_ESTIMATE,
    Panel(predictions.set_predictions, "predictions/mixes/predictions.html"),
    Panel(comparison.comparisons, "labsys/comparison_links.html"),
    Panel(reports.reports_of_set, "labsys/reports/set_panel.html"),
]

SAMPLE_PANELS = [
    Panel(samples.sample_particulars, "specimens/samples/particulars.html"),
    Panel(samples.sample_ages, "specimens/samples/ages.html"),
    EARLY_ESTIMATE,
    Panel(certificates.reports_of_sample, "labsys/reports/sample_panel.html"),
]

MIX_PANELS = [
    Panel(mixes.recipe, "specimens/panels/recipe.html"),
    Panel(results.mix_results, "specimens/results/of_mix.html"),
    Panel(mix_advice.mix_what_if, "predictions/mixes/of_mix.html"),
    Panel(mixes.mix_sets, "specimens/panels/mix_sets.html"),
    Panel(mixes.mix_revisions, "specimens/panels/mix_revisions.html"),
]

INSTRUMENT_PANELS = [
    Panel(instruments.gauge_specimens, "specimens/panels/gauge_specimens.html"),
    Panel(instruments.sensor_specimens, "specimens/panels/sensor_specimens.html"),
    Panel(results.bar_setup, "specimens/results/bar_setup.html"),
    Panel(reports.instrument_reports, "labsys/instrument_reports.html"),
    Panel(results.instrument_results, "specimens/results/of_instrument.html"),
    Panel(instruments.gauge_readings, "specimens/panels/gauge_readings.html"),
]

HOME_PANELS = [
    Panel(reports.rejected_reports, "labsys/reports/rejected.html"),
    Panel(approvals.undelivered_reports, "labsys/reports/undelivered.html"),
]

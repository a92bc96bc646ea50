"""Jobs that study one specimen: its backtest from an earlier day, and the curves of Koo et al.'s models."""

from typing import Any

import numpy as np

from predictions.curves import as_curve, tests_of
from predictions.jobs.creep_training import lab_curves
from predictions.jobs.forecasts import DAYS, json_floats
from predictions.models.versions import CREEP, CreepComparison, ModelVersion
from predictions.science import metrics
from predictions.science.creep import backtest
from predictions.science.creep.curves import Curve
from predictions.science.creep.koo import PaperModel
from predictions.science.creep.methods import METHODS, PAPER_MODELS
from specimens.jobqueue.leases import Lease
from specimens.models.creep import CreepTest
from specimens.models.specimens import Specimen
from specimens.reporting.creep_statements import against_limit
from specimens.services.creep_results import CreepResult, result_as_of
from specimens.services.curves import curve_of
from specimens.standards.findley import DAYS_PER_YEAR


def as_of(lease: Lease) -> dict[str, Any]:
    test, until = _test(lease), lease.job.payload["known_until"]
    read_days, read_mm = curve_of(test)
    curve, known = as_curve(test, read_days, read_mm), read_days <= until
    # Cut before thinning: a logger's medians must not carry later readings into the known part.
    cut, later = as_curve(test, read_days[known], read_mm[known]), curve.days > until
    result = result_as_of(test.specimen.set, until)
    days = np.union1d(np.geomspace(cut.days[-1], curve.days[-1], 40)[:-1], curve.days[later])
    model = ModelVersion.current(CREEP)
    lease.progress(0.2, "Training every method without this product's later readings")
    asked, settings = (
        np.union1d(days, [DAYS_PER_YEAR * one.years for one in result.horizons]),
        model.settings if model else None,
    )
    answers = backtest.as_of(_lab_with(cut), cut.code, until, asked, settings, paper_models=True)
    # The backtest's fit is made to answer always; here the standard speaks for itself.
    fit = result.own_fits[test]
    answers["iso"] = json_floats(fit.at(24 * asked))
    predicted = {name: [column[at] for at in asked.searchsorted(days)] for name, column in answers.items()}
    at_readings = np.isin(days, curve.days[later])
    errors = {}
    for name in METHODS:
        said = np.array(predicted[name], dtype=float)[at_readings]
        if np.isfinite(said).all():
            measured = np.interp(days[at_readings], curve.days, curve.values)
            errors[name] = metrics.rmse(measured, said)
    key = "pct" if test.is_strain else "mm"
    return {
        "known": {"elapsed_days": cut.days.tolist(), key: cut.values.tolist()},
        "later": {"elapsed_days": curve.days[later].tolist(), key: curve.values[later].tolist()},
        "points": predicted,
        f"rmse_{key}": errors,
        "iso_flags": list(fit.flags),
        **_long_term(result, test, answers),
    }


def _long_term(
    result: CreepResult, test: CreepTest, answers: dict[str, list[float | None]]
) -> dict[str, Any]:
    """The figures of that day for each horizon, and what the set's result allowed then."""
    then = result.tests[result.tests.index(test)]  # In the state that it had on that day.
    horizons = []
    for years in (horizon.years for horizon in result.horizons):
        at = answers["elapsed_days"].index(DAYS_PER_YEAR * years)
        figures = {name: answers[name][at] for name in ("iso", "ml", "ml_lower", "ml_upper")}
        horizons.append({"years": years, **figures, "iso_reasons": result.reasons_against(then, years)})
    return {
        "horizons": horizons,
        "reportable_years": result.reportable_years(then),
        "limit_outcome": against_limit(result).outcome if result.limit_pct else "",
    }


def paper_curves(lease: Lease) -> dict[str, Any]:
    test = _test(lease)
    curve = as_curve(test, *curve_of(test))
    curves, days = _lab_with(curve), np.union1d(DAYS[curve.days[0] <= DAYS], curve.days)
    points = {"elapsed_days": json_floats(days)}
    best = CreepComparison.objects.values_list("best_settings", flat=True).last() or {}
    for done, name in enumerate(PAPER_MODELS):
        lease.progress(done / len(PAPER_MODELS), f"Training {METHODS[name]}")
        points[name] = json_floats(PaperModel(name, best.get(name)).fit(curves).predict([curve], days)[0])
    return {"points": points, "searched": bool(best)}


def _test(lease: Lease) -> CreepTest:
    return tests_of(Specimen.objects.filter(pk=lease.job.payload["specimen"])).get()


def _lab_with(curve: Curve) -> list[Curve]:
    """Return the lab's curves and this one.

    It is included even if its project has opted out of learning, since this fit is used for no other
    specimen.
    """
    return [*(other for other in lab_curves() if other.code != curve.code), curve]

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
from specimens.services.curves import curve_of, rules_of
from specimens.standards import findley


def as_of(lease: Lease) -> dict[str, Any]:
    test, until = _test(lease), lease.job.payload["known_until"]
    read_days, read_mm = curve_of(test)
    curve, known = as_curve(test, read_days, read_mm), read_days <= until
    # Cut before thinning: a logger's medians must not carry later readings into the known part.
    cut, later = as_curve(test, read_days[known], read_mm[known]), curve.days > until
    days = np.union1d(np.geomspace(cut.days[-1], curve.days[-1], 40)[:-1], curve.days[later])
    model = ModelVersion.current(CREEP)
    lease.progress(0.2, "Training every method without this product's later readings")
    predicted = backtest.as_of(
        _lab_with(cut), cut.code, until, days, model.settings if model else None, paper_models=True
    )
    # The backtest's fit is made to answer always; here the standard speaks for itself.
    rules = rules_of(test, test.method_as_run)
    fit = findley.fit(24 * read_days[known], read_mm[known], cut.x0, rules, cut.thickness)
    predicted["iso"] = json_floats(fit.at(24 * days))
    at_readings = np.isin(days, curve.days[later])
    errors = {}
    for name in METHODS:
        answers = np.array(predicted[name], dtype=float)[at_readings]
        if np.isfinite(answers).all():
            measured = np.interp(days[at_readings], curve.days, curve.values)
            errors[name] = metrics.rmse(measured, answers)
    key = "pct" if test.is_strain else "mm"
    return {
        "known": {"elapsed_days": cut.days.tolist(), key: cut.values.tolist()},
        "later": {"elapsed_days": curve.days[later].tolist(), key: curve.values[later].tolist()},
        "points": predicted,
        f"rmse_{key}": errors,
        "iso_flags": list(fit.flags),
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

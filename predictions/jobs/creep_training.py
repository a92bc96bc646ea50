"""Training the creep model on the whole lab's curves, backtesting it, and tuning its hyperparameters."""

from typing import Any

from django.db.models import F

from predictions import tasks
from predictions.curves import as_curve, tests_of
from predictions.jobs import versions
from predictions.models.forecasts import Forecast
from predictions.models.versions import CREEP, CreepComparison, ModelContent, ModelVersion
from predictions.science.creep.backtest import CANDIDATES, backtest, is_no_worse
from predictions.science.creep.curves import Curve
from predictions.science.creep.forecaster import CreepForecaster
from predictions.science.creep.koo import PaperModel
from predictions.science.creep.methods import PAPER_MODELS
from predictions.staleness.creep import THE_MODEL, to_learn_from, training_data
from predictions.staleness.versions import chosen_settings
from specimens.jobqueue.leases import Lease
from specimens.progress import part_of
from specimens.services.curves import curve_of


def train(lease: Lease) -> None:
    # Read before the curves: a reading that arrives in between then makes the model owed again.
    data_version = training_data().version
    lease.progress(0.05, "Reading the curves")
    curves = lab_curves()
    lease.progress(0.2, f"Learning from {len(curves)} curves")
    estimator = CreepForecaster(**chosen_settings(CREEP)).fit(curves)
    lease.progress(0.9, "Storing the model")
    versions.publish(
        lease,
        topic=CREEP,
        estimator=estimator,
        data_version=data_version,
        training_data=[curve.as_json() for curve in curves],
        summary={"curves": len(curves), "products": len({curve.product for curve in curves})},
    )


def refit(settings: dict[str, Any], stored_curves: list[dict[str, Any]]) -> tuple[CreepForecaster, None]:
    """Fit a version again from its stored curves. It returns no scores, so a backtest job follows."""
    return CreepForecaster(**settings).fit([*map(Curve.from_json, stored_curves)]), None


def score(lease: Lease) -> None:
    """Backtest a version. This is a separate job, so that forecasts get the new model without waiting."""
    stored = ModelContent.objects.filter(pk__in=lease.subjects).values_list(
        "version__settings", "training_data"
    )
    for settings, stored_curves in stored:
        curves = [*map(Curve.from_json, stored_curves)]
        scores = backtest(curves, settings, progress=lease.progress)
        with lease.finishing():
            ModelVersion.objects.filter(pk__in=lease.subjects).update(scores=scores)


def search(lease: Lease) -> None:
    curves, current = lab_curves(), _all_settings()
    decision = versions.choose_settings(
        lease,
        topic=CREEP,
        current=current,
        candidates=[CreepForecaster().get_params(), *({**current, **change} for change in CANDIDATES)],
        score=lambda settings, progress: backtest(curves, settings, progress=progress),
        is_no_worse=is_no_worse,
        summarise=lambda scores: scores["overall"].get("ml"),
    )
    with lease.finishing():
        decision.save()
        # The winner is refitted on the data as they are by now. At night, the old settings just were.
        if decision.settings or decision.made_by:
            tasks.train_creep.enqueue(THE_MODEL)


def compare(lease: Lease) -> None:
    data_version, curves, settings = training_data().version, lab_curves(), _all_settings()
    scores = backtest(curves, settings, paper_models=True, progress=part_of(lease.progress, 0, 0.4))
    in_sample, best_settings = {}, {}
    for done, name in enumerate(PAPER_MODELS if curves else ()):
        lease.progress(0.4 + 0.1 * done, f"Searching the settings of the paper's {name}")
        in_sample[name] = PaperModel(name).fit(curves).in_sample_scores_
        if len({curve.product for curve in curves}) > 1:
            best_settings[name] = PaperModel(name).best_settings(curves)
    with lease.finishing():
        CreepComparison.objects.all().delete()
        CreepComparison.objects.create(
            data_version=data_version,
            settings=settings,
            scores=scores,
            in_sample=in_sample,
            best_settings=best_settings,
        )


def lab_curves() -> list[Curve]:
    """Return all training curves.

    An up-to-date forecast holds its thinned curve, so readings are read only for the other specimens.
    """
    fresh = Forecast.objects.filter(specimen__in=to_learn_from(), data_version=F("specimen__data_version"))
    curves = {pk: Curve.from_json(curve) for pk, curve in fresh.values_list("pk", "curve")}
    for test in tests_of(to_learn_from()):
        if test.specimen_id not in curves:
            curves[test.specimen_id] = as_curve(test, *curve_of(test))
    return [curve for _, curve in sorted(curves.items()) if len(curve.days)]


def _all_settings() -> dict[str, Any]:
    return CreepForecaster(**chosen_settings(CREEP)).get_params()

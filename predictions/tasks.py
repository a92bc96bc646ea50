"""The Celery tasks that train models and predict. Their bodies are in `jobs`.

Each task imports its body when it runs, since the web process imports this module and must load neither
pandas nor scikit-learn.
"""

from typing import Any

from predictions.models.early_strength import EarlyEstimate
from predictions.models.forecasts import Forecast
from predictions.models.versions import CREEP, ModelVersion
from predictions.staleness import creep, early_strength, properties, versions
from specimens.jobqueue.decorators import job
from specimens.jobqueue.leases import Lease
from specimens.jobqueue.scheduling import daily
from specimens.models.jobs import Queue
from specimens.models.specimens import Specimen

QUICK, LONG = Queue.QUICK, Queue.LONG
DATA_OR_MODELS = (Specimen, ModelVersion)
# One worker may store a forecast by the old model while another publishes the new one.
MODELS_OR_FORECASTS = (ModelVersion, Forecast)
# Small enough that a new reading never waits long behind a lab-wide refresh.
FORECASTS, PREDICTIONS = 40, 100


@job("Forecast after a change", QUICK, creep.outdated_by_data, (Specimen,), priority=0, batch=FORECASTS)
def forecast(lease: Lease) -> None:
    from predictions.jobs import forecasts

    forecasts.after_change(lease)


@job(
    "Forecast with a new model",
    QUICK,
    creep.outdated_by_model,
    MODELS_OR_FORECASTS,
    priority=9,
    batch=FORECASTS,
)
def refresh(lease: Lease) -> None:
    from predictions.jobs import forecasts

    forecasts.after_training(lease)


@job("Train the creep model", LONG, creep.outdated_model, DATA_OR_MODELS, priority=2)
def train_creep(lease: Lease) -> None:
    from predictions.jobs import creep_training

    creep_training.train(lease)


@job("Backtest the creep model", LONG, creep.unscored_models, (ModelVersion,), priority=4)
def backtest_creep(lease: Lease) -> None:
    from predictions.jobs import creep_training

    creep_training.score(lease)


@job("Search the creep model's settings", LONG, priority=7)
def search_creep(lease: Lease) -> None:
    from predictions.jobs import creep_training

    creep_training.search(lease)


@job("Compare with the paper's creep models", LONG, priority=8)
def compare_creep(lease: Lease) -> None:
    from predictions.jobs import creep_training

    creep_training.compare(lease)


# Someone is waiting for these two, but they train models, so they keep off the queue of the forecasts.
@job("Forecast as of an earlier day", LONG, priority=1)
def creep_as_of(lease: Lease) -> dict[str, Any]:
    from predictions.jobs import creep_studies

    return creep_studies.as_of(lease)


@job("Draw the paper's creep models", LONG, priority=1)
def creep_paper_curves(lease: Lease) -> dict[str, Any]:
    from predictions.jobs import creep_studies

    return creep_studies.paper_curves(lease)


@job("Start the nightly training", LONG, daily("nightly_creep"))
def nightly_creep(lease: Lease) -> None:
    if creep.to_learn_from().exists():
        for task in (train_creep, search_creep, compare_creep):
            task.enqueue(creep.THE_MODEL)


@job(
    "Predict a specimen's results",
    QUICK,
    properties.outdated_predictions,
    DATA_OR_MODELS,
    priority=10,
    batch=PREDICTIONS,
)
def predict(lease: Lease) -> None:
    from predictions.jobs import specimen_predictions

    specimen_predictions.predict(lease)


@job(
    "Estimate the 28-day strength",
    QUICK,
    early_strength.outdated_by_data,
    (Specimen, EarlyEstimate),  # A renewal may overwrite the estimate of a sample that changed meanwhile.
    priority=1,
    batch=PREDICTIONS,
)
def estimate_early(lease: Lease) -> None:
    from predictions.jobs.early_strength import estimate

    estimate(lease)


@job(
    "Renew the estimates of the 28-day strength",
    QUICK,
    early_strength.outdated_by_history,
    DATA_OR_MODELS,
    priority=11,
    batch=PREDICTIONS,
)
def renew_early(lease: Lease) -> None:
    from predictions.jobs.early_strength import estimate

    estimate(lease)


@job("What-if", QUICK, priority=1)
def what_if(lease: Lease) -> dict[str, Any]:
    from predictions.jobs import mix_advice

    return mix_advice.what_if(lease)


@job("Propose mixes", QUICK, priority=2)
def propose(lease: Lease) -> dict[str, Any]:
    from predictions.jobs import mix_advice

    return mix_advice.propose(lease)


@job("Train a property's model", LONG, properties.outdated_models, DATA_OR_MODELS)
def train_property(lease: Lease) -> None:
    from predictions.jobs import property_training

    property_training.train(lease)


@job("Study a property", LONG, priority=6)
def study_property(lease: Lease) -> None:
    from predictions.jobs import property_training

    property_training.study(lease)


@job("Search the settings of a property's model", LONG, priority=9)
def search_property(lease: Lease) -> None:
    from predictions.jobs import property_training

    property_training.search(lease)


@job("Start the nightly training of the properties' models", LONG, daily("nightly_properties"))
def nightly_properties(lease: Lease) -> None:
    for measured, pk in properties.versions_in_use().items():
        if ModelVersion.objects.filter(pk=pk, scores__isnull=False).exists():
            search_property.enqueue(measured.pk)


@job("Rebuild a model", LONG, versions.pinned_but_unusable, (ModelVersion,), priority=1)
def rebuild_model(lease: Lease) -> None:
    from predictions.jobs import creep_training, property_training
    from predictions.jobs.versions import rebuild

    rebuild(lease, lambda topic: creep_training.refit if topic == CREEP else property_training.refit)

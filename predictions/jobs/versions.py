"""Storing, loading and rebuilding trained models, and choosing their hyperparameters ("settings")."""

import logging
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import cache, lru_cache, partial
from typing import Any

from django.db.models import Max
from django.utils import timezone

from predictions.models.versions import ModelContent, ModelDecision, ModelVersion
from predictions.science import storage
from predictions.science.libraries import library_versions
from predictions.services.versions import prune
from specimens.jobqueue import outbox
from specimens.jobqueue.leases import Lease
from specimens.progress import Progress

Settings = dict[str, Any]

logger = logging.getLogger(__name__)


class UnusableModelError(Exception):
    pass


def publish(
    lease: Lease,
    *,
    topic: str,
    estimator: Any,
    data_version: str,
    training_data: Any,
    summary: dict[str, Any],
    scores: Any = None,
) -> None:
    """End a training by storing its model as the topic's next version."""
    saved = _serialise(estimator)
    with lease.finishing():
        last = ModelVersion.objects.filter(topic=topic).aggregate(last=Max("number"))["last"] or 0
        version = ModelVersion.objects.create(
            topic=topic,
            number=last + 1,
            data_version=data_version,
            settings=estimator.get_params(deep=False),
            libraries=library_versions(),
            summary=summary,
            scores=scores,
        )
        ModelContent.objects.create(version=version, estimator=saved, training_data=training_data)
        outbox.changed(ModelVersion)
    prune(topic)


def rebuild(lease: Lease, refit_for: Callable[[str], Callable[[Settings, Any], tuple[Any, Any]]]) -> None:
    """Fit a version again, from its own data, settings and seed, with today's code, and score it again."""
    for content in ModelContent.objects.filter(pk__in=lease.subjects).select_related("version"):
        version = content.version
        lease.progress(0.1, f"Rebuilding {version}")
        estimator, scores = refit_for(version.topic)(version.settings, content.training_data)
        saved = _serialise(estimator)
        with lease.finishing():
            ModelVersion.objects.filter(pk=version.pk).update(
                fault="", libraries=library_versions(), scores=scores, rebuilt_at=timezone.now()
            )
            ModelContent.objects.filter(pk=version.pk).update(estimator=saved)
            outbox.changed(ModelVersion)


def choose_settings(
    lease: Lease,
    *,
    topic: str,
    current: Settings,
    candidates: Iterable[Settings],
    score: Callable[[Settings, Progress], Any],
    is_no_worse: Callable[[Any, Any], bool],
    summarise: Callable[[Any], Any],
) -> ModelDecision:
    """The promotion rule. The decision takes effect when it is saved.

    `score(settings, progress)` must refit on the same folds at every call. The current settings are scored
    afresh too, because their stored score is of other data.
    """
    tried = [current]
    tried += (settings for settings in candidates if settings not in tried)

    def report_progress(number: int, share: float, _step: str) -> None:
        lease.progress((number + share) / len(tried), f"Trying settings {number + 1} of {len(tried)}")

    scores = [score(settings, partial(report_progress, number)) for number, settings in enumerate(tried)]
    best = 0
    for number in range(1, len(tried)):
        if is_no_worse(scores[number], scores[0]) and is_no_worse(scores[number], scores[best]):
            best = number
    return ModelDecision(
        topic=topic,
        kind=ModelDecision.Kind.PROMOTE if best else ModelDecision.Kind.KEEP,
        settings=tried[best] if best else None,
        trials=[
            {"settings": settings, "scores": summarise(scores[number]), "chosen": number == best}
            for number, settings in enumerate(tried)
        ],
        made_by=lease.job.requested_by,
    )


def in_use(topic: str) -> tuple[int | None, Any]:
    """Return the current version's id and estimator.

    A version that no longer loads is marked as faulty, and the next one is used.
    """
    usable = ModelVersion.objects.in_order_of_use(topic)
    while found := usable.values_list("pk", "trained_at", "rebuilt_at").first():
        pk, trained_at, rebuilt_at = found
        try:
            return pk, _loader(topic)(pk, rebuilt_at or trained_at)
        except UnusableModelError as error:
            logger.warning("A saved %s model is set aside: %s", topic, error)
            ModelVersion.objects.filter(pk=pk, rebuilt_at=rebuilt_at).update(fault=str(error))
            outbox.changed(ModelVersion)
    return None, None


def _serialise(estimator: Any) -> bytes:
    """Serialise the model and load it back, so that a bad one fails while the last one is still in use."""
    saved = storage.dumps(estimator)
    storage.loads(saved)
    return saved


@cache
def _loader(topic: str) -> Callable[[int, datetime], Any]:
    """Make a loader that caches one model of the topic, since each takes megabytes."""
    return lru_cache(maxsize=1)(_load)


def _load(pk: int, saved_at: datetime) -> Any:
    """The time is part of the cache's key, because a restored lab uses ids again."""
    saved, libraries = ModelContent.objects.values_list("estimator", "version__libraries").get(pk=pk)
    if libraries != library_versions():
        raise UnusableModelError("It was saved by other versions of the libraries.")
    try:
        return storage.loads(bytes(saved))
    except Exception as error:
        raise UnusableModelError(f"The saved model is damaged: {error}") from error

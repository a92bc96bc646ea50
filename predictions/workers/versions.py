"""Storing and loading trained models."""

import logging
from datetime import datetime
from functools import lru_cache
from typing import Any

from django.db.models import Max

from predictions.models.versions import ModelContent, ModelVersion
from predictions.science import storage
from specimens.models.jobs import Queue
from specimens.work.broker import nudge
from specimens.work.leases import Lease

logger = logging.getLogger(__name__)


class Unusable(Exception):
    pass


def publish(
    lease: Lease,
    *,
    topic: str,
    estimator: Any,
    data_version: str,
    training_data: Any,
    summary: dict[str, Any],
) -> None:
    """End a training by storing its model as the topic's next version."""
    saved = storage.dumps(estimator)
    with lease.finishing():
        last = ModelVersion.objects.filter(topic=topic).aggregate(last=Max("number"))["last"] or 0
        version = ModelVersion.objects.create(
            topic=topic,
            number=last + 1,
            data_version=data_version,
            settings=estimator.get_params(deep=False),
            libraries=storage.library_versions(),
            summary=summary,
        )
        ModelContent.objects.create(version=version, estimator=saved, training_data=training_data)
        nudge(Queue.QUICK)


def in_use(topic: str) -> tuple[int | None, Any]:
    """The current version's id and estimator. One that no longer loads is set aside, and so retrained."""
    while found := ModelVersion.objects.in_order_of_use(topic).values_list("pk", "trained_at").first():
        try:
            return found[0], _load(*found)
        except Unusable as error:
            logger.warning("A saved %s model is set aside: %s", topic, error)
            ModelVersion.objects.filter(pk=found[0]).update(fault=str(error))
    return None, None


@lru_cache(maxsize=8)
def _load(pk: int, trained_at: datetime) -> Any:
    """The time is part of the cache's key, because a restored lab uses ids again."""
    saved, libraries = ModelContent.objects.values_list("estimator", "version__libraries").get(pk=pk)
    if libraries != storage.library_versions():
        raise Unusable("It was saved by other versions of the libraries.")
    try:
        return storage.loads(bytes(saved))
    except Exception as error:
        raise Unusable(f"The saved model is damaged: {error}") from error

"""Managing a topic's model versions: pinning, rolling back, rebuilding and pruning."""

from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models, transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.deletion import get_candidate_relations_to_delete
from django.utils import timezone

from predictions import tasks
from predictions.models.versions import ModelDecision, ModelVersion
from predictions.topics import Topic
from specimens.access import Role, require_role, require_write
from specimens.jobqueue import outbox
from specimens.models.jobs import Job
from specimens.models.people import User
from specimens.services.records import Conflict

KEEP_NEWEST = 5
KEEP_ONE_A_DAY_FOR = timedelta(days=14)

DecisionKind = ModelDecision.Kind


@transaction.atomic
def pin(*, user: User, version: ModelVersion) -> None:
    """Use this version, whatever is trained later. If it no longer loads, it is rebuilt."""
    versions = _record_decision(user, version, DecisionKind.PIN)
    versions.update(pinned=False)
    versions.filter(pk=version.pk).update(pinned=True)


@transaction.atomic
def unpin(*, user: User, version: ModelVersion) -> None:
    if (
        not _record_decision(user, version, DecisionKind.UNPIN)
        .filter(pk=version.pk, pinned=True)
        .update(pinned=False)
    ):
        raise Conflict(f"Model {version.number} is not pinned.")


@transaction.atomic
def roll_back(*, user: User, version: ModelVersion) -> None:
    """Use this version until the next training, which takes over its settings."""
    versions = _record_decision(user, version, DecisionKind.ROLL_BACK, settings=version.settings)
    if version.fault:
        raise ValidationError(f"Model {version.number} no longer loads. Rebuild it first.")
    versions.update(pinned=False)
    versions.filter(pk__gt=version.pk).update(withdrawn=True)
    versions.filter(pk=version.pk).update(withdrawn=False)


def rebuild(*, user: User, version: ModelVersion) -> None:
    require_write(user, version)
    _refuse_erased(version)
    tasks.rebuild_model.enqueue(version.pk, user=user)


def start(*, user: User, topic: Topic, work: str) -> Job:
    require_role(user, Role.MANAGER)
    if work not in topic.work:
        raise ValidationError({"work": f"Choose one of: {', '.join(topic.work)}."})
    return topic.work[work].enqueue(topic.subject, user=user)


def jobs_of(topic: Topic) -> list[Job]:
    """Return the topic's open jobs, and its failed ones that have not been run again."""
    rebuilds = Job.objects.filter(kind=tasks.rebuild_model.name, subject__in=_of(topic.name).values("pk"))
    latest = [*(kind.latest(topic.subject) for kind in topic.work.values()), rebuilds.order_by("pk").last()]
    return [job for job in latest if job and (job.is_open or job.state == Job.State.FAILED)]


@transaction.atomic
def prune(topic: str) -> None:
    versions = _locked(topic)
    trained = dict(versions.order_by("pk").values_list("pk", "trained_at"))
    since = timezone.now() - KEEP_ONE_A_DAY_FOR
    last_of_day = {timezone.localdate(when): pk for pk, when in trained.items() if when > since}
    # The second in order of use takes over when a pin is lifted.
    in_use = ModelVersion.objects.in_order_of_use(topic).values_list("pk", flat=True)[:2]
    old = versions.filter(pinned=False).exclude(
        pk__in=[*list(trained)[-KEEP_NEWEST:], *last_of_day.values(), *in_use]
    )
    options: Any = ModelVersion._meta
    relation: Any
    for relation in get_candidate_relations_to_delete(options):
        # Reports protect their model, and a forecast keeps its own until it has been made afresh.
        if relation.on_delete is not models.CASCADE:
            holders = relation.related_model._base_manager.filter(**{relation.field.name: OuterRef("pk")})
            old = old.exclude(Exists(holders))
    old.delete()


def _refuse_erased(version: ModelVersion) -> None:
    if ModelVersion.objects.filter(pk=version.pk, erased=True).exists():
        raise Conflict(f"Model {version.number} learned from a project that has opted out, and is erased.")


def _of(topic: str) -> QuerySet[ModelVersion]:
    return ModelVersion.objects.filter(topic=topic)


def _locked(topic: str) -> QuerySet[ModelVersion]:
    list(_of(topic).select_for_update(no_key=True).order_by("pk").values_list("pk"))
    return _of(topic)


def _record_decision(user: User, version: ModelVersion, kind: str, **details: Any) -> QuerySet[ModelVersion]:
    """Record the decision, and return the topic's versions with their rows locked."""
    require_write(user, version)
    versions = _locked(version.topic)
    if not versions.filter(pk=version.pk).exists():
        raise Conflict(f"Model {version.number} has just been pruned.")
    _refuse_erased(version)
    ModelDecision.objects.create(
        topic=version.topic, kind=kind, number=version.number, made_by=user, **details
    )
    outbox.changed(ModelVersion)
    return versions

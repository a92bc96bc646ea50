"""Taking a project's data out of every model, when it opts out of learning."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Min
from django.utils import timezone

from predictions import tasks
from predictions.models.properties import Prediction, PropertyStudy
from predictions.models.versions import CreepComparison, ModelContent, ModelDecision, ModelVersion
from predictions.topics import CREEP_TOPIC, RETRAIN, Topic, topic_of
from specimens.breaking.registry import all_kinds
from specimens.jobqueue import outbox
from specimens.jobqueue.kinds import cancel
from specimens.models.jobs import Job
from specimens.models.people import User
from specimens.models.projects import Lab, Project
from specimens.models.properties import Property
from specimens.models.readings import Reading
from specimens.models.results import Result

ERASED = "It learned from a project that has since opted out, and is erased."


def on_project_saved(instance: Project, history_instance: Any, history_user: User | None, **_: Any) -> None:
    """Runs in the transaction that saves the project."""
    if not instance.learn_from and (before := history_instance.prev_record) and before.learn_from:
        instance.notices = _erase_from_models(instance, history_user)


def _erase_from_models(project: Project, user: User | None) -> list[str]:
    """Erase the models that learned from the project, and return the notices for the manager."""
    notices = []
    for topic, label, since in _topics_trained_on(project):
        _stop_work(topic)
        erased = _erase(topic, since, timezone.now(), user)
        _delete_studies(topic)
        if erased:
            topic.work[RETRAIN].enqueue(topic.subject, user=user)
            notices.append(_notice(label, project, erased))
    return notices


@transaction.atomic
def after_upgrade(**_: Any) -> None:
    """Erase the models of projects that opted out before opting out erased any."""
    for project in Project.objects.filter(learn_from=False):
        states = project.history.order_by("history_id")
        if agreed := states.filter(learn_from=True).last():
            left = states.filter(history_id__gt=agreed.history_id).first()
            for topic, _label, since in _topics_trained_on(project):
                if _erase(topic, since, left.history_date if left else timezone.now(), None):
                    _delete_studies(topic)


def _topics_trained_on(project: Project) -> list[tuple[Topic, str, datetime]]:
    """Return each topic with its label and the time of the project's first entry, voided ones included."""
    readings = Reading.objects.filter(test__specimen__project=project, test__specimen__set__simulated=False)
    first_reading = readings.aggregate(first=Min("entered_at"))["first"]
    fed = [(CREEP_TOPIC, "Creep", first_reading)] if first_reading else []
    results = Result.objects.filter(specimen__project=project, specimen__set__mix__isnull=False)
    if not Lab.get().is_demo:
        results = results.filter(specimen__set__simulated=False)
    kinds, by_key = all_kinds(), {one.key: one for one in Property.objects.all()}
    for kind, since in results.order_by().values_list("kind").annotate(Min("entered_at")):
        yielded = [by_key[one.key] for one in kinds[kind].yields]
        fed += [(topic_of(one), one.name, since) for one in yielded]
    return fed


def _stop_work(topic: Topic) -> None:
    """Cancel the topic's jobs, since they may have read the data already, and restart any training."""
    kinds = [kind.name for kind in topic.work.values()]
    for job in Job.objects.filter(kind__in=kinds, subject=topic.subject, state__in=Job.OPEN):
        cancel(job)
        if job.kind == topic.work[RETRAIN].name:
            topic.work[RETRAIN].enqueue(topic.subject)


def _erase(topic: Topic, since: datetime, until: datetime, user: User | None) -> list[ModelVersion]:
    """Erase the versions' content, and return them as they were. Their rows stay, since reports name them."""
    versions = ModelVersion.objects.filter(topic=topic.name, erased=False, trained_at__range=(since, until))
    found = list(versions.select_for_update(no_key=True).order_by("pk"))
    ids = [one.pk for one in found]
    for job in Job.objects.filter(
        kind__in=[tasks.rebuild_model.name, tasks.backtest_creep.name], subject__in=ids
    ):
        cancel(job)
    ModelContent.objects.filter(version__in=ids).delete()
    ModelVersion.objects.filter(pk__in=ids).update(erased=True, fault=ERASED, pinned=False, scores={})
    ModelDecision.objects.bulk_create(
        ModelDecision(topic=topic.name, kind=ModelDecision.Kind.ERASE, number=one.number, made_by=user)
        for one in found
    )
    outbox.changed(ModelVersion)
    return found


def _delete_studies(topic: Topic) -> None:
    """Delete the studies and predictions. Forecasts stay, since a change of model recomputes them."""
    if topic is CREEP_TOPIC:
        CreepComparison.objects.all().delete()
        questions = [tasks.creep_as_of, tasks.creep_paper_curves]
    else:
        PropertyStudy.objects.filter(property=topic.subject).delete()
        Prediction.objects.all().delete()
        questions = [tasks.predict, tasks.what_if, tasks.propose]
    Job.objects.filter(kind__in=[kind.name for kind in questions]).delete()


def _notice(label: str, project: Project, erased: list[ModelVersion]) -> str:
    numbers = ", ".join(str(one.number) for one in erased)
    pins = "".join(f" Model {one.number} was pinned, and is so no longer." for one in erased if one.pinned)
    return (
        f"{label}: the models that may have learned from {project.code} are erased ({numbers}).{pins} "
        "A new one is being trained, and its forecasts will replace theirs."
    )

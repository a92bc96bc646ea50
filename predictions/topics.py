"""A topic is something that a model predicts. All topics are versioned, pinned and pruned alike."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.urls import reverse_lazy
from django.utils.functional import Promise

from predictions import tasks
from predictions.models.versions import CREEP
from predictions.staleness.creep import THE_MODEL
from predictions.staleness.properties import topic_name
from specimens.jobqueue.kinds import JobKind
from specimens.models.jobs import Job
from specimens.models.properties import Property

RETRAIN = "retrain"


@dataclass(frozen=True)
class Topic:
    name: str
    work: Mapping[str, JobKind]
    """The jobs that a manager may start, by name. RETRAIN must be among them."""
    subject: int
    """The subject of those jobs."""
    page: str | Promise
    """The address of its model page."""

    def failed_training(self) -> Job | None:
        job = self.work[RETRAIN].latest(self.subject)
        return job if job and job.error and job.state != Job.State.CANCELLED else None


CREEP_TOPIC = Topic(
    CREEP,
    work={RETRAIN: tasks.train_creep, "search": tasks.search_creep, "compare": tasks.compare_creep},
    subject=THE_MODEL,
    page=reverse_lazy("admin:creep_model"),
)


def topic_of(measured: Property) -> Topic:
    return Topic(
        topic_name(measured),
        work={RETRAIN: tasks.train_property, "search": tasks.search_property, "study": tasks.study_property},
        subject=measured.pk,
        page=reverse_lazy("admin:property_model", args=[measured.pk]),
    )


def all_topics() -> dict[str, Topic]:
    return {topic.name: topic for topic in [CREEP_TOPIC, *map(topic_of, Property.objects.all())]}

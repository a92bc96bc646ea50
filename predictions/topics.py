"""What models predict. Versions, pins, rollbacks, promotion and pruning work alike for every topic."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from django.utils.functional import Promise

from predictions.models.versions import ModelDecision, ModelVersion
from specimens.models.jobs import Job
from specimens.work.kinds import JobKind, Owed

SOURCES: list[Callable[[], Iterable["Topic"]]] = []
"""Functions, because some topics are rows of the database."""
RETRAIN = "retrain"


@dataclass(frozen=True)
class Topic:
    name: str
    refit: str
    """The dotted path of `function(settings, training_data) -> estimator`, which rebuilds a version."""
    work: Mapping[str, JobKind]
    """What a manager may start, by name. RETRAIN must be among them."""
    subject: int
    """The subject of those jobs."""
    page: str | Promise
    """The address of its model page."""

    def chosen_settings(self) -> dict[str, Any]:
        """What the next training uses: those of the last promotion or rollback, else the defaults."""
        deciding = ModelDecision.objects.filter(topic=self.name, settings__isnull=False).order_by("pk")
        return deciding.values_list("settings", flat=True).last() or {}

    def owed_training(self, data: Owed) -> list[Owed]:
        """For a training's `find`. `data` is the state of all that the model would learn from now."""
        versions = ModelVersion.objects.filter(topic=self.name).order_by("pk")
        newest = versions.values_list("data_version", flat=True).last()
        standing = versions.filter(withdrawn=False).values("settings", "fault").last()
        if (
            not standing
            or standing["fault"]
            or not self.chosen_settings().items() <= standing["settings"].items()
        ):
            # With no model to use, or new settings, there is no quiet to wait for.
            return [Owed(data.subject, data.version)] if data.changed_at else []
        return [data] if newest != data.version else []

    def failed_training(self) -> Job | None:
        job = self.work[RETRAIN].latest(self.subject)
        return job if job and job.error and job.state != Job.State.CANCELLED else None


def all_topics() -> dict[str, Topic]:
    return {topic.name: topic for source in SOURCES for topic in source()}

"""When a model must be rebuilt from the data that are stored with it."""

from predictions.models.versions import ModelVersion
from specimens.models.jobs import Queue
from specimens.work.kinds import JobKind, Owed


def pinned_but_unusable() -> list[Owed]:
    unusable = ModelVersion.objects.filter(pinned=True).exclude(fault="")
    return [Owed(pk, str(rebuilt_at)) for pk, rebuilt_at in unusable.values_list("pk", "rebuilt_at")]


REBUILD = JobKind(
    "rebuild_model",
    "Rebuild a model",
    Queue.LONG,
    "predictions.workers.versions.rebuild",
    find=pinned_but_unusable,
    priority=1,
)

"""When a model of any topic must be trained afresh, or rebuilt from the data stored with it."""

from typing import Any

from predictions.models.versions import ModelDecision, ModelVersion
from specimens.jobqueue.kinds import Owed


def pinned_but_unusable() -> list[Owed]:
    unusable = ModelVersion.objects.filter(pinned=True).exclude(fault="")
    return [Owed(pk, str(rebuilt_at)) for pk, rebuilt_at in unusable.values_list("pk", "rebuilt_at")]


def chosen_settings(topic: str) -> dict[str, Any]:
    """Return the hyperparameters of the last promotion or rollback. Without one, the defaults apply."""
    deciding = ModelDecision.objects.filter(topic=topic, settings__isnull=False).order_by("pk")
    return deciding.values_list("settings", flat=True).last() or {}


def owed_training(topic: str, data: Owed) -> list[Owed]:
    """Return the training job, if one is needed. `data` gives the current version of the training data."""
    versions = ModelVersion.objects.filter(topic=topic).order_by("pk")
    newest = versions.values_list("data_version", flat=True).last()
    standing = versions.filter(withdrawn=False).values("settings", "fault").last()
    if (
        not standing
        or standing["fault"]
        or not chosen_settings(topic).items() <= standing["settings"].items()
    ):
        # With no model to use, or new settings, there is no quiet to wait for.
        return [Owed(data.subject, data.version)] if data.changed_at else []
    return [data] if newest != data.version else []

"""When a model of any topic must be trained afresh, or rebuilt from the data stored with it."""

from typing import Any

from predictions.models.versions import ModelDecision, ModelVersion
from predictions.science.libraries import library_versions
from specimens.jobqueue.kinds import Owed


def pinned_but_unusable() -> list[Owed]:
    pinned = ModelVersion.objects.filter(pinned=True).defer("scores")
    return [Owed(one.pk, str(one.rebuilt_at)) for one in pinned if not _is_usable(one)]


def _is_usable(version: ModelVersion) -> bool:
    """Whether it has no fault, and was saved by the installed libraries. So an upgrade renews it."""
    return not version.fault and version.libraries == library_versions()


def chosen_settings(topic: str) -> dict[str, Any]:
    """Return the hyperparameters of the last promotion or rollback. Without one, the defaults apply."""
    deciding = ModelDecision.objects.filter(topic=topic, settings__isnull=False).order_by("pk")
    return deciding.values_list("settings", flat=True).last() or {}


def owed_training(topic: str, data: Owed) -> list[Owed]:
    """Return the training job, if one is needed. `data` gives the current version of the training data."""
    versions = ModelVersion.objects.filter(topic=topic).order_by("pk")
    newest = versions.values_list("data_version", flat=True).last()
    standing = versions.filter(withdrawn=False).defer("scores").last()
    chosen = chosen_settings(topic).items()
    if not (standing and _is_usable(standing) and chosen <= standing.settings.items()):
        # With no model to use, or new settings, there is no quiet to wait for.
        return [Owed(data.subject, data.version)] if data.changed_at else []
    return [data] if newest != data.version else []

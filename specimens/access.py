"""Who may see and change what. Every list, page, drop-down and request is scoped here."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from django.core.exceptions import PermissionDenied
from django.db import models
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404

if TYPE_CHECKING:
    from specimens.models.people import User

M = TypeVar("M", bound=models.Model)


class Role(models.TextChoices):
    """The roles in rising order. Each may do whatever the one before it may."""

    CLIENT = "client", "Client (reads own projects)"
    TECHNICIAN = "technician", "Technician (works on own projects)"
    MANAGER = "manager", "Manager (whole lab)"
    ADMINISTRATOR = "administrator", "Administrator (whole lab, and people)"


@dataclass(frozen=True)
class Access:
    """A model's permissions. Every model that is shown to anyone declares them as `access`."""

    project: str | None
    """The lookup from a row to its project; None for what belongs to the lab as a whole."""
    read: Role = Role.CLIENT
    write: Role = Role.TECHNICIAN
    used_in: str | None = None
    """For rows that projects share: the lookup to the projects that use a row, and may therefore see it."""
    released: Q | None = None
    """The rows that clients may see, where that is not all of their projects' rows."""
    owner: str | None = None
    """For personal rows: the field that names the owner. Only the owner and managers have access."""
    reaches: str | None = None
    """For rows with data of several projects: the lookup to them. The user must be a member of all."""


def access_to(model: type[models.Model]) -> Access:
    return model.access  # type: ignore[attr-defined]


def visible(user: "User", model: type[M]) -> QuerySet[M]:
    access, rows = access_to(model), model._default_manager.all()
    if not user.is_at_least(access.read):
        return rows.none()
    if access.released and not user.is_technician:
        rows = rows.filter(access.released)
    if access.owner and not user.is_manager:
        rows = rows.filter(**{access.owner: user})
    if access.reaches and not user.is_manager:
        reached = model._base_manager.annotate(reached=F(access.reaches)).filter(reached__isnull=False)
        rows = rows.filter(~Exists(reached.filter(pk=OuterRef("pk")).exclude(reached__in=user.project_ids)))
    if access.project is None or user.is_manager:
        return rows
    mine = user.project_ids
    scope = Q(**{f"{access.project}__in": mine})
    if access.used_in:
        scope |= Q(pk__in=rows.filter(**{f"{access.used_in}__in": mine}).values("pk"))
        if user.is_technician:
            scope |= Q(**{f"{access.project}__isnull": True})
    return rows.filter(scope)


def visible_or_404(user: "User", model: type[M], pk: Any) -> M:
    return get_object_or_404(visible(user, model), pk=pk)


def may_write(user: "User", record: models.Model) -> bool:
    access = access_to(type(record))
    if not user.is_at_least(access.write):
        return False
    if access.owner and not user.is_manager and record.serializable_value(access.owner) != user.pk:
        return False
    if access.project is None or user.is_manager:
        return True
    *steps, last = access.project.split("__")
    owner: Any = record
    for step in steps:
        owner = getattr(owner, step, None)
    return owner is not None and owner.serializable_value(last) in user.project_ids


def require_write(user: "User", record: models.Model) -> None:
    if not may_write(user, record):
        raise PermissionDenied(f"You may not change this {record._meta.verbose_name}.")


def require_role(user: "User", role: Role) -> None:
    if not user.is_at_least(role):
        raise PermissionDenied(f"This needs the role of {role.value}.")

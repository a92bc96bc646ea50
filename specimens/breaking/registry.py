"""The kinds of test: one for each module in `kinds`, and one for each property that a manager defined."""

import pkgutil
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models.signals import post_migrate, pre_save
from django.dispatch import receiver

from specimens.breaking import kinds as kinds_package
from specimens.breaking.fields import clean_values, number, set_limits
from specimens.breaking.kind import BreakingKind, Calculation, Fields, Values, Yield
from specimens.models.properties import BreakingMethod, Property
from specimens.standards.uncertainty import GUARDED, Uncertainty


@cache
def calculated_kinds() -> dict[str, BreakingKind]:
    names = [module.name for module in pkgutil.iter_modules(kinds_package.__path__)]
    modules = [import_module(f"{kinds_package.__name__}.{name}") for name in names]
    return {module.KIND.key: module.KIND for module in modules}


def all_kinds() -> dict[str, BreakingKind]:
    return kinds_among(Property.objects.filter(built_in=False))


def kinds_among(properties: Iterable[Property]) -> dict[str, BreakingKind]:
    """`all_kinds`, for a caller that has read the properties already."""
    return calculated_kinds() | {one.key: _typed_kind(one) for one in properties if not one.built_in}


def kind_of(key: str) -> BreakingKind:
    return calculated_kinds().get(key) or all_kinds()[key]


def limits_of(method: BreakingMethod) -> Values:
    """Return all of a method's limits, also those that labsys has gained since the method was saved."""
    kind = kind_of(method.kind)
    return clean_values(kind.limits, method.limits, kind.methods.get(method.name))


def limits_without_method(kind: BreakingKind) -> Values:
    """A calculation needs its defaults. A typed value has no limits, and is rounded by its property."""
    return clean_values(kind.limits, {}) if kind.key in calculated_kinds() else {}


@cache
def _typed_limits(step: float | None) -> Fields:
    return set_limits(step=step or 0.01, min_results=1, max_range_pct=None)


def _typed_kind(defined: Property) -> BreakingKind:
    return BreakingKind(
        key=defined.key,
        label=defined.name,
        inputs={"value": number(f"As measured ({defined.unit})" if defined.unit else "As measured")},
        yields=(Yield(defined.key, defined.name, defined.unit, defined.step),),
        calculate=lambda observed: Calculation({defined.key: observed.inputs["value"]}),
        repeat="measurement",
        limits=_typed_limits(defined.step),
    )


@receiver(pre_save, sender=BreakingMethod)
def validate_method(instance: BreakingMethod, **_: Any) -> None:
    """Check a method's limits. The model cannot, because the kinds of test are built on the models."""
    kinds = all_kinds()
    if instance.kind not in kinds:
        raise ValidationError(f"The test must be one of {', '.join(kinds)}.")
    instance.limits = limits_of(instance)
    if instance.limits.get("decision_rule") == GUARDED and not Uncertainty.stated_in(instance.limits):
        raise ValidationError("Guarded acceptance needs an uncertainty.")


@receiver(post_migrate)
def install_kinds(app_config: Any, **_: Any) -> None:
    if app_config.label == "specimens":
        for kind in calculated_kinds().values():
            install(kind)


@transaction.atomic
def install(kind: BreakingKind) -> None:
    """Give the lab the kind's properties and methods. What a manager has edited stays."""
    for one in kind.yields:
        Property.objects.get_or_create(key=one.key, defaults=vars(one) | {"built_in": True})
    if not BreakingMethod.objects.filter(kind=kind.key).exists():
        for name in kind.methods:  # One by one, since a bulk insert would leave them without a history.
            BreakingMethod.objects.create(kind=kind.key, name=name)

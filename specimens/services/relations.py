"""Which rows rest on which, as the models' foreign keys say, and which of them still count."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from django.db.models import CASCADE, PROTECT, Q
from django.db.models.deletion import get_candidate_relations_to_delete

from specimens.models.base import Record
from specimens.models.climate import ClimateReading
from specimens.models.creep import CreepTest
from specimens.models.events import CreepEvent
from specimens.models.notes import Note
from specimens.models.readings import Reading
from specimens.models.results import Result

# Observations are voided, not deleted. These are the ones that still count.
OBSERVATIONS: dict[Any, Q] = {
    Reading: Q(state=Reading.State.LIVE),
    ClimateReading: Q(voided_at=None),
    Result: Q(state=Result.State.LIVE),
}
# Rows that no longer count. They keep nothing from being deleted, and are deleted with it.
RETIRED: dict[Any, Q] = {
    Reading: ~OBSERVATIONS[Reading],
    Result: ~OBSERVATIONS[Result],
    Note: Q(withdrawn=True),
    CreepEvent: Q(undone=True) | Q(test__state=CreepTest.State.VOID),
}
# Records that go or stay with their owner, which this field names. So do all that are deleted by cascade.
OWNERS: dict[Any, str] = {CreepTest: "specimen", CreepEvent: "test"}

Key = tuple[Any, int]
"""A row's model and id."""


def by_model(keys: Iterable[Key]) -> dict[Any, list[int]]:
    found = defaultdict(list)
    for model, pk in keys:
        found[model].append(pk)
    return found


def dependents(model: Any) -> Iterator[Any]:
    """Yield the foreign keys by which records and readings rest on this model's rows."""
    relation: Any
    for relation in get_candidate_relations_to_delete(model._meta):
        is_entered = issubclass(relation.related_model, Record)  # And not derived, as a forecast is.
        if relation.on_delete is PROTECT or (relation.on_delete is CASCADE and is_entered):
            yield relation.field


def owner_field(model: Any) -> Any:
    """Return the foreign key to the record that this model's rows are part of, if there is one."""
    keys = (one for one in model._meta.fields if one.is_relation)
    return next(
        (one for one in keys if one.remote_field.on_delete is CASCADE or one.name == OWNERS.get(model)), None
    )


def owner_of(row: Any) -> Key | None:
    key = owner_field(type(row))
    return key and (key.related_model, getattr(row, key.attname))


def holders(link: Any, pks: list[int]) -> Iterator[tuple[int, Key]]:
    """Yield the id that each row links to, and the row. A record stands in for its plain parts."""
    rows = link.model._base_manager.filter(**{f"{link.name}__in": pks}).order_by()
    if link.model in RETIRED:
        rows = rows.exclude(RETIRED[link.model])
    owner = None if issubclass(link.model, Record) else owner_field(link.model)
    model, column = (owner.related_model, owner.attname) if owner else (link.model, "pk")
    return ((pk, (model, holder)) for pk, holder in rows.values_list(link.attname, column).distinct())


def parents(keys: Iterable[Key]) -> set[Key]:
    """Return what these rows rest on, themselves or by their parts, as a mix does on its ingredients."""
    found: set[Key] = set()
    for model, pks in by_model(keys).items():
        found.update(_targets(model, pk__in=pks))
        for relation in model._meta.related_objects:
            if relation.field == owner_field(relation.related_model):
                found.update(_targets(relation.related_model, **{f"{relation.field.name}__in": pks}))
    return found


def _targets(model: Any, **lookups: Any) -> Iterator[Key]:
    """Yield the rows that the foreign keys of these rows point to."""
    links = [one for one in model._meta.fields if one.is_relation]
    for row in model._base_manager.filter(**lookups).values(*(one.attname for one in links)):
        yield from ((one.related_model, row[one.attname]) for one in links if row[one.attname])

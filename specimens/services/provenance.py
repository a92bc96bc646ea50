"""Which rows an import made, changed or found there already. They are kept as ranges of ids."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from django.apps import apps
from django.db.models import Model, Q, QuerySet
from django.dispatch import receiver
from simple_history.signals import post_create_historical_record

from specimens.models.imports import Import, ImportedRun

Role = ImportedRun.Role
RANGES_IN_A_QUERY = 200

_saved: ContextVar[list[Any] | None] = ContextVar("saved", default=None)


@dataclass(frozen=True)
class IdSet:
    """A set of ids as sorted, disjoint ranges, so that a million readings take little room."""

    ranges: tuple[range, ...] = ()

    @classmethod
    def of(cls, ids: Iterable[int]) -> "IdSet":
        runs = groupby(enumerate(sorted(set(ids))), lambda pair: pair[1] - pair[0])
        pairs = (list(run) for _, run in runs)
        return cls(tuple(range(run[0][1], run[-1][1] + 1) for run in pairs))

    @classmethod
    def of_runs(cls, runs: QuerySet[ImportedRun]) -> "IdSet":
        merged: list[range] = []
        for first, last in runs.order_by("first_id").values_list("first_id", "last_id"):
            if merged and first <= merged[-1].stop:
                merged[-1] = range(merged[-1].start, max(merged[-1].stop, last + 1))
            else:
                merged.append(range(first, last + 1))
        return cls(tuple(merged))

    def __bool__(self) -> bool:
        return bool(self.ranges)

    def __contains__(self, pk: int) -> bool:
        return any(self._overlapping(range(pk, pk + 1)))

    def __and__(self, other: "IdSet") -> "IdSet":
        return self - (self - other)

    def __sub__(self, other: "IdSet") -> "IdSet":
        left = []
        for own in self.ranges:
            start = own.start
            for cut in other._overlapping(own):
                left.append(range(start, cut.start))
                start = cut.stop
            left.append(range(start, own.stop))
        return IdSet(tuple(filter(None, left)))

    def split(self, size: int) -> Iterator["IdSet"]:
        """Yield parts of at most `size` ids."""
        part: list[range] = []
        room = size
        for own in self.ranges:
            while own:
                part.append(own[:room])
                own, room = own[room:], room - len(part[-1])
                if not room:
                    yield IdSet(tuple(part))
                    part, room = [], size
        if part:
            yield IdSet(tuple(part))

    def among(self, rows: QuerySet[Any]) -> Iterator[QuerySet[Any]]:
        """Yield the rows with these ids, in several queries if one would be too long for the database."""
        for at in range(0, len(self.ranges), RANGES_IN_A_QUERY):
            ranges = (Q(pk__range=(one[0], one[-1])) for one in self.ranges[at : at + RANGES_IN_A_QUERY])
            yield rows.filter(Q(*ranges, _connector=Q.OR))

    def _overlapping(self, span: range) -> tuple[range, ...]:
        first = bisect_left(self.ranges, span.start, key=lambda one: one[-1])
        return self.ranges[first : bisect_left(self.ranges, span.stop, key=lambda one: one.start)]


@dataclass
class Reversal:
    """The values that a record had before an import changed it, and those that the import gave it."""

    before: dict[str, Any] = field(default_factory=dict)
    after: dict[str, Any] = field(default_factory=dict)


def runs_of(model: type[Model], *roles: str) -> QuerySet[ImportedRun]:
    return ImportedRun.objects.filter(model=model._meta.label_lower, role__in=roles)


def models_of(runs: QuerySet[ImportedRun]) -> list[Any]:
    return [apps.get_model(label) for label in sorted(set(runs.values_list("model", flat=True)))]


def link(record: Import, role: str, ids: Mapping[type[Model], Iterable[int]]) -> None:
    """Record what these rows are to the import, unless it has them already."""
    for model, own in ids.items():
        if not (new := IdSet.of(own)):
            continue
        near = {"last_id__gte": new.ranges[0][0], "first_id__lte": new.ranges[-1][-1]}
        if role == Role.FOUND:  # No void takes a row that no import made.
            new &= IdSet.of_runs(runs_of(model, Role.MADE).filter(**near).exclude(source=record))
        new -= IdSet.of_runs(runs_of(model, role).filter(source=record, **near))
        label = model._meta.label_lower
        ImportedRun.objects.bulk_create(
            ImportedRun(source=record, role=role, model=label, first_id=one[0], last_id=one[-1])
            for one in new.ranges
        )


@contextmanager
def recording(record: Import) -> Iterator[None]:
    """Link to the import every record that `records.save` makes or changes meanwhile."""
    states: list[Any] = []
    token = _saved.set(states)
    try:
        yield
    finally:
        _saved.reset(token)
    by_model = defaultdict(list)
    for state in states:
        by_model[state.instance_type].append(state.pk)
    for model, pks in by_model.items():
        # Read back, since a savepoint may have undone some.
        stored = list(model.history.filter(pk__in=pks).values_list("history_type", "id", "pk"))
        link(record, Role.MADE, {model: [pk for sign, pk, _ in stored if sign == "+"]})
        link(record, Role.CHANGED, {model: [state for sign, _, state in stored if sign == "~"]})


def values_of(row: Any, model: Any) -> dict[str, Any]:
    """Return what people can edit of a record, or of a state in its history."""
    tracked = model.history.model.tracked_fields
    return {one.attname: getattr(row, one.attname) for one in tracked if one.name != "version"}


def reversals(model: Any, changes: IdSet) -> dict[int, Reversal]:
    """Work out from a model's history what these of its states changed."""
    changed = {pk for part in changes.among(model.history.all()) for pk in part.values_list("id", flat=True)}
    found: dict[int, Reversal] = defaultdict(Reversal)
    earlier: dict[str, Any] = {}
    for state in model.history.filter(id__in=changed).order_by("id", "pk"):
        values = values_of(state, model)
        for name in values if state.pk in changes else ():
            if values[name] != earlier[name]:
                found[state.id].before.setdefault(name, earlier[name])
                found[state.id].after[name] = values[name]
        if state.id in found and found[state.id].before.items() <= values.items():
            del found[state.id]  # It has been put back already.
        earlier = values
    return found


@receiver(post_create_historical_record)
def _note_saved(history_instance: Any, history_user: Any, **_: Any) -> None:
    # A default that the lab makes for itself, such as its first creep method, has no user.
    if (states := _saved.get()) is not None and history_user:
        states.append(history_instance)

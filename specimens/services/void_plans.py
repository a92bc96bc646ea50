"""What voiding an import takes back, and what it leaves and why. Nothing here writes.

A row goes if a void import made it, no standing import has it too, and nobody has edited or used it since.
What rests on a record is found from the models' relations, so a new kind of import needs no code here.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from django.db.models import CASCADE, PROTECT, Count, Exists, OuterRef, Q, QuerySet
from django.db.models.deletion import get_candidate_relations_to_delete

from specimens.access import may_write
from specimens.models.base import Record
from specimens.models.climate import ClimateReading
from specimens.models.creep import CreepTest
from specimens.models.events import CreepEvent
from specimens.models.imports import Import, ImportedRun
from specimens.models.notes import Note
from specimens.models.people import User
from specimens.models.projects import Project
from specimens.models.readings import GaugeSegment, Reading
from specimens.models.results import Result
from specimens.models.specimens import Specimen
from specimens.services.provenance import IdSet, Role, models_of, runs_of

NAMES_LISTED = 10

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
# What starting and ending a test sets.
PROGRESS = {"state", "loaded_at", "room_id", "constant_until", "unloaded_at", "ended_at"}

SHARED = "Also brought by another import."
REPORTED = "An approved report rests on this. Draft its revision first."
EDITED = "Edited since the import."
FORBIDDEN = "You may not change this."

Key = tuple[Any, int]
"""A row's model and id."""


@dataclass
class Line:
    """Rows of one model that share a fate."""

    what: str
    count: int
    names: list[str] = field(default_factory=list)
    why: str = ""

    def __str__(self) -> str:
        return f"{self.count:,} {self.what}{f' ({self.which})' if self.names else ''}: {self.why}"

    @property
    def which(self) -> str:
        return ", ".join([*self.names, "…"] if 0 < len(self.names) < self.count else self.names)


@dataclass
class Reversal:
    """The values that a record had before an import changed it, and those that the import gave it."""

    before: dict[str, Any] = field(default_factory=dict)
    after: dict[str, Any] = field(default_factory=dict)


def candidates(record: Import, model: Any) -> tuple[IdSet, IdSet]:
    """Return the ids of the import's rows that may go, and of those that a standing import has too."""
    runs = runs_of(model, Role.MADE, Role.FOUND)
    is_void = Q(source=record) | Q(source__state__in=Import.VOIDED)
    own = IdSet.of_runs(runs.filter(source=record)) & IdSet.of_runs(runs.filter(is_void, role=Role.MADE))
    standing = IdSet.of_runs(runs.exclude(is_void))
    return own - standing, own & standing


def reported(model: Any) -> Q:
    """Filter for the observations that a report in force rests on, until someone begins to revise it."""
    same = {
        Result: Q(pk=OuterRef("specimen")),
        Reading: Q(creep_test=OuterRef("test")),
        ClimateReading: Q(
            creep_test__room=OuterRef("room"), creep_test__loaded_at__lte=OuterRef("observed_at")
        )
        & (Q(creep_test__ended_at=None) | Q(creep_test__ended_at__gte=OuterRef("observed_at"))),
    }
    in_force = Q(report_bases__report__state="approved", report_bases__report__replaced_by=None)
    if not Specimen.objects.filter(in_force).exists():
        return Q(pk__in=[])
    has_seen_it = Q(report_bases__report__drawn_up_at__gte=OuterRef("entered_at"))
    return Q(Exists(Specimen.objects.filter(same[model] & in_force & has_seen_it)))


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


def values_of(row: Any, model: Any) -> dict[str, Any]:
    """Return what people can edit of a record, or of a state in its history."""
    tracked = model.history.model.tracked_fields
    return {one.attname: getattr(row, one.attname) for one in tracked if one.name != "version"}


class VoidPlan:
    def __init__(self, user: User, record: Import) -> None:
        self.user, self.record = user, record
        self.rows: dict[Key, Any] = {}
        """The records that void imports made or changed."""
        self.reversals: dict[Key, Reversal] = {}
        """Those of `rows` that were only changed."""
        self.kept: dict[Key, str] = {}
        """Those of `rows` that stay as they are, with the reason."""
        self._voided: Counter[Any] = Counter()
        self._kept_observations: Counter[tuple[Any, str]] = Counter()
        self._voided_results: set[Key] = set()
        self._voided_readings: Counter[int] = Counter()  # By gauge setting.
        self._mentioned: set[Key] = set()  # The import's own records, and all that its rows rest on.
        for model in OBSERVATIONS:
            self._count_observations(model)
        self._collect()
        self._keep_edited()
        self._keep_used()

    @property
    def going(self) -> dict[Key, Any]:
        return {key: row for key, row in self.rows.items() if key not in self.kept}

    def lines_going(self) -> list[Line]:
        lines = [
            Line(_noun(model, count), count, why="Voided.") for model, count in self._voided.items() if count
        ]
        return lines + self._lines({key: self._fate(key) for key in self.going})

    def lines_staying(self) -> list[Line]:
        counts = self._kept_observations.items()
        lines = [Line(_noun(model, count), count, why=why) for (model, why), count in counts if count]
        return lines + self._lines({key: why for key, why in self.kept.items() if key in self._mentioned})

    def _fate(self, key: Key) -> str:
        if key not in self.reversals:
            return "Deleted."
        if "loaded_at" in (before := self.reversals[key].before) and not before["loaded_at"]:
            return "Not started again: the loading time goes."
        labels = (str(one.verbose_name) for one in key[0]._meta.fields if one.attname in before)
        return f"Put back as before: {', '.join(labels)}."

    def _lines(self, reasons: dict[Key, str]) -> list[Line]:
        groups = defaultdict(list)
        for key, why in reasons.items():
            if key[0] is not GaugeSegment or owner_of(self.rows[key]) not in reasons:
                groups[key[0], why].append(self.rows[key])
        return [
            Line(_noun(model, len(rows)), len(rows), [_name(row) for row in rows[:NAMES_LISTED]], why)
            for (model, why), rows in groups.items()
        ]

    def _count_observations(self, model: Any) -> None:
        free, shared = candidates(self.record, model)
        live, is_reported = model.objects.filter(OBSERVATIONS[model]).order_by(), reported(model)
        self._kept_observations[model, SHARED] = sum(rows.count() for rows in shared.among(live))
        for rows in free.among(live):
            self._kept_observations[model, REPORTED] += rows.filter(is_reported).count()
            going = rows.exclude(is_reported)
            self._voided[model] += going.count()
            if model is Reading:
                self._voided_readings.update(dict(going.values_list("segment").annotate(Count("pk"))))
            elif model is Result:
                self._voided_results.update((Result, pk) for pk in going.values_list("pk", flat=True))

    def _collect(self) -> None:
        """Load the import's records, and what earlier voids had to leave for its sake."""
        sources = {self.record.pk}
        self._load(sources)
        self._mentioned = set(self.rows)
        reached = {(Specimen, pk) for pk in self.record.specimens.values_list("pk", flat=True)}
        tests = CreepTest.objects.filter(specimen__imports=self.record)
        reached |= {(CreepTest, pk) for pk in tests.values_list("pk", flat=True)}
        reached |= {
            (GaugeSegment, pk)
            for pk in GaugeSegment.objects.filter(test__in=tests).values_list("pk", flat=True)
        }
        while earlier := _void_makers(reached | self.rows.keys() | self._parents()) - sources:
            sources |= earlier
            self._load(sources)

    def _load(self, sources: set[int]) -> None:
        is_void = Q(source=self.record) | Q(source__state__in=Import.VOIDED)
        models = [
            one
            for one in models_of(ImportedRun.objects.filter(source__in=sources))
            if one not in OBSERVATIONS
        ]
        self.reversals = {}
        for model in models:
            runs, rows = runs_of(model, Role.MADE, Role.FOUND), model.objects.select_related().order_by("pk")
            made = IdSet.of_runs(runs.filter(is_void, role=Role.MADE))
            own, standing = (
                IdSet.of_runs(runs.filter(source__in=sources)) & made,
                IdSet.of_runs(runs.exclude(is_void)),
            )
            for part in own.among(rows):
                self.rows |= {(model, row.pk): row for row in part}
                self.kept |= {(model, row.pk): SHARED for row in part if row.pk in standing}
            changes = IdSet.of_runs(runs_of(model, Role.CHANGED).filter(source__in=sources))
            reversals = {pk: one for pk, one in _reversals(model, changes).items() if pk not in own}
            for row in rows.filter(pk__in=reversals):
                self.rows[model, row.pk], self.reversals[model, row.pk] = row, reversals[row.pk]

    def _parents(self) -> set[Key]:
        """Return what the records rest on, themselves or by their parts, as a mix does on its ingredients."""
        found: set[Key] = set()
        for model, pks in _by_model(self.rows).items():
            tables = [model.objects.filter(pk__in=pks)]
            for relation in model._meta.related_objects:
                if relation.remote_field == owner_field(relation.related_model):
                    tables.append(
                        relation.related_model._base_manager.filter(**{f"{relation.field.name}__in": pks})
                    )
            for rows in tables:
                keys = [one for one in rows.model._meta.fields if one.is_relation]
                for row in rows.values_list(*(one.attname for one in keys)) if keys else ():
                    found.update((key.related_model, pk) for key, pk in zip(keys, row, strict=True) if pk)
        return found

    def _keep_edited(self) -> None:
        """Keep each record whose values are none that an import gave it."""
        for model, pks in _by_model(self.rows).items():
            by_imports, written = IdSet.of_runs(runs_of(model, Role.CHANGED)), defaultdict(list)
            for state in model.history.filter(id__in=pks):
                if state.history_type == "+" or state.pk in by_imports:
                    written[state.id].append(values_of(state, model))
            spent = _spent_tests(pks) if model is CreepTest else set()
            for pk in pks:
                row, reversal = self.rows[model, pk], self.reversals.get((model, pk))
                ignored = PROGRESS if pk in spent and not reversal else set()
                now = values_of(row, model)
                states = [reversal.after] if reversal else written[pk]
                if not may_write(self.user, row):
                    self.kept.setdefault((model, pk), FORBIDDEN)
                elif not any(all(now[name] == one[name] for name in one.keys() - ignored) for one in states):
                    self.kept.setdefault((model, pk), EDITED)

    def _keep_used(self) -> None:
        """Keep what a staying row rests on, and the parts of whatever stays."""
        holds: dict[Key, list[tuple[Key, str]]] = defaultdict(list)
        for held, holder in self._uses():
            why = f"In use by {holder[0]._meta.verbose_name_plural}."
            if holder in self.rows and holder not in self.reversals:
                holds[holder].append((held, "" if owner_of(self.rows[holder]) == held else why))
            elif holder not in self._voided_results and not self._is_released(holder, held):
                self.kept.setdefault(held, why)
            elif holder in self.rows:
                holds[holder].append((held, why))
        for key, row in self.rows.items():
            if (owner := owner_of(row)) in self.rows and (key not in self.reversals):
                holds[owner].append((key, ""))
        waiting = list(self.kept)
        for holder in waiting:
            for held, why in holds[holder]:
                if held not in self.kept:
                    self.kept[held] = why or self.kept[holder]
                    waiting.append(held)

    def _is_released(self, holder: Key, held: Key) -> bool:
        """Whether the holder was only changed to rest on this row, and is to be put back."""
        after = self.reversals[holder].after if holder in self.reversals else {}
        keys = (one for one in holder[0]._meta.fields if one.related_model is held[0])
        return any(after.get(one.attname) == held[1] for one in keys)

    def _uses(self) -> Iterator[tuple[Key, Key]]:
        """Yield each record with each row that rests on it and still counts."""
        segments = [pk for model, pk in self.rows if model is GaugeSegment]
        tests = [pk for model, pk in self.rows if model is CreepTest]
        live = Reading.objects.live().filter(
            Q(test__in=tests) | Q(test__in=[self.rows[GaugeSegment, pk].test_id for pk in segments])
        )
        for test, segment, count in live.values_list("test", "segment").annotate(Count("pk")):
            if count > self._voided_readings[segment]:
                for key in {(CreepTest, test), (GaugeSegment, segment)} & self.rows.keys():
                    if key not in self.reversals or "loaded_at" in self.reversals[key].before:
                        yield key, (Reading, 0)
        # Events count from the loading time, too.
        started = [
            pk
            for (model, pk), one in self.reversals.items()
            if model is CreepTest and "loaded_at" in one.before
        ]
        for test, pk in CreepEvent.objects.filter(test__in=started, undone=False).values_list("test", "pk"):
            yield (CreepTest, test), (CreepEvent, pk)
        made = _by_model(key for key in self.rows if key not in self.reversals)
        for model, pks in made.items():
            for link in dependents(model):
                # Readings are counted above, and a test's gauge settings only follow from its events.
                if link.model is not Reading and (model, link.model) != (CreepTest, GaugeSegment):
                    yield from (((model, pk), holder) for pk, holder in _holders(link, pks))
        for pk in Project.objects.filter(pk__in=made[Project], members__isnull=False).values_list(
            "pk", flat=True
        ):
            yield (Project, pk), (User, 0)


def _holders(link: Any, pks: list[int]) -> Iterator[tuple[int, Key]]:
    """Yield the id that each row links to, and the row. A record stands in for its plain parts."""
    rows = link.model._base_manager.filter(**{f"{link.name}__in": pks}).order_by()
    if link.model in RETIRED:
        rows = rows.exclude(RETIRED[link.model])
    owner = None if issubclass(link.model, Record) else owner_field(link.model)
    model, column = (owner.related_model, owner.attname) if owner else (link.model, "pk")
    return ((pk, (model, holder)) for pk, holder in rows.values_list(link.attname, column).distinct())


def _reversals(model: Any, changes: IdSet) -> dict[int, Reversal]:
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


def _void_makers(rows: set[Key]) -> set[int]:
    """Return the void imports that made any of these rows."""
    found = set()
    for model, pks in _by_model(rows).items():
        ids, runs = IdSet.of(pks), runs_of(model, Role.MADE).filter(source__state__in=Import.VOIDED)
        for source, first, last in runs.values_list("source", "first_id", "last_id"):
            if IdSet((range(first, last + 1),)) & ids:
                found.add(source)
    return found


def _spent_tests(pks: list[int]) -> set[int]:
    """Return the tests that are void or have been read. Their readings, not their start, keep them."""
    was_read = Exists(Reading.objects.filter(test=OuterRef("pk")))
    tests: QuerySet[CreepTest] = CreepTest.objects.filter(
        Q(state=CreepTest.State.VOID) | was_read, pk__in=pks
    )
    return set(tests.values_list("pk", flat=True))


def _by_model(keys: Any) -> dict[Any, list[int]]:
    found = defaultdict(list)
    for model, pk in keys:
        found[model].append(pk)
    return found


def _noun(model: Any, count: int) -> str:
    return str(model._meta.verbose_name if count == 1 else model._meta.verbose_name_plural)


def _name(row: Any) -> str:
    """Name a record. A test, a note or an event goes by its specimen."""
    return str(getattr(getattr(row, "test", row), "specimen", row))

"""What voiding an import takes back, and what it leaves and why. Nothing here writes.

A row goes if a void import made it, no standing import has it too, and nobody has edited or used it since.
What rests on a record is found from the models' relations, so a new kind of import needs no code here.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from specimens.access import may_write
from specimens.models.climate import ClimateReading
from specimens.models.creep import CreepTest
from specimens.models.events import CreepEvent
from specimens.models.imports import Import, ImportedRun
from specimens.models.people import User
from specimens.models.projects import Project
from specimens.models.readings import GaugeSegment, Reading
from specimens.models.results import Result
from specimens.models.specimens import Specimen
from specimens.services.provenance import IdSet, Reversal, Role, models_of, reversals, runs_of, values_of
from specimens.services.relations import (
    OBSERVATIONS,
    RETIRED,
    Key,
    by_model,
    dependents,
    holders,
    owner_of,
    parents,
)

NAMES_LISTED = 10

# What starting and ending a test sets.
PROGRESS = {"state", "loaded_at", "room_id", "constant_until", "unloaded_at", "ended_at"}

SHARED = "Also brought by another import."
REPORTED = "An approved report rests on this. Draft its revision first."
EDITED = "Edited since the import."
FORBIDDEN = "You may not change this."


@dataclass
class Line:
    """A line of a void's preview: rows of one model that are deleted, put back or kept for one reason."""

    what: str
    count: int
    names: list[str] = field(default_factory=list)
    why: str = ""

    def __str__(self) -> str:
        return f"{self.count:,} {self.what}{f' ({self.listed_names})' if self.names else ''}: {self.why}"

    @property
    def listed_names(self) -> str:
        return ", ".join([*self.names, "…"] if 0 < len(self.names) < self.count else self.names)


def candidates(record: Import, model: Any) -> tuple[IdSet, IdSet]:
    """Return the ids of the import's rows that may go, and of those that a standing import has too."""
    runs = runs_of(model, Role.MADE, Role.FOUND)
    is_void = _is_void(record)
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
        self._voided_readings: Counter[int] = Counter()  # By test.
        self._own: set[Key] = set()  # Those of `rows` that are this import's.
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
        return lines + self._lines({key: why for key, why in self.kept.items() if key in self._own})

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
                self._voided_readings.update(dict(going.values_list("test").annotate(Count("pk"))))
            elif model is Result:
                self._voided_results.update((Result, pk) for pk in going.values_list("pk", flat=True))

    def _collect(self) -> None:
        """Load the import's records, and what earlier voids had to leave for its sake."""
        sources = {self.record.pk}
        self._load(sources)
        self._own = set(self.rows)
        paths = {Specimen: "pk", CreepTest: "creep_test", GaugeSegment: "creep_test__segments"}
        reached = {
            (model, pk)
            for model, path in paths.items()
            for pk in self.record.specimens.values_list(path, flat=True)
            if pk
        }
        while earlier := _void_makers(reached | self.rows.keys() | parents(self.rows)) - sources:
            sources |= earlier
            self._load(sources)

    def _load(self, sources: set[int]) -> None:
        """Load the records that these imports changed, and those of theirs that a void import made."""
        is_void, self.reversals = _is_void(self.record), {}
        for model in models_of(ImportedRun.objects.filter(source__in=sources)):
            if model in OBSERVATIONS:
                continue
            runs, rows = runs_of(model, Role.MADE, Role.FOUND), model.objects.select_related().order_by("pk")
            made = IdSet.of_runs(runs.filter(source__in=sources)) & IdSet.of_runs(
                runs.filter(is_void, role=Role.MADE)
            )
            standing = IdSet.of_runs(runs.exclude(is_void))
            for part in made.among(rows):
                self.rows |= {(model, row.pk): row for row in part}
                self.kept |= {(model, row.pk): SHARED for row in part if row.pk in standing}
            changed = reversals(model, IdSet.of_runs(runs_of(model, Role.CHANGED).filter(source__in=sources)))
            for row in rows.filter(pk__in=[pk for pk in changed if pk not in made]):
                self.rows[model, row.pk], self.reversals[model, row.pk] = row, changed[row.pk]

    def _keep_edited(self) -> None:
        """Keep each record whose values are none that an import gave it."""
        for model, pks in by_model(self.rows).items():
            by_imports, written = IdSet.of_runs(runs_of(model, Role.CHANGED)), defaultdict(list)
            for state in model.history.filter(id__in=pks):
                if state.history_type == "+" or state.pk in by_imports:
                    written[state.id].append(values_of(state, model))
            spent = _spent_tests(pks) if model is CreepTest else set()
            retired = model.objects.filter(RETIRED.get(model, Q(pk__in=[])), pk__in=pks)
            for pk in set(pks).difference(retired.values_list("pk", flat=True)):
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
        """Yield each record with each row that rests on it and still counts. Id 0 stands for any row."""
        made = by_model(key for key in self.rows if key not in self.reversals)
        for model, pks in made.items():
            for link in dependents(model):
                # Readings are counted below, and a test's gauge settings only follow from its events.
                if link.model is not Reading and (model, link.model) != (CreepTest, GaugeSegment):
                    yield from (((model, pk), holder) for pk, holder in holders(link, pks))
        for pk in (
            Project.objects.filter(pk__in=made[Project]).exclude(members=None).values_list("pk", flat=True)
        ):
            yield (Project, pk), (User, 0)
        # Readings and events count from the loading time, so they keep that as well as a test.
        started = [pk for (_, pk), one in self.reversals.items() if "loaded_at" in one.before]
        for test, pk in CreepEvent.objects.filter(test__in=started, undone=False).values_list("test", "pk"):
            yield (CreepTest, test), (CreepEvent, pk)
        live = Reading.objects.live().filter(test__in=made[CreepTest] + started)
        for test, count in live.values_list("test").annotate(Count("pk")):
            if count > self._voided_readings[test]:
                yield (CreepTest, test), (Reading, 0)


def _is_void(record: Import) -> Q:
    """Filter for the runs of void imports, taking this one for void."""
    return Q(source=record) | Q(source__state__in=Import.VOIDED)


def _void_makers(rows: set[Key]) -> set[int]:
    """Return the void imports that made any of these rows."""
    found = set()
    for model, pks in by_model(rows).items():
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


def _noun(model: Any, count: int) -> str:
    return str(model._meta.verbose_name if count == 1 else model._meta.verbose_name_plural)


def _name(row: Any) -> str:
    """Name a record. A test, a note or an event goes by its specimen."""
    return str(getattr(getattr(row, "test", row), "specimen", row))

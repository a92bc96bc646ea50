"""The checks that a batch of creep readings and a batch of climate readings share."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, Generic, Self, TypeVar

from django.db.models import Model, Q
from django.utils import timezone

from specimens.services.errors import BatchError, EntryProblem

S = TypeVar("S", bound=Model)
E = TypeVar("E", bound=tuple[Any, ...])

FieldError = tuple[str, str]
"""The name of an entry's field, and what is wrong with it."""

MAX_LISTED_TIMES = 100  # For more entries than this, a query asks for their whole range of time.


class ObservationBatch(ABC, Generic[S, E]):
    """Sorts entries into new ones, those that are stored already, and invalid ones.

    An entry is a tuple that starts with the name of its subject (a test or a room) and its time.
    An entry that equals a voided or corrected row counts as stored already, unless a person has `typed` it.
    A correction is never skipped as stored already, since it must replace the reading that it retires.
    """

    def __init__(self, typed: bool, is_correction: bool = False) -> None:
        self.typed, self.is_correction, self.now = typed, is_correction, timezone.now()
        self.new: dict[S, list[E]] = defaultdict(list)
        self.already_there = 0
        self.repeated: dict[S, set[datetime]] = defaultdict(set)
        """The times at which an entry equals a live row."""
        self.problems: list[EntryProblem] = []

    @abstractmethod
    def subject_or_time_error(self, subject: S | None, entry: E) -> FieldError | None:
        """Check that the subject exists, and can have been observed at the entry's time."""

    @abstractmethod
    def values_of(self, subject: S, entries: Iterable[E]) -> Iterable[Any]:
        """Return each entry's value in the form in which it is compared with stored ones."""

    @abstractmethod
    def stored_values(self, subject: S, times: Q) -> Iterable[tuple[datetime, Any, bool]]:
        """Return the time and value of each stored row, and whether the row is live."""

    @abstractmethod
    def value_error(self, subject: S, when: datetime, value: Any) -> FieldError | None:
        """Check a value that is not stored yet."""

    @abstractmethod
    def conflict_message(self, subject: S, when: datetime, stored: Any) -> str:
        """Say that the subject has another value at this time."""

    @property
    def new_count(self) -> int:
        return sum(map(len, self.new.values()))

    def check(self, entries: Sequence[E], subjects: Mapping[str, S | None]) -> Self:
        """Sort the entries. `subjects` gives the record that each name stands for."""
        by_subject: dict[Any, dict[int, E]] = defaultdict(dict)
        by_name = {name: by_subject[subject] for name, subject in subjects.items()}
        for position, entry in enumerate(entries):
            if error := self.subject_or_time_error(subjects[entry[0]], entry):
                self.problems.append(EntryProblem(position, *error))
            else:
                by_name[entry[0]][position] = entry
        # In the order of the entries, so that the same batch is always stored alike.
        for _, subject in sorted((min(own), subject) for subject, own in by_subject.items() if own):
            self._check_values(subject, by_subject[subject])
        self.problems.sort()
        return self

    def require_valid(self) -> Self:
        if self.problems:
            raise BatchError(self.problems)
        return self

    def _check_values(self, subject: S, entries: dict[int, E]) -> None:
        # In UTC, because Python takes both passes of a repeated local hour for equal.
        times = [entry[1].astimezone(UTC) for entry in entries.values()]
        is_few = len(times) <= MAX_LISTED_TIMES
        near = Q(observed_at__in=times) if is_few else Q(observed_at__range=(min(times), max(times)))
        stored = list(self.stored_values(subject, near))
        live = {when: value for when, value, is_live in stored if is_live}
        retired = {(when, value) for when, value, is_live in stored if not (is_live or self.typed)}
        values, new = self.values_of(subject, entries.values()), []
        for position, when, value in zip(entries, times, values, strict=True):
            if not self.is_correction and (live.get(when) == value or (when, value) in retired):
                self.already_there += 1
                if live.get(when) == value:
                    self.repeated[subject].add(when)
            elif error := self.value_error(subject, when, value):
                self.problems.append(EntryProblem(position, *error))
            elif when in live:
                message = self.conflict_message(subject, when, live[when])
                self.problems.append(EntryProblem(position, "observed_at", message, is_conflict=True))
            else:
                live[when] = value
                new.append(entries[position])
        if new:
            self.new[subject] += new

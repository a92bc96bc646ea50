"""The base of the importers of readings and climate, whose files can have millions of rows."""

import gc
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
from django.db.models import Model, QuerySet

from specimens.importing.findings import CONFLICT, INVALID, NEW, STORED, RowFindings
from specimens.importing.importer import Created, Importer
from specimens.models.creep import CreepTest
from specimens.models.text_keys import named_by
from specimens.services.observations import ObservationBatch
from specimens.services.relations import OBSERVATIONS
from specimens.tables.errors import Problem

CHUNK_ROWS = 5000
CHUNK_SUBJECTS = 30  # Each test or room of a chunk costs as much as some hundreds of rows.


@contextmanager
def gc_paused() -> Iterator[None]:
    """Pause garbage collection. A chunk's tuples form no cycles, yet collecting takes a third of the time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def stored_names(names: np.ndarray, rows: QuerySet[Any], path: str) -> np.ndarray:
    """Replace each name by its record's own spelling, so that one record's rows stay together."""
    spellings = dict(rows.values_list(f"{path}_key", path))
    numbers, typed = pd.factorize(names)
    return np.array([named_by(name, spellings) or name for name in typed], object)[numbers]


def chunks_of(subjects: np.ndarray, times: np.ndarray, known: Collection[str]) -> list[np.ndarray]:
    """Split the positions into chunks, sorted by subject and time.

    Rows of the same subject and time stay in one chunk, so that they are compared with each other.
    """
    numbers, names = pd.factorize(subjects)
    groups = np.where(pd.Index(names).isin(known)[numbers], numbers // CHUNK_SUBJECTS, -1)
    order = np.lexsort((times, numbers, groups))
    ticks = times.view(np.int64)
    is_next = (np.diff(numbers[order]) != 0) | (np.diff(ticks[order]) != 0)
    is_cut = (np.diff(groups[order]) != 0) | (is_next & (np.cumsum(is_next) % CHUNK_ROWS == 0))
    return np.split(order, np.flatnonzero(is_cut) + 1)


def datetimes(times: np.ndarray) -> Sequence[datetime]:
    return pd.DatetimeIndex(times, tz="UTC").to_pydatetime().tolist()


class ObservationImporter(Importer):
    """Imports through a service that checks and logs batches. A chunk is an array of positions."""

    model: type[Model]
    subject_field: str

    def entries(self, chunk: np.ndarray) -> Sequence[Any]:
        raise NotImplementedError

    def submit(self, entries: Sequence[Any], store: bool) -> ObservationBatch[Any, Any]:
        """Have the service log the entries, or only check them."""
        raise NotImplementedError

    def line(self, at: int, entry: Any, field: str = "", message: str = "") -> Problem:
        """Locate an entry in the file. Without a message, the line describes the entry."""
        raise NotImplementedError

    @gc_paused()
    def check(self, chunk: np.ndarray, findings: RowFindings) -> None:
        entries = self.entries(chunk)
        batch = self.submit(entries, store=False)
        for status, is_conflict in ((CONFLICT, True), (INVALID, False)):
            found = [problem for problem in batch.problems if problem.is_conflict == is_conflict]
            lines = (
                self.line(chunk[at], entries[at], "" if is_conflict else field, text)
                for at, field, text, _ in found
            )
            findings.add(status, lines, len(found))
        new = {id(entry) for own in batch.new.values() for entry in own}
        invalid = {problem.position for problem in batch.problems}
        for status, count in ((NEW, batch.new_count), (STORED, batch.already_there)):
            listed = (at for at, entry in enumerate(entries) if (id(entry) in new) == (status == NEW))
            findings.add(
                status, (self.line(chunk[at], entries[at]) for at in listed if at not in invalid), count
            )

    @gc_paused()
    def store(self, chunk: np.ndarray) -> Created:
        rows = self.model._base_manager.order_by("-pk").values_list("pk", self.subject_field)
        last_id, _ = rows.first() or (0, None)
        batch = self.submit(self.entries(chunk), store=True)
        # The service still holds these subjects locked, so the newest of their rows are this chunk's.
        subjects = {subject.pk for subject in batch.new}
        ids = [pk for pk, subject in rows.filter(pk__gt=last_id) if subject in subjects][: batch.new_count]
        specimen_ids = {
            one.specimen_id for one in (*batch.new, *batch.repeated) if isinstance(one, CreepTest)
        }
        return Created(batch.new_count, {self.model: ids}, specimen_ids, {self.model: self._repeated(batch)})

    def _repeated(self, batch: ObservationBatch[Any, Any]) -> list[int]:
        """Return the ids of the live rows that the batch's entries repeat."""
        live, ids = self.model._base_manager.filter(OBSERVATIONS[self.model]), []
        for subject, times in batch.repeated.items():
            near = live.filter(**{self.subject_field: subject}, observed_at__range=(min(times), max(times)))
            ids += [pk for pk, when in near.values_list("pk", "observed_at") if when in times]
        return ids

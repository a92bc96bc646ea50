"""What readings and climate share: they come by the million, and their services take batches."""

import gc
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
from django.db.models import Max, Model, QuerySet

from specimens.importing.findings import CONFLICT, NEW, THERE, WRONG, Findings
from specimens.models.text_keys import named_by
from specimens.services import refusals
from specimens.tables.errors import Problem

CHUNK_ROWS = 5000
CHUNK_SUBJECTS = 30  # Each test or room of a chunk costs as much as some hundreds of rows.


@contextmanager
def collector_paused() -> Iterator[None]:
    """A chunk's tuples form no cycles, yet would set off collections that take a third of the time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def as_stored(names: np.ndarray, rows: QuerySet[Any], path: str) -> np.ndarray:
    """Each name as the record that it names spells it, so that one record's rows stay together."""
    spellings = dict(rows.values_list(f"{path}_key", path))
    numbers, typed = pd.factorize(names)
    return np.array([named_by(name, spellings) or name for name in typed], object)[numbers]


def chunks_of(subjects: np.ndarray, times: np.ndarray, known: Collection[str]) -> list[np.ndarray]:
    """Positions, by subject and time. Rows of one subject and time stay together, to be compared."""
    numbers, names = pd.factorize(subjects)
    groups = np.where(pd.Index(names).isin(known)[numbers], numbers // CHUNK_SUBJECTS, -1)
    order = np.lexsort((times, numbers, groups))
    ticks = times.view(np.int64)
    is_next = (np.diff(numbers[order]) != 0) | (np.diff(ticks[order]) != 0)
    is_cut = (np.diff(groups[order]) != 0) | (is_next & (np.cumsum(is_next) % CHUNK_ROWS == 0))
    return np.split(order, np.flatnonzero(is_cut) + 1)


def datetimes(times: np.ndarray) -> Sequence[datetime]:
    return pd.DatetimeIndex(times, tz="UTC").to_pydatetime().tolist()


def report(
    findings: Findings,
    entries: Sequence[Any],
    new: Iterable[Any],
    problems: Sequence[refusals.Problem],
    line: Callable[[int, str, str], Problem],
) -> None:
    """`line(position, field, message)` places an entry in the file, and words it if there is no message."""
    for status, is_conflict in ((CONFLICT, True), (WRONG, False)):
        found = [problem for problem in problems if problem.is_conflict == is_conflict]
        findings.add(
            status, (line(at, "" if is_conflict else field, text) for at, field, text, _ in found), len(found)
        )
    fresh, faulty = set(map(id, new)), {problem.position for problem in problems}
    sound = [at for at in range(len(entries)) if at not in faulty]
    for status, is_new in ((NEW, True), (THERE, False)):
        count = len(fresh) if is_new else len(sound) - len(fresh)
        findings.add(
            status, (line(at, "", "") for at in sound if (id(entries[at]) in fresh) == is_new), count
        )


def last_id(model: type[Model]) -> int:
    return model._base_manager.aggregate(last=Max("pk"))["last"] or 0


def ids_just_stored(model: type[Model], after: int, subject: str, ids: set[int], count: int) -> list[int]:
    """The service still holds these subjects locked, so the newest of their rows are its own."""
    rows = model._base_manager.filter(pk__gt=after).order_by("-pk").values_list("pk", subject)
    return [pk for pk, of in rows if of in ids][:count]

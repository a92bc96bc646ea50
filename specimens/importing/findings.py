"""The status of each row of a file: new, already there, in conflict or invalid."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import Any

from specimens.tables.errors import MAX_PROBLEMS, Problem

NEW, STORED, CONFLICT, INVALID = "new", "already_there", "conflict", "wrong"
MAX_LISTED = {INVALID: MAX_PROBLEMS, CONFLICT: MAX_PROBLEMS, NEW: 20, STORED: 20}
MAX_REJECTED = 10_000  # More invalid rows than these are not a few, and cannot be left out.


class RowFindings:
    """Counts all rows, and lists the first few of each status."""

    def __init__(self) -> None:
        self.counts = dict.fromkeys(MAX_LISTED, 0)
        self.lines: dict[str, list[Problem]] = {status: [] for status in MAX_LISTED}
        self.rejected: list[Problem] = []
        """The invalid rows, beyond those that are listed."""
        self.new_by_label: Counter[str] = Counter()

    def add(self, status: str, lines: Iterable[Problem], count: int = 1) -> None:
        self.counts[status] += count
        if status == INVALID:
            lines = list(islice(lines, min(count, MAX_REJECTED - len(self.rejected))))
            self.rejected += lines
        self.lines[status] += islice(lines, min(count, MAX_LISTED[status] - len(self.lines[status])))

    @property
    def error_count(self) -> int:
        return self.counts[CONFLICT] + self.counts[INVALID]

    def in_order(self, *statuses: str) -> list[Problem]:
        return sorted((line for one in statuses for line in self.lines[one]), key=lambda line: line.row or 0)

    def as_json(self) -> dict[str, Any]:
        lines = {status: [vars(line) for line in self.in_order(status)] for status in MAX_LISTED}
        return {"counts": self.counts, "lines": lines, "new": dict(self.new_by_label)}

"""The bad cells and rows that an import goes on without, grouped by their cause."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from heapq import nsmallest
from typing import Any

from specimens.tables.bad_cells import BadCell, Cause
from specimens.tables.errors import MAX_PROBLEMS, Problem, listed

MAX_CAUSES = 20
OTHER_CAUSES = "Other causes"
# What differs between messages of one cause: quoted cells, and codes, numbers and dates.
_PARTICULAR = r"(?:“[^”]*”|[^\s“(]*\d(?:\S*\w)?)"
_PARTICULARS = re.compile(rf"{_PARTICULAR}(?:,? (?:[A-Z]\w\w )?{_PARTICULAR})*")


@dataclass
class Group:
    cause: str
    problems: list[Problem] = field(default_factory=list)
    has_whole_rows: bool = False

    def __str__(self) -> str:
        return f"{self.cause}: {len(self.problems):,}, in {self.rows_in_words}"

    @property
    def rows_in_words(self) -> str:
        rows = sorted({problem.row or 0 for problem in self.problems})
        return f"{'row' if len(rows) == 1 else 'rows'} {listed(list(map(str, rows)), 10)}"

    def as_json(self) -> dict[str, Any]:
        return {
            "cause": self.cause,
            "count": len(self.problems),
            "rows": self.rows_in_words,
            "whole_rows": self.has_whole_rows,
            "lines": [vars(problem) for problem in _first(self.problems)],
        }


class LeftOut:
    def __init__(self) -> None:
        self.groups: dict[str, Group] = {}

    @property
    def count(self) -> int:
        return sum(len(group.problems) for group in self.groups.values())

    def add(self, problem: Problem, *, cause: str = "", is_whole_row: bool = False) -> None:
        """Without a cause, problems are grouped by what their messages have in common."""
        cause = cause or _PARTICULARS.sub("…", problem.message).removesuffix(".")
        if cause not in self.groups and len(self.groups) >= MAX_CAUSES:
            cause = OTHER_CAUSES
        group = self.groups.setdefault(cause, Group(cause))
        group.problems.append(problem)
        group.has_whole_rows |= is_whole_row

    def add_cell(self, cell: BadCell, *, is_whole_row: bool = False) -> None:
        cause = "" if cell.cause == Cause.INVALID else cell.cause.value
        self.add(Problem(cell.message, cell.row, cell.column), cause=cause, is_whole_row=is_whole_row)

    def first_problems(self) -> list[Problem]:
        return _first(problem for group in self.groups.values() for problem in group.problems)


def _first(problems: Iterable[Problem]) -> list[Problem]:
    return nsmallest(MAX_PROBLEMS, problems, key=lambda problem: problem.row or 0)

"""The reader's validation errors and questions. Their messages are written for the user."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice

MAX_PROBLEMS = 200
PROBLEMS_IN_MESSAGE = 10


@dataclass(frozen=True)
class Problem:
    message: str
    row: int | None = None
    column: str | None = None

    def __str__(self) -> str:
        row = f"row {self.row}" if self.row else ""
        column = f"column {quoted(self.column)}" if self.column else ""
        place = ", ".join(filter(None, [row, column]))
        return f"{place[0].upper()}{place[1:]}: {self.message}" if place else self.message


class TableError(ValueError):
    """A file is invalid. `count` says how many problems it has, and `problems` holds the first 200."""

    def __init__(
        self,
        problems: str | Iterable[Problem],
        *,
        row: int | None = None,
        column: str | None = None,
        count: int = 0,
    ) -> None:
        if isinstance(problems, str):
            problems = [Problem(problems, row, column)]
        self.problems = list(islice(problems, MAX_PROBLEMS))
        self.count = max(count, len(self.problems))
        lines = [str(problem) for problem in self.problems[:PROBLEMS_IN_MESSAGE]]
        if self.count > len(lines):
            lines.append(f"… and {self.count - len(lines):,} more.")
        super().__init__("\n".join(lines))


class Ambiguous(TableError):
    """A file can be read in several ways, so the user has to answer a question.

    `option` names the field of `Options` that takes the answer. If that field is a dictionary, `subject` is
    the key. `Options.with_answer` applies one of the `choices`.
    """

    def __init__(self, question: str, *, option: str, choices: Sequence[str], subject: str | None = None):
        super().__init__(question)
        self.question, self.option, self.choices, self.subject = question, option, tuple(choices), subject
        self.column: str | None = None
        self.may_lack = False  # Whether it asks for a column that the file need not have.

    def at(self, row: int | None, column: str) -> "Ambiguous":
        """Names the cell or the column that the question is about."""
        super().__init__(self.question, row=row and int(row), column=column)
        self.question, self.column = str(self), column
        return self


class ProblemCollector:
    """Collects the problems of several columns, so that the user can correct them all at once."""

    def __init__(self) -> None:
        self._found: list[Problem] = []
        self._count = 0

    def add(self, message: str, row: int | None = None, column: str | None = None) -> None:
        self._count += 1
        if len(self._found) < MAX_PROBLEMS:
            self._found.append(Problem(message, row, column))

    @contextmanager
    def collect(self) -> Iterator[None]:
        """Keeps the problems of a TableError that the block raises. A question is raised at once."""
        try:
            yield
        except Ambiguous:
            raise
        except TableError as error:
            self._found += error.problems
            self._count += error.count

    def raise_if_any(self) -> None:
        if self._found:
            raise TableError(sorted(self._found, key=lambda problem: problem.row or 0), count=self._count)


def listed(items: Sequence[str], shown: int = 20) -> str:
    return ", ".join(items[:shown]) + (f" and {len(items) - shown:,} more" if len(items) > shown else "")


def quoted(text: str) -> str:
    """Quotes a user's text for a message. It is shortened, and loses any control characters."""
    shown = "".join(character if character.isprintable() else " " for character in text[:60])
    return f"“{shown}{'…' if len(text) > 60 else ''}”"

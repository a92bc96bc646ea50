"""The reader's options: what the user can say about a file that the file does not say itself."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from specimens.tables.errors import TableError, quoted

CHOICES = {
    "decimal": ("point", "comma"),
    "date_order": ("dmy", "mdy", "ymd"),
    "repeated_time": ("first", "second", "in-order"),
}
PERCENT_CHOICES = ("formatted", "plain")
NO_COLUMN = "leave-out"  # In place of a header: no column has this meaning.
BY_SUBJECT = ("columns", "units", "percent")  # These options are dictionaries.


@dataclass(frozen=True)
class Options:
    """Labs store the names and values of these fields in their imports and mappings, so do not rename any."""

    encoding: str | None = None
    code_page: str = "cp1252"
    sheet: str | None = None
    header_row: int | None = None
    decimal: str | None = None
    date_order: str | None = None
    time_zone: str | None = None
    default_time_zone: str = "UTC"  # The lab's, for a file of which neither its title nor the user says more.
    repeated_time: str | None = None
    columns: dict[str, str] = field(default_factory=dict)  # meaning: header
    units: dict[str, str] = field(default_factory=dict)  # header: unit
    percent: dict[str, str] = field(default_factory=dict)  # header: one of PERCENT_CHOICES

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if (value := getattr(self, name)) not in (None, *choices):
                raise TableError(f"{quoted(str(value))} is not one of {', '.join(choices)}.")

    def with_answer(self, option: str, choice: str, subject: str | None = None) -> Self:
        """Returns a copy that holds the answer to an `Ambiguous` question."""
        answer: Any = choice
        if option in BY_SUBJECT:
            answer = {**getattr(self, option), subject: choice}
        elif option == "header_row":
            if not choice.isdecimal() or len(choice) > 9:
                raise TableError(f"{quoted(choice)} is not a row number.")
            answer = int(choice)
        return replace(self, **{option: answer})

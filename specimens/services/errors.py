"""The errors with which a service refuses a batch, entry by entry."""

from typing import NamedTuple

from django.core.exceptions import ValidationError


class EntryProblem(NamedTuple):
    position: int
    field: str
    """The name of the entry's field at fault."""
    message: str
    is_conflict: bool = False


class BatchError(ValidationError):
    """Some entries are invalid, so nothing of the batch was stored."""

    def __init__(self, problems: list[EntryProblem]) -> None:
        super().__init__([problem.message for problem in problems[:100]])
        self.problems = problems


def field_errors(error: ValidationError) -> list[tuple[str, str]]:
    """Flatten a ValidationError into pairs of field name and message."""
    if isinstance(error, BatchError):
        return [(problem.field, problem.message) for problem in error.problems]
    by_field = error.message_dict if hasattr(error, "error_dict") else {"__all__": error.messages}
    return [(name, message) for name, messages in by_field.items() for message in messages]

"""Reading the columns that all exports have."""

import json
from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import datetime
from typing import Any

import numpy as np
from rest_framework.exceptions import ValidationError

from specimens.importing.source import Source
from specimens.services.as_entered import HEADING
from specimens.tables.column import Column


def take_as_entered(source: Source, validate: Callable[[Any], Any]) -> list[Any]:
    """Return each row's validated "As entered". An empty or missing cell counts as an empty object."""
    column = source.take(HEADING)

    def parse(text: str) -> Any:
        try:
            return validate(json.loads(text or "{}"))
        except (ValueError, RecursionError, ValidationError):
            return None

    texts = column.cells.tolist() if column else [""] * len(source.table)
    parsed = [parse(text) for text in texts]
    if column:
        is_damaged = np.array([one is None for one in parsed])
        refuse_where(column, is_damaged, "{} is not as labsys wrote it. Export the list again.")
    return parsed


def refuse_where(column: Column, is_wrong: np.ndarray, message: str) -> None:
    """Refuse the file outright, where other importers offer to leave the bad cells out."""
    replace(column, report=None).reject_where(is_wrong, message)


def is_same_time(stored: datetime | None, read: datetime | None) -> bool:
    """Compare to the second, which is all that a workbook's date holds."""
    return abs(stored.timestamp() - read.timestamp()) < 1 if stored and read else stored == read


def take_flags(source: Source, heading: str) -> list[bool]:
    return [text.lower() == "yes" for text in source.texts(heading)]


def leave_out_computed(source: Source, headings: Collection[str] | None = None) -> None:
    """Drop these columns, or else all that have no meaning yet, and name them in the preview."""
    table = source.table
    dropped = [one.header for one in table.columns if headings is None or one.header in headings]
    table.columns = [one for one in table.columns if one.header not in dropped]
    if dropped:
        table.notes.append(f"This is an export, so these columns are not read: {'; '.join(dropped)}.")

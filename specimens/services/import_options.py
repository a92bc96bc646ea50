"""The options of an import, beyond those of the table reader. Each is also a command-line option."""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any, NamedTuple, TypedDict

from django.core.exceptions import ValidationError

from specimens.models.imports import Contents
from specimens.services.file_questions import LABELS, LEAVE_OUT, Answer, options_with
from specimens.tables.errors import TableError, quoted
from specimens.tables.options import BY_SUBJECT, Options
from specimens.validators import as_validation_error


class Option(NamedTuple):
    label: str
    kinds: tuple[str, ...]
    recurs: bool = True
    """Whether it is likely to hold for the next file too, and so belongs in a saved mapping."""
    is_flag: bool = False
    """Whether its only answer is "yes", so that a command takes it without a value."""
    by_column: bool = False
    """Whether an answer may be for one column, which a command takes as `HEADER=CHOICE`."""


class Channel(TypedDict):
    """A column of numbers in a logger's file or a wide workbook, as the preview lists it."""

    header: str
    unit: str
    quantity: str
    examples: list[str]
    holds: str
    """`channel` for readings, an option and a room as in `humidity_of:Cellar`, or nothing."""
    specimen: str
    stated: dict[str, Any]
    """What is known of its specimen, if that is new."""


CLIMATE_OPTIONS = {"temperature_of": "temperature", "humidity_of": "humidity"}
OPTIONS = {
    "project": Option(
        "Project of rows that name none", ("specimens", "readings", "mixes", "history"), recurs=False
    ),
    "loaded_at": Option("Loading time of tests that have none", ("specimens", "readings"), recurs=False),
    "ended": Option(
        "Past creep tests, which have ended", ("specimens", "readings"), recurs=False, is_flag=True
    ),
    "specimen": Option("Specimen, if the file names none", ("readings",), recurs=False),
    "channel": Option("The specimen whose readings a column holds", ("readings",), by_column=True),
    "temperature_of": Option("The room whose temperature a column holds", ("readings",), by_column=True),
    "humidity_of": Option("The room whose humidity a column holds", ("readings",), by_column=True),
    "product": Option("Product of new specimens", ("readings",), recurs=False, by_column=True),
    "thickness_mm": Option("Thickness of new specimens", ("readings",), recurs=False, by_column=True),
    "stress_kpa": Option("Stress on new specimens", ("readings",), recurs=False, by_column=True),
    "values": Option("What the values are", ("readings",)),
    "loading_day": Option("A date without a time, on the day of loading", ("readings",)),
    "room": Option("Room, if the file names none", ("climate",)),
    "basis": Option("What amounts without a unit are", ("mixes", "history"), by_column=True),
    "role": Option("What a column is", ("mixes", "history"), by_column=True),
    "property": Option("Property of results that name none", ("history",), by_column=True),
    "test": Option("Test, if the file names none", ("results",)),
    "implausible": Option("Values outside the plausible range", ("results", "history"), recurs=False),
    "bad_cells": Option("Bad cells and invalid rows", tuple(Contents.values)),
    "remarks": Option("Remarks in cells, which become notes", ("specimens", "readings", "results")),
}
OF_READER = {field.name for field in fields(Options)}
MAX_ANSWERS = 1000


def reader_options(answers: Iterable[Answer]) -> Options:
    return options_with(answer for answer in answers if answer["option"] in OF_READER)


def merged(*lists: Iterable[Answer]) -> list[Answer]:
    """Merge and validate lists of answers.

    A later answer replaces an earlier one; an empty one removes it.
    """
    latest = {(answer["option"], answer["subject"]): answer for answers in lists for answer in answers}
    answers = [answer for answer in latest.values() if answer["choice"]]
    if len(answers) > MAX_ANSWERS:
        raise ValidationError(f"An import takes at most {MAX_ANSWERS:,} answers.")
    for answer in answers:
        _check(**answer)
    with as_validation_error(TableError):
        reader_options(answers)
    return answers


def recurring(answers: Iterable[Answer]) -> list[Answer]:
    once = {name for name, option in OPTIONS.items() if not option.recurs}
    return [answer for answer in answers if answer["option"] not in once]


def _check(option: str, subject: str | None, choice: str) -> None:
    if option not in {*OF_READER, *OPTIONS, LEAVE_OUT}:
        raise ValidationError(f"There is no option {quoted(option)}.")
    if option in (*BY_SUBJECT, LEAVE_OUT, "role", "channel", *CLIMATE_OPTIONS) and not subject:
        raise ValidationError(f"The option {quoted(option)} needs a subject.")
    if option in LABELS and choice not in LABELS[option]:
        raise ValidationError(f"{quoted(choice)} is not one of {', '.join(LABELS[option])}.")

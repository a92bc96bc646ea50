"""Questions about a file that the table reader cannot decide, and people's answers to them.

A worker stores `question_of(error)`, a page asks it with `web.forms.QuestionForm`, and the worker reads the
file again with `options_with(answers)`.
"""

from collections.abc import Iterable
from typing import NotRequired, TypedDict

from django.conf import settings

from specimens.breaking.registry import all_kinds
from specimens.models.properties import Property
from specimens.tables.errors import Ambiguous, quoted
from specimens.tables.headers import split_header
from specimens.tables.options import NO_COLUMN, Options

NEW_PROPERTY = "new"
LEAVE_OUT = "leave_out"  # The option whose subject is the header of a column that is not to be imported.
MEANING_WORDS = {"observed_at": "read at", "elapsed_days": "time under load", "x0": "X0"}
LABELS = {
    "decimal": {"point": "Decimal point: 1.5", "comma": "Decimal comma: 1,5"},
    "date_order": {"dmy": "Day, month, year", "mdy": "Month, day, year", "ymd": "Year, month, day"},
    "repeated_time": {
        "first": "Before the clocks went back",
        "second": "After the clocks went back",
        "in-order": "As the order of the rows says",
    },
    "percent": {"formatted": "With a per cent sign", "plain": "As a plain number"},
    "values": {
        f"{what}-{unit}": f"{words}, in {unit_words}"
        for unit, unit_words in {"mm": "mm", "um": "µm", "in": "inches"}.items()
        for what, words in {"deformation": "Deformations", "gauge": "What the gauge showed"}.items()
    }
    | {"strain-pct": "Strains, in %"},
    "ended": {"yes": "Yes: nothing falls due, and no date is needed"},
    "loading_day": {
        "60s": "60 s after loading, as X0",
        "0s": "At the moment of loading",
        "leave-out": "Leave such readings out",
    },
    "basis": {
        "parts": "Parts by mass",
        "kg_m3": "kg/m³",
        "pct_whole": "% of the whole",
        "pct_rest": "% of the rest",
        "condition": "No ingredient: a condition that the models learn from",
        "leave-out": "No ingredient: leave it out",
    },
    "role": {
        "ingredient": "an ingredient",
        "condition": "a condition",
        "age": "the age",
        "result": "a result",
        "nothing": "nothing",
    },
    "implausible": {"accept": "Accept them"},
    "bad_cells": {"leave-out": "Leave them out, and import the rest"},
    "remarks": {"leave-out": "Make no notes of them"},
}


class Question(TypedDict):
    text: str
    option: str
    subject: str | None
    choices: list[str]
    column: NotRequired[str | None]
    """The header of the column that it is about, which an import could do without."""


class Answer(TypedDict):
    option: str
    subject: str | None
    choice: str


def property_choices() -> dict[str, str]:
    return {one.key: str(one) for one in Property.objects.all()} | {
        NEW_PROPERTY: "A new one, as its header says"
    }


def question_of(error: Ambiguous) -> Question:
    text, subject = error.question, error.subject
    if error.option == "columns" and subject:
        for meaning in (subject, *MEANING_WORDS):
            text = text.replace(quoted(meaning), quoted(meaning_in_words(meaning)))
    column = error.column if error.option in ("units", "percent", "decimal") else None
    return Question(text=text, option=error.option, subject=subject, choices=[*error.choices], column=column)


def meaning_in_words(meaning: str) -> str:
    """Say what a column holds as the lab's forms do: `peak_force_kn` is the peak force."""
    for kind in all_kinds().values():
        if field := kind.fields.get(meaning):
            label = split_header(str(field.label))[0]
            return label[:1].lower() + label[1:] if label[1:2].islower() else label
    return MEANING_WORDS.get(meaning, meaning.replace("_", " "))


def choices_in_words(option: str) -> dict[str, str]:
    if option == "property":
        return property_choices()
    if option == "test":
        return {key: kind.label for key, kind in all_kinds().items()}
    return {NO_COLUMN: "None of them: leave it out"} if option == "columns" else LABELS.get(option, {})


def options_with(answers: Iterable[Answer]) -> Options:
    options = Options(code_page=settings.CODE_PAGE, default_time_zone=settings.TIME_ZONE)
    for answer in answers:
        options = options.with_answer(**answer)
    return options

"""Questions about a file that the table reader cannot decide, and people's answers to them.

A worker stores `question_of(error)`, a page asks it with `web.forms.QuestionForm`, and the worker reads the
file again with `options_with(answers)`.
"""

from collections.abc import Iterable
from typing import TypedDict

from django.conf import settings

from specimens.models.properties import Property
from specimens.tables.errors import Ambiguous
from specimens.tables.options import Options

NEW_PROPERTY = "new"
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
}


class Question(TypedDict):
    text: str
    option: str
    subject: str | None
    choices: list[str]


class Answer(TypedDict):
    option: str
    subject: str | None
    choice: str


def property_choices() -> dict[str, str]:
    return {one.key: str(one) for one in Property.objects.all()} | {
        NEW_PROPERTY: "A new one, as its header says"
    }


def question_of(error: Ambiguous) -> Question:
    return Question(text=error.question, option=error.option, subject=error.subject, choices=[*error.choices])


def options_with(answers: Iterable[Answer]) -> Options:
    options = Options(code_page=settings.CODE_PAGE, default_time_zone=settings.TIME_ZONE)
    for answer in answers:
        options = options.with_answer(**answer)
    return options

"""The parts of a report's section. They hold formatted text, which an approved report freezes."""

from dataclasses import dataclass, field

from django.core.exceptions import ValidationError

from specimens.charts import Spec


class NotReady(ValidationError):
    """Raised by a section whose stored result is behind the data, so that no report freezes it."""


@dataclass(frozen=True)
class ReportTable:
    caption: str
    header: list[str]
    rows: list[list[str]]


@dataclass(frozen=True)
class PrintedVerdict:
    outcome: str
    """Such as "Passes", or a declaration."""
    rule: str


@dataclass(frozen=True)
class Headline:
    """A measured value that a report leads with."""

    label: str
    value: str
    """With its unit."""
    note: str = ""


@dataclass
class Section:
    title: str
    facts: list[tuple[str, str]] = field(default_factory=list)
    """Method, dates and conditions, as labels with their values."""
    tables: list[ReportTable] = field(default_factory=list)
    charts: list[Spec] = field(default_factory=list)
    deviations: list[str] = field(default_factory=list)
    """From the method. The report lists those of all sections together."""
    verdict: PrintedVerdict | None = None
    instrument_ids: list[int] = field(default_factory=list)
    opinion: str = ""
    """A caveat, which marks the section as a model's advice. It is printed above the section."""
    model_id: int | None = None
    notes: list[str] = field(default_factory=list)
    """Sentences that help to read the results, printed below them."""
    headlines: list[Headline] = field(default_factory=list)

"""What a kind of test says of a set in a report: plain, worded data, which an approved report freezes."""

from collections.abc import Callable
from dataclasses import dataclass, field

from django.core.exceptions import ValidationError
from django.utils.module_loading import autodiscover_modules

from specimens.charts import Spec
from specimens.models.specimens import SpecimenSet


class NotReady(ValidationError):
    """Raised by a section whose stored result is behind the data, so that no report freezes it."""


@dataclass(frozen=True)
class Table:
    caption: str
    header: list[str]
    rows: list[list[str]]


@dataclass(frozen=True)
class Verdict:
    outcome: str
    """Such as "Passes", or a declaration."""
    rule: str


@dataclass
class Section:
    title: str
    facts: list[tuple[str, str]] = field(default_factory=list)
    """Method, dates and conditions, as labels with their values."""
    tables: list[Table] = field(default_factory=list)
    charts: list[Spec] = field(default_factory=list)
    deviations: list[str] = field(default_factory=list)
    """From the method. The report lists those of all sections together."""
    verdict: Verdict | None = None
    instrument_ids: list[int] = field(default_factory=list)
    opinion: str = ""
    """Set on a model's advice, to what the reader must know of it. An opinion has no verdict."""
    model_id: int | None = None
    notes: list[str] = field(default_factory=list)
    """Sentences that help to read the results, printed below them."""


Source = Callable[[SpecimenSet], Section | list[Section] | None]

_SOURCES: list[tuple[int, bool, Source]] = []


def section(order: int, *, opinion: bool = False) -> Callable[[Source], Source]:
    """Register from a module of an app's `pages`. None means that the set has no such part.

    The same data must give the same section, whatever the day: a difference is shown as a change of data.
    """

    def register(source: Source) -> Source:
        _SOURCES.append((order, opinion, source))
        _SOURCES.sort(key=lambda entry: entry[0])
        return source

    return register


def sections_of(specimen_set: SpecimenSet, with_opinion: bool = True) -> list[Section]:
    autodiscover_modules("views")  # A worker has loaded no URLs.
    found = [source(specimen_set) for _, opinion, source in _SOURCES if with_opinion or not opinion]
    return [one for some in filter(None, found) for one in (some if isinstance(some, list) else [some])]

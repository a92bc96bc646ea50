"""The definition of a kind of test. docs/extending.md shows how to add one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from django import forms

from specimens.charts import Spec
from specimens.models.instruments import Instrument
from specimens.models.results import Result, age_between
from specimens.models.specimens import Specimen

if TYPE_CHECKING:
    from specimens.tables.table import Table

Fields = Mapping[str, forms.Field]
Values = dict[str, Any]


@dataclass(frozen=True)
class Yield:
    """A property that a test gives: how it is rounded, and the plausible range that a new lab starts with."""

    key: str
    name: str
    unit: str
    step: float | None
    lowest: float | None = None
    highest: float | None = None


@dataclass(frozen=True)
class Observed:
    """The inputs of a calculation."""

    specimen: Specimen
    inputs: Values
    limits: Values
    setup: Values
    digest: Values | None
    """What `BreakingKind.read` made of the file; None if the result was typed."""
    age_days: float | None
    planned_days: float | None
    nearest_age_days: float | None = None
    """The age to hold against the plan. It is `age_days`, unless a time of day is not known."""


def observed_in(result: Result, planned_days: float | None = None) -> Observed:
    stored = result.inputs, result.limits, result.setup, result.digest, result.age_days
    age = planned_days and age_between(result.specimen.set.cast_at, result.tested_at)
    nearest_days = age.nearest(planned_days) if planned_days and age else result.age_days
    return Observed(result.specimen, *stored, planned_days, nearest_days)


@dataclass
class Calculation:
    values: dict[str, float] = field(default_factory=dict)
    """The unrounded values, by the key of their property."""
    flags: list[str] = field(default_factory=list)
    facts: dict[str, str] = field(default_factory=dict)
    """Steps of the calculation that a reader needs in order to check it."""
    lower_bound: bool = False
    excluded: str = ""
    """Why the method does not count this result. It stays listed."""
    problem: str = ""
    """Why a file gave no result."""


@dataclass(frozen=True, kw_only=True)
class BreakingKind:
    key: str
    label: str
    inputs: Fields
    yields: tuple[Yield, ...]
    calculate: Callable[[Observed], Calculation]
    """Computes the values. It raises ValueError, with a message for the technician, if there are none."""

    conditions: Fields = field(default_factory=dict)
    """Further inputs, typed once for all the results on a form."""
    repeat: str = ""
    """What one of several results on a specimen is called, such as "pull". Empty if there is only one."""
    pooled: bool = False
    """Whether results with no planned age count together however far apart, as the pulls on a field do."""
    needs_size: bool = False
    """Whether the entry page reminds people to measure the specimens."""
    instrument: Instrument.Kind | None = None
    setup: Callable[[Instrument], Values] | None = None
    """The instrument's constants, of which a result keeps a copy."""
    setup_fields: Fields = field(default_factory=dict)

    limits: Fields = field(default_factory=dict)
    """What a manager may edit in a method; `initial` is the default. `fields.set_limits` gives the usual."""
    methods: Mapping[str, Values] = field(default_factory=dict)
    """The methods that a new lab starts with, and where each departs from the defaults."""

    read: "Callable[[Table, Observed], Values] | None" = None
    """Reduces an uploaded file to a small digest. It runs in a worker."""
    file_label: str = ""
    file_replaces: tuple[str, ...] = ()
    """The inputs that are typed if there is no file."""
    adjustments: Fields = field(default_factory=dict)
    """Further inputs that steer `read`, set by hand once the file has been seen.

    Their form starts from the digest's `adjustments`.
    """
    check_adjustments: Callable[[Values], object] | None = None
    """Given the inputs, raises ValueError for adjustments that could fit no file."""
    adjusting_label: str = "Adjust"
    adjusting_template: str = "specimens/form.html"
    charts: Callable[[Observed], dict[str, Spec]] | None = None
    """Returns the charts of a result, by title."""

    @property
    def fields(self) -> Fields:
        return {**self.inputs, **self.conditions, **self.adjustments}

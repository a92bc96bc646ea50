"""Results formatted as text, for both pages and reports."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from django.db.models import QuerySet

from specimens.breaking.fields import labelled
from specimens.breaking.kind import BreakingKind, Calculation
from specimens.breaking.past import as_reported
from specimens.breaking.registry import kinds_among
from specimens.formatting import NO_VALUE, elapsed
from specimens.models.properties import Property
from specimens.models.results import Result
from specimens.standards.reporting import reported


@dataclass
class ResultLine:
    result: Result
    kind: BreakingKind
    properties: dict[str, Property]

    def __post_init__(self) -> None:
        self.kind = as_reported(self.kind, self.result.reported_property)

    @cached_property
    def outcome(self) -> Calculation:
        return Calculation(**self.result.outcome | {"facts": dict(self.result.outcome["facts"])})

    @property
    def name(self) -> str:
        specimen = self.result.specimen
        return f"{specimen}, {self.kind.repeat} {self.result.number}" if self.kind.repeat else specimen.code

    @property
    def marked_name(self) -> str:
        return self.name + " (past result)" * self.result.is_past + " (void)" * self.is_struck_out

    @property
    def method(self) -> str:
        """With its edition, as in EN 12390-3:2019."""
        return ":".join(filter(None, [self.result.method_name, self.result.limits.get("edition")]))

    @property
    def age(self) -> str:
        return NO_VALUE if self.result.age_days is None else elapsed(self.result.age_days)

    @property
    def counts(self) -> bool:
        return self.result.is_live and bool(self.outcome.values) and not self.outcome.excluded

    @property
    def is_struck_out(self) -> bool:
        return not self.result.is_live or bool(self.outcome.excluded)

    @cached_property
    def values(self) -> dict[str, str]:
        """The rounded values by the property's name and unit, with the main one first."""
        found = self.outcome.values
        given = [self.properties[one.key] for one in self.kind.yields if one.key in found]
        return {
            str(one): reported(found[one.key], self.result.rounding_step(one), self.outcome.lower_bound)
            for one in given
        }

    @property
    def main_value(self) -> str:
        if not self.values:
            return NO_VALUE
        return f"{next(iter(self.values.values()))} {self.kind.yields[0].unit}"

    @cached_property
    def details(self) -> dict[str, str]:
        """The inputs and the intermediate steps of the calculation."""
        details = labelled(self.kind.inputs, self.result.inputs) | self.outcome.facts
        return {label: text for label, text in details.items() if label not in self.values}

    @property
    def conditions(self) -> dict[str, str]:
        return labelled(self.kind.conditions, self.result.inputs)

    @property
    def constants(self) -> dict[str, str]:
        """The method's limits and the instrument's set-up that it was computed with."""
        limits = labelled(self.kind.limits, self.result.limits)
        return limits | labelled(self.kind.setup_fields, self.result.setup)

    @property
    def instrument_fault(self) -> str:
        if (instrument := self.result.instrument) and self.result.tested_at:
            return instrument.calibration_fault(self.result.tested_at)
        needs_one = self.kind.instrument and not self.result.specimen.set.simulated
        return "No instrument is named." if needs_one else ""

    @property
    def remarks(self) -> list[str]:
        """The reason why the result does not count, or else its flags."""
        if not self.result.is_live:
            return [f"{self.result.get_state_display()}: {self.result.retired_for}"]
        if self.outcome.excluded:
            return [f"Void: {self.outcome.excluded}"]
        return [f"No result: {self.outcome.problem}"] if self.outcome.problem else self.outcome.flags

    @cached_property
    def badge(self) -> tuple[str, str]:
        result = self.result
        states = [
            (not result.is_live, "info", result.get_state_display()),
            (result.unread, "wait", "Being read"),
            (result.question, "warn", "Needs an answer"),
            (self.outcome.problem, "bad", "No result"),
            (self.outcome.excluded, "info", "Void"),
            (self.outcome.flags or self.instrument_fault, "warn", "Flagged"),
            (result.is_past, "info", "Past result"),
        ]
        return next(((tone, text) for holds, tone, text in states if holds), ("good", "Valid"))


def for_listing(results: QuerySet[Result]) -> QuerySet[Result]:
    return (
        results.select_related("specimen__set").prefetch_related("instrument__calibrations").defer("digest")
    )


def result_lines(results: Iterable[Result]) -> list[ResultLine]:
    if not (results := list(results)):
        return []
    properties = {one.key: one for one in Property.objects.all()}
    kinds = kinds_among(properties.values())
    return [ResultLine(result, kinds[result.kind], properties) for result in results]

"""The rows of today's tests: checking them as they are typed, and storing those that are sound."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from specimens.breaking.doubts import KIND, STRENGTH, Doubts
from specimens.breaking.listing import ResultLine
from specimens.form_fields import LocalTimeField
from specimens.forms.results import ConditionsForm
from specimens.models.people import User
from specimens.models.specimens import SIZE, Specimen
from specimens.services import casting, records, results
from specimens.services.errors import field_errors
from specimens.web.forms import ConfirmingForm

MEASURES = ["mass_g", *SIZE]
TYPED = [*MEASURES, *KIND.inputs]


class PressForm(ConditionsForm):
    """What all rows share."""

    observed_at = LocalTimeField(
        label="All tested at",
        required=False,
        help_text="Empty gives each specimen the time at which you type its force. 00:00 means a date alone.",
    )

    def __init__(self, data: Any) -> None:
        super().__init__(data, kind=KIND)
        del self.fields["tested_at"]
        self.fields["instrument"].label = "Testing machine"

    def settings(self) -> list[forms.BoundField]:
        return [self[name] for name in ("instrument", "method", *KIND.conditions) if name in self.fields]


class CrushingForm(ConfirmingForm):
    """One specimen. Without a force, it is only weighed or measured."""

    observed_at = LocalTimeField(required=False)

    def __init__(self, data: Any, specimen: Specimen) -> None:
        super().__init__(data, prefix=str(specimen.pk))
        self.fields |= forms.fields_for_model(Specimen, MEASURES) | deepcopy(dict(KIND.inputs))
        self.specimen = deepcopy(specimen)
        """Once validated, it has the mass and size that were typed."""
        self.measured: dict[str, float] = {}
        self.line: ResultLine | None = None

    def clean(self) -> None:
        data, specimen = self.cleaned_data, self.specimen
        if self.errors:
            return
        if data["failure"] and not data["peak_force_kn"]:
            raise ValidationError("Type the peak force.")
        self.measured = {
            name: data[name]
            for name in MEASURES
            if data[name]
            and (data[name] != getattr(specimen, name) or (name in SIZE and specimen.size_is_nominal))
        }
        casting.set_measured(specimen, self.measured)
        specimen.clean()

    def entry(self, press: PressForm) -> results.ResultEntry:
        data, shared = self.cleaned_data, press.entered()
        shared["inputs"] |= {name: data[name] for name in KIND.inputs}
        tested_at = data["observed_at"] or timezone.now().replace(microsecond=0)
        # This form asks about an implausible value itself, along with its other doubts.
        return results.ResultEntry(self.specimen, KIND.key, tested_at, confirmed=True, **shared)

    @property
    def faults(self) -> list[tuple[str, str]]:
        """Each error, after the name of the box that it is about."""
        return [
            (name, f"{self.fields[name].label}: {error}") if name in TYPED else ("peak_force_kn", str(error))
            for name, errors in self.errors.items()
            for error in errors
        ]

    @property
    def remarks(self) -> list[str]:
        """What the result will be flagged with, other than what is being asked about."""
        flags = [*self.line.remarks, self.line.instrument_fault] if self.line else []
        return [flag for flag in flags if flag and flag not in self.question]


def validate_rows(
    user: User, press: PressForm, rows: Sequence[CrushingForm]
) -> dict[CrushingForm, results.ResultEntry | None]:
    """Return the rows that have no error and no open question, each with its entry if it has a force."""
    valid = [row for row in rows if row.is_valid()]
    entries = {row: row.entry(press) for row in valid if row.cleaned_data["peak_force_kn"]}
    outcomes = dict(zip(entries, results.preview(user=user, entries=list(entries.values())), strict=True))
    calculated = {row: one for row, one in outcomes.items() if not isinstance(one, ValidationError)}
    doubts = Doubts([row.specimen for row in valid], list(calculated.values()))
    for row in valid:
        found = dict(doubts.of_measuring(row.specimen, row.measured))
        if isinstance(outcome := outcomes.get(row), ValidationError):
            row.add_error(None, [message for _, message in field_errors(outcome)])
            if stored := doubts.results.get(row.specimen.pk):
                value = ResultLine(stored, KIND, {STRENGTH: doubts.strength}).main_value
                row.add_error(None, f"{stored.entered_by} entered {value}. To keep that, empty this row.")
            continue
        if outcome:
            row.line = ResultLine(outcome, KIND, {STRENGTH: doubts.strength})
            # One that is stored is this very row, sent a second time.
            found |= {} if outcome.pk else dict(doubts.of_result(outcome))
        row.accepts(*found.values(), about=repr([*found, *map(row.cleaned_data.get, TYPED)]))
    return {row: entries.get(row) for row in valid if not (row.errors or row.question)}


@transaction.atomic
def store_valid(user: User, press: PressForm, rows: Sequence[CrushingForm]) -> list[CrushingForm]:
    """Store the rows that pass `validate_rows`, and return them."""
    # Locked first, so that the second of two taps, or of two people, sees what the first has stored.
    locked = records.lock_specimens(Q(pk__in=[row.specimen.pk for row in rows]))
    for row in rows:
        row.specimen = deepcopy(locked[row.specimen.pk])
    good = validate_rows(user, press, rows)
    for row in good:
        if row.measured:
            specimen, reason = locked[row.specimen.pk], "Measured at the press"
            casting.measure(
                user=user, specimen=specimen, measured=row.measured, confirmed=True, reason=reason
            )
    results.record(user=user, entries=[entry for entry in good.values() if entry], skip_stored=True)
    return list(good)

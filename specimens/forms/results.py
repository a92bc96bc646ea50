"""Entering and correcting results. The fields come from the kind of test."""

import dataclasses
from copy import deepcopy
from typing import Any

from django import forms
from django.db.models import Q
from django.utils import timezone

from specimens.breaking.kind import BreakingKind, Fields, observed_in
from specimens.charts import Spec
from specimens.form_fields import LocalTimeField
from specimens.models.instruments import Instrument
from specimens.models.properties import BreakingMethod
from specimens.models.results import NOTE_LENGTH, Result
from specimens.models.specimens import Specimen
from specimens.services.results import ResultEntry
from specimens.web.reasons import ReasonField


class KindForm(forms.Form):
    def __init__(self, *args: Any, kind: BreakingKind, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.kind = kind

    def add_fields(self, fields: Fields) -> None:
        self.fields.update(deepcopy(fields))

    def add_conditions(self) -> None:
        """Add the fields that all results on one form share."""
        self.fields["tested_at"] = LocalTimeField(label="Tested at", initial=timezone.now)
        if methods := BreakingMethod.objects.filter(kind=self.kind.key):
            self.fields["method"] = forms.ModelChoiceField(methods, label="Method", empty_label=None)
        instruments = Instrument.objects.filter(Q(in_service=True) | Q(pk=self.initial.get("instrument")))
        if self.kind.instrument:
            instruments = instruments.filter(kind=self.kind.instrument)
        found = list(instruments[:2]) if self.kind.instrument else []
        self.fields["instrument"] = forms.ModelChoiceField(
            instruments,
            label="Instrument",
            empty_label="–",
            required=bool(found),
            initial=found[0] if len(found) == 1 else None,
            help_text="" if found or not self.kind.instrument else "Add yours under Instruments.",
        )
        self.add_fields(self.kind.conditions)

    def add_observations(self) -> None:
        self.add_fields(self.kind.inputs)
        if self.kind.read:
            self.fields["file"] = forms.FileField(
                label=f"Or the {self.kind.file_label.lower()}", required=False
            )
        self.fields["note"] = forms.CharField(label="Note", max_length=NOTE_LENGTH, required=False)
        self.fields["confirmed"] = forms.BooleanField(
            label="The value is right", required=False, widget=forms.HiddenInput
        )

    def entered(self) -> dict[str, Any]:
        """Return the cleaned data as keyword arguments for a result's entry."""
        data = self.cleaned_data
        inputs = {name: data[name] for name in self.kind.fields if name in data}
        return {
            field.name: data[field.name] for field in dataclasses.fields(ResultEntry) if field.name in data
        } | {"inputs": inputs}

    def offer_to_confirm(self) -> None:
        """Show the confirmation box, which stays hidden until a value has been questioned."""
        self.fields["confirmed"].widget = forms.CheckboxInput()

    def add_fault(self, name: str, message: str) -> None:
        if name == "confirmed":
            self.offer_to_confirm()
        self.add_error(name if name in self.fields else None, message)


class ConditionsForm(KindForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.add_conditions()


class RowForm(KindForm):
    """One result among several. A row that is left empty is skipped."""

    def __init__(self, *args: Any, specimen: Specimen, **kwargs: Any) -> None:
        super().__init__(*args, empty_permitted=True, use_required_attribute=False, **kwargs)
        self.specimen = specimen
        self.add_observations()

    def entry(self, conditions: ConditionsForm) -> ResultEntry:
        shared, own = conditions.entered(), self.entered()
        return ResultEntry(
            self.specimen, self.kind.key, **shared | own | {"inputs": shared["inputs"] | own["inputs"]}
        )


class AmendmentForm(KindForm):
    """Voids a result, or with further fields corrects it."""

    def __init__(self, *args: Any, result: Result, **kwargs: Any) -> None:
        super().__init__(*args, initial=self.initial_of(result), **kwargs)
        self.result = result
        self.add_changes()
        self.fields["reason"] = ReasonField()

    def initial_of(self, result: Result) -> dict[str, Any]:
        return {}

    def add_changes(self) -> None:
        pass


class CorrectionForm(AmendmentForm):
    def initial_of(self, result: Result) -> dict[str, Any]:
        chosen = {"method": result.method_id, "instrument": result.instrument_id}
        return result.inputs | chosen | {"tested_at": result.tested_at, "note": result.note}

    def add_changes(self) -> None:
        if self.result.is_past:
            self.fields["tested_at"] = LocalTimeField(label="Tested at", required=False)
            self.add_fields(self.kind.conditions)
        else:
            self.add_conditions()
        self.add_observations()
        if self.result.file:
            self.fields["file"].help_text = f"Leave it empty to keep {self.result.file}."
        if self.kind.methods or "method" in self.fields:
            self.fields["renew"] = forms.BooleanField(
                label="Use today's method and set-up",
                help_text="Otherwise it keeps the limits and constants that it was computed with.",
                required=False,
            )


class AdjustmentForm(AmendmentForm):
    def initial_of(self, result: Result) -> dict[str, Any]:
        return (result.digest or {}).get("adjustments", {})

    def add_changes(self) -> None:
        self.add_fields(self.kind.adjustments)

    @property
    def chart(self) -> Spec | None:
        """The result's first chart, on which the adjustments are made."""
        drawn = self.kind.charts(observed_in(self.result)) if self.kind.charts else {}
        return next(iter(drawn.values()), None)

from typing import Any

from django import forms
from django.utils import timezone

from specimens.forms.readings import QuestioningForm
from specimens.forms.registration import GAUGES, SetsForm
from specimens.models.creep import LoadLevel
from specimens.models.events import CreepEvent
from specimens.models.people import User
from specimens.models.readings import GaugeSegment
from specimens.services import events, sets
from specimens.web.inputs import GaugeField, MomentField, NumberField
from specimens.web.reasons import ReasonField, ReasonForm
from specimens.wording import millimetres

Kind = CreepEvent.Kind
OWN_FIELDS = CreepEvent.DETAILS | {
    Kind.LOAD_CHANGE: ("load", "unit", "last_gauge_mm"),
    Kind.UNLOADING: ("last_gauge_mm",),
    Kind.END: ("last_gauge_mm",),
}


class EventForm(QuestioningForm):
    """Keeps the fields of its kind of event."""

    gauge_before_mm = GaugeField(label="Gauge showed before (mm)")
    instrument = forms.ModelChoiceField(GAUGES.filter(in_service=True), required=False, label="New gauge")
    direction = forms.TypedChoiceField(choices=GaugeSegment.Direction.choices, coerce=int)
    gauge_after_mm = GaugeField(label="Gauge shows now (mm)")
    load = NumberField(label="New load", help_text="All of it, the plate included.")
    unit = SetsForm.base_fields["unit"]
    last_gauge_mm = GaugeField(
        label="Gauge just before (mm)", required=False, help_text="If you read it: it is logged as a reading."
    )
    happened_at = MomentField(label="When", required=False, help_text="Empty means now.")
    why = ReasonField()

    def __init__(self, *args: Any, kind: Kind, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.kind, gauge = kind, self.test.gauge
        self.initial = {"direction": gauge.direction} if kind == Kind.SWAP else {"gauge_after_mm": 0}
        self.fields["unit"].label = "Unit"
        last = f"It last showed {millimetres(gauge.last_shown_mm)}."
        self.fields["gauge_before_mm"].help_text = f"{last} If it cannot be read, give that."
        kept = (*OWN_FIELDS.get(kind, ()), "happened_at", "why", "questioned")
        self.fields = {name: self.fields[name] for name in kept}

    def save(self, user: User) -> CreepEvent | None:
        """None if a value is questioned."""
        given = self.cleaned_data
        event = CreepEvent(
            test=self.test,
            kind=self.kind,
            happened_at=given["happened_at"] or timezone.now().replace(microsecond=0),
            **{name: given[name] for name in ("why", *CreepEvent.ALL_DETAILS) if name in given},
        )
        gauge_mm = given.get("gauge_before_mm", given.get("last_gauge_mm"))
        if not (gauge_mm is None or events.twin_of(event) or self.accepts(event.happened_at, gauge_mm)):
            return None
        if "load" in given:
            load = LoadLevel(project=self.test.specimen.project, **{given["unit"]: given["load"]})
            event.load_level = sets.known_load(user=user, load=load)
        return events.record(user=user, event=event, last_gauge_mm=given.get("last_gauge_mm"))


class FirstGaugeForm(ReasonForm):
    loaded_at = MomentField(required=False)
    instrument = forms.ModelChoiceField(GAUGES, required=False, label="Gauge")
    direction = forms.TypedChoiceField(choices=GaugeSegment.Direction.choices, coerce=int)
    zero_mm = GaugeField(label="Gauge unloaded (mm)")
    version = forms.IntegerField(widget=forms.HiddenInput)
    field_order = ["loaded_at", "instrument", "direction", "zero_mm", "reason"]

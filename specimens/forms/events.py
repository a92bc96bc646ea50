from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils import timezone

from specimens.form_fields import GaugeField, LocalTimeField, NumberField
from specimens.formatting import millimetres
from specimens.forms.registration import GAUGES, SetsForm
from specimens.models.base import Record
from specimens.models.creep import CreepTest, LoadLevel
from specimens.models.events import CreepEvent
from specimens.models.people import User
from specimens.models.readings import GaugeSegment
from specimens.services import curves, events, readings, sets
from specimens.web.conflicts import EditForm
from specimens.web.forms import ConfirmingForm
from specimens.web.reasons import ReasonField, ReasonForm

EventKind = CreepEvent.Kind
OWN_FIELDS = CreepEvent.DETAILS | {
    EventKind.LOAD_CHANGE: ("load", "unit", "last_gauge_mm"),
    EventKind.UNLOADING: ("last_gauge_mm",),
    EventKind.END: ("last_gauge_mm",),
}


class EventForm(ConfirmingForm):
    """The form for any event. It keeps only the fields that its kind of event needs."""

    gauge_before_mm = GaugeField(label="Gauge showed before (mm)")
    instrument = forms.ModelChoiceField(GAUGES.filter(in_service=True), required=False, label="New gauge")
    direction = forms.TypedChoiceField(choices=GaugeSegment.Direction.choices, coerce=int)
    gauge_after_mm = GaugeField(label="Gauge shows now (mm)")
    load = NumberField(label="New load", help_text="All of it, the plate included.")
    unit = SetsForm.base_fields["unit"]
    last_gauge_mm = GaugeField(
        label="Gauge just before (mm)", required=False, help_text="If you read it: it is logged as a reading."
    )
    happened_at = LocalTimeField(label="When", required=False, help_text="Empty means now.")
    why = ReasonField()

    def __init__(self, *args: Any, test: CreepTest, kind: EventKind, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.test, self.kind, gauge = test, kind, test.gauge
        self.initial = {"direction": gauge.direction} if kind == EventKind.SWAP else {"gauge_after_mm": 0}
        self.fields["unit"].label = "Unit"
        last = f"It last showed {millimetres(gauge.last_shown_mm)}."
        self.fields["gauge_before_mm"].help_text = f"{last} If it cannot be read, give that."
        if test.is_strain:
            self.fields["last_gauge_mm"].label = "Strain just before (%)"
        kept = (*OWN_FIELDS.get(kind, ()), "happened_at", "why", "questioned")
        self.fields = {name: self.fields[name] for name in kept}

    def save(self, user: User) -> CreepEvent:
        data = self.cleaned_data
        event = CreepEvent(
            test=self.test,
            kind=self.kind,
            happened_at=data["happened_at"] or timezone.now().replace(microsecond=0),
            **{name: data[name] for name in ("why", *CreepEvent.ALL_DETAILS) if name in data},
        )
        if "load" in data:
            load = LoadLevel(project=self.test.specimen.project, **{data["unit"]: data["load"]})
            event.load_level = sets.known_load(user=user, load=load)
        event = events.record(user=user, event=event, last_gauge_mm=data.get("last_gauge_mm"))
        in_use = sets.gauge_warning(user=user, test=event.test, instrument=event.instrument)
        self.confirm(self._value_doubt(event), in_use)
        return event

    def _value_doubt(self, event: CreepEvent) -> str:
        """Check the gauge value once the event is stored, since a late re-zero moves later readings."""
        gauge_mm = self.cleaned_data.get("gauge_before_mm", self.cleaned_data.get("last_gauge_mm"))
        if gauge_mm is None:
            return ""
        if event.test.is_strain:
            return curves.warning_for(event.test, event.happened_at, gauge_mm, "%")
        segment = readings.segment_at(list(event.test.segments.all()), event.happened_at)
        return curves.warning_for(event.test, event.happened_at, segment.deformation_of(gauge_mm))


class SharedEventForm(forms.Form):
    """The form for one event of several tests."""

    tests = forms.ModelMultipleChoiceField(CreepTest.objects.none(), widget=forms.CheckboxSelectMultiple)
    load = EventForm.base_fields["load"]
    unit = EventForm.base_fields["unit"]
    happened_at = EventForm.base_fields["happened_at"]
    why = ReasonField()

    def __init__(self, *args: Any, tests: QuerySet[CreepTest], kind: EventKind, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.kind, self.initial = kind, {"tests": list(tests)}
        chooser: Any = self.fields["tests"]
        chooser.queryset, chooser.label_from_instance = tests, lambda test: test.specimen.code
        chooser.error_messages["invalid_choice"] = "One of the tests has changed meanwhile. Check the list."
        self.fields["unit"].label = "Unit"
        if kind != EventKind.LOAD_CHANGE:
            del self.fields["load"], self.fields["unit"]

    def save(self, user: User) -> list[CreepEvent]:
        data = self.cleaned_data
        tests, when = list(data["tests"]), data["happened_at"] or timezone.now().replace(microsecond=0)
        event = CreepEvent(kind=self.kind, happened_at=when, why=data["why"])
        if "load" in data:
            load = LoadLevel(project=tests[0].specimen.project, **{data["unit"]: data["load"]})
            event.load_level = sets.known_load(user=user, load=load)
        return events.record_for_all(user=user, event=event, tests=tests)


class FirstGaugeForm(EditForm, ConfirmingForm, ReasonForm):
    loaded_at = LocalTimeField(required=False)
    instrument = forms.ModelChoiceField(GAUGES, required=False, label="Gauge")
    direction = forms.TypedChoiceField(choices=GaugeSegment.Direction.choices, coerce=int)
    zero_mm = GaugeField(label="Gauge unloaded (mm)")
    field_order = ["loaded_at", "instrument", "direction", "zero_mm", "reason"]

    def __init__(self, data: Any, gauge: GaugeSegment) -> None:
        super().__init__(data, initial=forms.model_to_dict(gauge) | {"loaded_at": gauge.test.loaded_at})
        self.gauge = gauge
        if gauge.test.is_undated:
            for name in ("instrument", "direction", "zero_mm"):
                del self.fields[name]

    def edited_records(self) -> list[Record]:
        return [self.gauge, self.gauge.test]

    def save(self, user: User) -> None:
        gauge, data = self.gauge, self.cleaned_data
        changed = {"instrument", "direction", "zero_mm"}.intersection(self.changed_data)
        is_moved = data["loaded_at"] and "loaded_at" in self.changed_data
        if not (changed or is_moved):
            raise ValidationError("These are the values that are stored already.")
        for name in changed:
            setattr(gauge, name, data[name])
        events.correct_first_gauge(user=user, gauge=gauge, reason=data["reason"])
        if is_moved:
            sets.correct_loading(
                user=user, test=gauge.test, loaded_at=data["loaded_at"], reason=data["reason"]
            )
        if "instrument" in changed and gauge.test.next_due_at and gauge == gauge.test.gauge:
            self.confirm(sets.gauge_warning(user=user, test=gauge.test, instrument=gauge.instrument))

"""Assigning the columns of a logger's file or a wide workbook, all in one step."""

import re
from collections.abc import Iterator
from typing import Any

from django import forms

from specimens.access import visible
from specimens.collation import fold
from specimens.form_fields import LocalTimeField, NumberField
from specimens.models.climate import Room
from specimens.models.creep import CreepTest
from specimens.models.imports import Import
from specimens.models.people import User
from specimens.models.projects import Project
from specimens.models.specimens import Specimen
from specimens.models.text_keys import matching
from specimens.services.file_questions import LABELS, LEAVE_OUT, Answer
from specimens.services.import_options import CLIMATE_OPTIONS, Channel
from specimens.tables.errors import listed, quoted

SIZES = {"thickness_mm": "Thickness (mm)", "stress_kpa": "Stress (kPa)"}
MAX_SUGGESTED = 1000
HUMIDITY = re.compile(r"\br\.?[hf]\b|humid|feucht", re.IGNORECASE)


class ChannelForm(forms.Form):
    """A row for each column. A code that the lab does not have makes a specimen, from the fields below."""

    prefix = "channels"
    OF_NEW_SPECIMENS = ("project", "product", *SIZES, "loaded_at", "ended")

    values = forms.ChoiceField(
        label="The specimens' values are", required=False, choices={"": "As the file says"} | LABELS["values"]
    )
    project = forms.CharField(required=False, max_length=100, widget=forms.TextInput({"list": "projects"}))
    product = forms.CharField(required=False, max_length=100)
    thickness_mm = NumberField(label=SIZES["thickness_mm"], required=False, min_value=0)
    stress_kpa = NumberField(label=SIZES["stress_kpa"], required=False, min_value=0)
    loaded_at = LocalTimeField(required=False)
    ended = forms.ChoiceField(
        label="The tests", required=False, choices={"": "Are running", "yes": "Have ended: nothing falls due"}
    )

    def __init__(self, *args: Any, record: Import, user: User) -> None:
        super().__init__(*args)
        self.user = user
        self.channels: list[Channel] = record.preview["channels"]
        self.given = {(one["option"], one["subject"]): one["choice"] for one in record.answers}
        self.rooms = [room.name for room in visible(user, Room)]
        self.initial = {name: self.given.get((name, None), "") for name in self.fields}
        self.initial["loaded_at"] = LocalTimeField.parsed_or_none(self.initial["loaded_at"])
        for number, channel in enumerate(self.channels):
            self._add_channel(number, channel)

    def rows(self) -> Iterator[tuple[Channel, list[forms.BoundField]]]:
        for number, channel in enumerate(self.channels):
            yield channel, [self[f"{part}_{number}"] for part in ("holds", "channel", *SIZES)]

    def values_part(self) -> dict[str, list[forms.BoundField]]:
        return {"visible_fields": [self["values"]]}

    def specimen_part(self) -> dict[str, list[forms.BoundField]]:
        return {"visible_fields": [self[name] for name in self.OF_NEW_SPECIMENS]}

    def suggestions(self) -> dict[str, Any]:
        tests = visible(self.user, CreepTest).exclude(state__in=CreepTest.OVER).order_by("specimen__code_key")
        return {
            "specimens": tests.values_list("specimen__code", flat=True)[:MAX_SUGGESTED],
            "projects": visible(self.user, Project).values_list("code", flat=True),
        }

    def clean(self) -> None:
        if self.errors:
            return
        data = self.cleaned_data
        codes = {
            number: data[f"channel_{number}"] or channel["specimen"] or channel["header"]
            for number, channel in enumerate(self.channels)
            if data[f"holds_{number}"] == "channel"
        }
        if not codes:
            raise forms.ValidationError("Assign a column to a specimen, or import the file as climate.")
        stored = visible(self.user, Specimen).filter(matching("code", *codes.values()))
        known = set(map(fold, stored.values_list("code", flat=True)))
        for name in ("project", "product", *(() if data["ended"] else ("loaded_at",))):
            new = (number for number, code in codes.items() if fold(code) not in known)
            lacking = [quoted(codes[one]) for one in new if not self._stated(self.channels[one], name)]
            if lacking and not data[name]:
                self.add_error(
                    name, f"This is needed to make {listed(lacking, 5)}, which the lab does not have."
                )

    def answers(self) -> list[Answer]:
        data = self.cleaned_data
        chosen: dict[tuple[str, str | None], Any] = {
            (name, None): data[name] for name in ("values", *self.OF_NEW_SPECIMENS)
        }
        chosen["loaded_at", None] = data["loaded_at"] and data["loaded_at"].isoformat()
        for number, channel in enumerate(self.channels):
            option, _, room = data[f"holds_{number}"].partition(":")
            own = dict.fromkeys(("channel", *CLIMATE_OPTIONS, *SIZES, LEAVE_OUT), "")
            if option == "channel":
                own |= {name: data[f"{name}_{number}"] for name in SIZES}
                own["channel"] = data[f"channel_{number}"] or channel["specimen"] or channel["header"]
            else:
                own[option or LEAVE_OUT] = room or "yes"
            chosen |= {(name, channel["header"]): choice for name, choice in own.items()}
        return [Answer(option=key[0], subject=key[1], choice=str(one or "")) for key, one in chosen.items()]

    def _stated(self, channel: Channel, name: str) -> Any:
        """Return what the file itself says of a column's new specimen."""
        is_answered = (name, None) in self.given or (name, channel["header"]) in self.given
        return None if is_answered else channel["stated"].get(name)

    def _add_channel(self, number: int, channel: Channel) -> None:
        header = channel["header"]
        holds = {"channel": "Readings of a specimen"} | {
            f"{option}:{room}": f"{what.capitalize()} of {room}"
            for room in self.rooms
            for option, what in CLIMATE_OPTIONS.items()
        }
        fields: dict[str, forms.Field] = {
            "holds": forms.ChoiceField(label="Holds", choices=holds | {"": "Nothing: leave it out"}),
            "channel": forms.CharField(label="Specimen", max_length=100),
            **{name: NumberField(label=label, min_value=0) for name, label in SIZES.items()},
        }
        fields["channel"].widget.attrs |= {
            "list": "specimens",
            "placeholder": channel["specimen"],
            "size": 14,
        }
        for name in SIZES:
            stated = self._stated(channel, name)
            fields[name].widget.attrs |= {"size": 6, "placeholder": f"{stated:g}" if stated else ""}
        for name, field in fields.items():
            field.required, field.widget.attrs["aria-label"] = False, f"{header}: {field.label}"
            field.initial = self.given.get((name, header), "")
            self.fields[f"{name}_{number}"] = field
        fields["holds"].initial = self._proposed(channel)

    def _proposed(self, channel: Channel) -> str:
        """Propose the only room for the only temperature or humidity, and no record number as a specimen."""
        quantities, header = [one["quantity"] for one in self.channels], channel["header"]
        is_odd = channel["stated"] and "length" in quantities and channel["quantity"] != "length"
        if ("channel", header) in self.given or (channel["holds"] and not is_odd):
            return channel["holds"]
        is_only = quantities.count(channel["quantity"]) == 1 and len(self.rooms) == 1
        if not is_only or (LEAVE_OUT, header) in self.given:
            return ""
        if channel["quantity"] == "temperature":
            return f"temperature_of:{self.rooms[0]}"
        return f"humidity_of:{self.rooms[0]}" if HUMIDITY.search(header) else ""

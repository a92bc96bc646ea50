"""Uploading a file, and changing how it is read."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.base import ContentFile

from specimens.access import visible
from specimens.form_fields import LocalTimeField
from specimens.models.climate import Room
from specimens.models.imports import Contents, Import, Mapping
from specimens.models.people import User
from specimens.models.projects import Lab, Project
from specimens.services.file_questions import (
    LABELS,
    Answer,
    choices_in_words,
    meaning_in_words,
    property_choices,
)
from specimens.services.import_options import CLIMATE_OPTIONS, LEAVE_OUT, OPTIONS
from specimens.tables import limits
from specimens.tables.units import QUANTITIES, unit_symbols
from specimens.web.forms import ScopedForm

READER_LABELS = {
    "date_order": "Order of dates",
    "time_zone": "Time zone",
    "repeated_time": "A time that came twice",
    "decimal": "Decimal mark",
    "sheet": "Sheet",
    "header_row": "Row of the header",
    "encoding": "Text encoding",
}
ROLE = "role:"  # Marks the roles among the meanings that a column can be given.
# These are given in the step that assigns the columns.
CHANNEL_OPTIONS = ("channel", *CLIMATE_OPTIONS, "project", "product", "thickness_mm", "stress_kpa", "ended")
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European (cp1252)",
    "cp1250": "Central European (cp1250)",
    "cp1257": "Baltic (cp1257)",
    "cp1251": "Cyrillic (cp1251)",
    "cp1253": "Greek (cp1253)",
    "cp1254": "Turkish (cp1254)",
    "cp1255": "Hebrew (cp1255)",
    "cp1256": "Arabic (cp1256)",
    "cp1258": "Vietnamese (cp1258)",
    "cp874": "Thai (cp874)",
    "gb18030": "Simplified Chinese (gb18030)",
    "cp950": "Traditional Chinese (cp950)",
    "cp932": "Japanese (cp932)",
    "cp949": "Korean (cp949)",
    "cp850": "DOS, Western European (cp850)",
    "cp852": "DOS, Central European (cp852)",
    "mac-roman": "Old Macintosh (mac-roman)",
}


class UploadForm(ScopedForm, forms.Form):
    kind = forms.ChoiceField(label="It holds", choices={"": "–", **dict(Contents.choices)}, required=False)
    file = forms.FileField(required=False, help_text="CSV, instrument text, xlsx, xls or ods.")
    ended = forms.BooleanField(
        label="These are past creep tests", required=False, help_text="For specimens whose tests have ended."
    )
    mapping = forms.ModelChoiceField(
        Mapping.objects.all(), label="Saved mapping", required=False, empty_label="None"
    )
    cells = forms.CharField(
        label="Or paste cells from a spreadsheet, with their header",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 4, "cols": 80, "spellcheck": "false", "wrap": "off"}),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # upload.js refuses these before they are sent. Line ends double in transit.
        self.fields["file"].widget.attrs |= {
            "data-max-bytes": limits.MAX_BYTES,
            "data-refusal": limits.too_large_message(),
        }
        self.fields["cells"].widget.attrs |= {
            "data-max-bytes": settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 2,
            "data-refusal": "These are too many cells to paste. Save them as a file.",
        }
        if not Lab.get().does_creep:
            kind: Any = self.fields["kind"]
            kind.choices = [
                one for one in kind.choices if one[0] not in (Contents.READINGS, Contents.CLIMATE)
            ]
            self.fields["ended"].widget = forms.HiddenInput()
        if not visible(self.user, Mapping).exists():
            del self.fields["mapping"]
            self.fields["kind"].required = True

    def clean(self) -> None:
        data = self.cleaned_data
        if mapping := data.get("mapping"):
            data["kind"] = data.get("kind") or mapping.kind
        elif not (self.errors or data["kind"]):
            self.add_error("kind", "Say what the file holds, or choose a saved mapping.")
        if not self.errors and bool(data["file"]) == bool(data["cells"].strip()):
            raise ValidationError("Choose a file or paste cells, one of the two.")

    def source(self) -> File:
        return self.cleaned_data["file"] or ContentFile(
            self.cleaned_data["cells"].encode(), "pasted cells.txt"
        )


class MappingForm(forms.Form):
    name = forms.CharField(label="Name of the mapping", max_length=100, help_text="Such as the instrument's.")


class VoidForm(forms.Form):
    reason = forms.CharField(max_length=400, widget=forms.TextInput({"size": 50}))


class ReadOptionsForm(forms.Form):
    """The options for reading a file. Only a field that was changed is stored as an answer."""

    def __init__(self, *args: Any, record: Import, user: User) -> None:
        super().__init__(*args)
        self.record, self.columns = record, record.preview.get("columns", [])
        self.given = {(one["option"], one["subject"]): one["choice"] for one in record.answers}
        elsewhere = {"role", *(CHANNEL_OPTIONS if record.kind == Contents.READINGS else ())}
        labels = {
            name: one.label
            for name, one in OPTIONS.items()
            if record.kind in one.kinds and name not in elsewhere
        } | READER_LABELS
        self.general, self.has_roles = list(labels), record.kind in OPTIONS["role"].kinds
        for name, label in labels.items():
            self.fields[name] = self._general_field(name, user)
            self.fields[name].label, self.initial[name] = label, self.given.get((name, None), "")
        if self.initial.get("loaded_at"):
            self.initial["loaded_at"] = LocalTimeField.parsed_or_none(self.initial["loaded_at"])
        self.fields["time_zone"].widget.attrs["placeholder"] = settings.TIME_ZONE
        for number, column in enumerate(self.columns):
            self._add_column(number, column)

    def general_part(self) -> dict[str, list[forms.BoundField]]:
        """Return the general fields in the shape that fields.html expects of a form."""
        return {"visible_fields": [self[name] for name in self.general]}

    def column_rows(self) -> Iterator[tuple[dict[str, Any], list[forms.BoundField]]]:
        for number, column in enumerate(self.columns):
            names = (f"{part}_{number}" for part in ("meaning", "unit", "percent", "basis", "property"))
            yield column, [self[name] for name in names if name in self.fields]

    def answers(self) -> list[Answer]:
        changes: dict[tuple[str, str | None], Any] = {}
        for name in self.changed_data:
            value = self.cleaned_data[name]
            part, _, number = name.partition("_")
            if name in self.general:
                changes[name, None] = value.isoformat() if name == "loaded_at" and value else value
            elif part != "meaning":
                changes["units" if part == "unit" else part, self.columns[int(number)]["header"]] = value
            else:
                header = self.columns[int(number)]["header"]
                withdrawn = {
                    key: "" for key, choice in self.given.items() if key[0] == "columns" and choice == header
                }
                changes = withdrawn | changes | {(LEAVE_OUT, header): "yes" * (value == LEAVE_OUT)}
                if self.has_roles:
                    changes["role", header] = value.removeprefix(ROLE) if value.startswith(ROLE) else ""
                if value not in ("", LEAVE_OUT) and not value.startswith(ROLE):
                    changes["columns", value] = header
        return [
            Answer(option=key[0], subject=key[1], choice=str(value or "")) for key, value in changes.items()
        ]

    def _general_field(self, name: str, user: User) -> forms.Field:
        if name == "loaded_at":
            return LocalTimeField(required=False)
        if name == "header_row":
            return forms.IntegerField(required=False, min_value=1, max_value=limits.MAX_ROWS)
        if name == "project":
            words = {project.code: str(project) for project in visible(user, Project)}
        elif name == "room":
            words = {room.name: room.name for room in visible(user, Room)}
        elif name == "encoding":
            words = ENCODINGS
        elif not (words := choices_in_words(name)):
            return forms.CharField(required=False, max_length=100)
        if chosen := self.given.get((name, None)):
            words = {chosen: chosen} | words
        return forms.ChoiceField(required=False, choices={"": "–"} | words)

    def _add_column(self, number: int, column: dict[str, Any]) -> None:
        header = column["header"]
        meanings = {one: meaning_in_words(one) for one in self.record.preview["meanings"]}
        if self.has_roles:
            meanings = {
                ROLE + key: words for key, words in LABELS["role"].items() if key != "nothing"
            } | meanings
        unnamed = column["role"] or (
            "as its header says" if column["meaning"] or (LEAVE_OUT, header) in self.given else "not used"
        )
        choices: dict[str, Any] = {"meaning": {"": unnamed, **meanings, LEAVE_OUT: "leave it out"}}
        self.initial[f"meaning_{number}"] = (
            LEAVE_OUT if (LEAVE_OUT, header) in self.given else column["meaning"]
        )
        if (role := self.given.get(("role", header))) and ROLE + role in meanings:
            self.initial[f"meaning_{number}"] = ROLE + role
            choices["meaning"] |= {"": "as proposed", ROLE + role: column["role"] or meanings[ROLE + role]}
        if column["role"].startswith("result"):
            choices["property"] = {"": "property as shown"} | property_choices()
            self.initial[f"property_{number}"] = self.given.get(("property", header), "")
        if column["is_number"]:
            units = {
                quantity.capitalize(): {one: one for one in unit_symbols(quantity)} for quantity in QUANTITIES
            }
            choices["unit"] = {"": "unit as in the file", **units}
            self.initial[f"unit_{number}"] = self.given.get(("units", header), "")
        for part in ("percent", "basis"):
            if answer := self.given.get((part, header)):
                choices[part], self.initial[f"{part}_{number}"] = LABELS[part], answer
        for part, offered in choices.items():
            widget = forms.Select({"aria-label": f"{header}: {part}"})
            self.fields[f"{part}_{number}"] = forms.ChoiceField(
                required=False, choices=offered, widget=widget
            )

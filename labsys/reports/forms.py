from typing import Any

from django import forms

from labsys.models.reports import Report
from labsys.reports.kinds import KINDS
from specimens.models.base import Record
from specimens.models.specimens import SpecimenSet
from specimens.web.conflicts import EditForm


class VersionForm(forms.Form):
    """Carries the version that the user saw, for optimistic locking."""

    version = forms.IntegerField(widget=forms.HiddenInput)


class ApprovalForm(VersionForm):
    despite_changes = forms.CharField(required=False)


class ReasonForm(VersionForm):
    reason = forms.CharField(max_length=2000, widget=forms.Textarea({"rows": 3, "cols": 70}))


class DraftForm(EditForm, forms.ModelForm):
    sets = forms.ModelMultipleChoiceField(
        SpecimenSet.objects.none(),
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one set."},
    )

    class Meta:
        model = Report
        fields = ["title", "correction", "deviations", "with_opinion"]
        widgets = {
            "title": forms.TextInput({"size": 70}),
            "correction": forms.Textarea({"rows": 2, "cols": 70}),
            "deviations": forms.Textarea({"rows": 4, "cols": 70}),
        }

    def __init__(self, data: Any, report: Report, sets: list[SpecimenSet]) -> None:
        super().__init__(data, instance=report, initial={"sets": sets})
        choice: Any = self.fields["sets"]
        choice.queryset = report.project.sets.select_related("material", "mix")
        choice.label_from_instance = lambda one: f"{one} ({one.made_of})"
        if not KINDS[report.kind].covers_sets:
            del self.fields["sets"]
        if not report.replaces_id:
            del self.fields["correction"]

    def edited_records(self) -> list[Record]:
        return [self.instance]

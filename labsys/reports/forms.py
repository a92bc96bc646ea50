import re
from typing import Any

from django import forms
from django.core.validators import MaxLengthValidator

from labsys.models.reports import Report
from labsys.reports.kinds import KINDS
from labsys.reports.together import AT_ONCE
from specimens.models.base import Record
from specimens.models.creep import CreepTest
from specimens.models.samples import Sample
from specimens.models.specimens import SpecimenSet
from specimens.web.conflicts import EditForm
from specimens.web.forms import ScopedForm
from specimens.web.identity import SignedForm


class VersionForm(forms.Form):
    """Carries the version that the user saw, for optimistic locking."""

    version = forms.IntegerField(widget=forms.HiddenInput)


class ApprovalForm(SignedForm, VersionForm):
    despite_changes = forms.CharField(required=False)


class ShownReportsField(forms.Field):
    """Takes "id:version" for each ticked report, and gives the reports at the versions that were shown."""

    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[Report]:
        pairs = [re.fullmatch(r"([0-9]{1,15}):([0-9]{1,9})", one) for one in value or ()]
        versions = {int(pair[1]): int(pair[2]) for pair in pairs if pair}
        reports = list(Report.objects.filter(pk__in=list(versions)[:AT_ONCE]).order_by("pk"))
        if len(reports) < len(pairs):
            raise forms.ValidationError("A ticked report is no longer there. Check the list, and try again.")
        for report in reports:
            report.version = versions[report.pk]
        return reports


class ApproveTogetherForm(SignedForm):
    reports = ShownReportsField(error_messages={"required": "Tick at least one report."})


class CertifyForm(ScopedForm, forms.Form):
    samples = forms.ModelMultipleChoiceField(
        Sample.objects.select_related("project"),
        validators=[MaxLengthValidator(2 * AT_ONCE, "Tick at most %(limit_value)d samples.")],
        error_messages={"required": "Tick at least one sample."},
    )


class VersionAndReasonForm(VersionForm):
    reason = forms.CharField(max_length=2000, widget=forms.Textarea({"rows": 3, "cols": 70}))


class DraftForm(EditForm, forms.ModelForm):
    sets = forms.ModelMultipleChoiceField(
        SpecimenSet.objects.none(),
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one set."},
    )
    as_test_report = forms.BooleanField(
        label="Make it a test report",
        required=False,
        help_text="The long kind, with plots. Edit it once more to take in the sets of other samples.",
    )

    class Meta:
        model = Report
        fields = [
            "title",
            "correction",
            "deviations",
            "with_opinion",
            "with_allowable_stress",
            "compared_with",
        ]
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
        products: Any = self.fields["compared_with"]
        tested = CreepTest.objects.filter(specimen__project=report.project).values("specimen__set__material")
        products.queryset, products.empty_label = products.queryset.filter(pk__in=tested), "No comparison"
        if not (KINDS[report.kind].sets_are_chosen and products.queryset.exists()):
            del self.fields["with_allowable_stress"], self.fields["compared_with"]
        if not KINDS[report.kind].sets_are_chosen:
            del self.fields["sets"], self.fields["with_opinion"]
        if report.sample_id:
            del self.fields["title"]
        if not (report.sample_id and report.replaces_id):
            del self.fields["as_test_report"]
        if not report.replaces_id:
            del self.fields["correction"]

    def edited_records(self) -> list[Record]:
        return [self.instance]

"""What is asked on a product's pages. An empty field takes its value from the sets' projects."""

from typing import Any

from django import forms

from specimens.form_fields import NumberField
from specimens.models.materials import Material
from specimens.models.projects import Project
from specimens.models.specimens import SpecimenSet
from specimens.standards.findley import MAX_YEARS
from specimens.validators import validate_positive
from specimens.web.admin import MAX_SEARCH_LENGTH
from specimens.web.forms import ScopedForm


class SearchForm(forms.Form):
    q = forms.CharField(label="Name or family", max_length=MAX_SEARCH_LENGTH, required=False)


class HorizonForm(ScopedForm, forms.Form):
    years = forms.IntegerField(label="Design life (years)", min_value=1, max_value=MAX_YEARS, required=False)
    project = forms.ModelChoiceField(
        Project.objects.all(), label="Sets of", required=False, empty_label="All projects"
    )

    def offer_projects(self, *materials: Material) -> None:
        field: Any = self.fields["project"]
        field.queryset = field.queryset.filter(
            pk__in=SpecimenSet.objects.filter(material__in=materials).values("project")
        )


class AllowableForm(HorizonForm):
    limit_pct = NumberField(
        label="Limit (% of thickness)", max_value=100, validators=[validate_positive], required=False
    )
    like = forms.ModelChoiceField(SpecimenSet.objects.all(), required=False, widget=forms.HiddenInput)

    field_order = ["limit_pct"]


class ComparisonForm(HorizonForm):
    other = forms.ModelChoiceField(Material.objects.all(), widget=forms.HiddenInput)

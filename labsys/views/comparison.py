"""Several specimens, or load levels, on one chart."""

from collections import defaultdict
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import Q
from django.http import HttpResponse

from predictions.charts.comparison import SHAPES, comparison_chart
from predictions.models.forecasts import Forecast, forecast_is_current
from specimens.access import visible
from specimens.collation import sort_key
from specimens.models.materials import Material
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.web.forms import ScopedForm, set_bound_value
from specimens.web.pages import Context, Request, show

MAX_SPECIMENS = 120


class ComparisonForm(ScopedForm, forms.Form):
    specimen = forms.ModelMultipleChoiceField(
        Specimen.objects.all(), required=False, widget=forms.MultipleHiddenInput
    )
    set = forms.ModelChoiceField(SpecimenSet.objects.all(), required=False, widget=forms.HiddenInput)
    material = forms.ModelChoiceField(Material.objects.all(), required=False, widget=forms.HiddenInput)
    by = forms.ChoiceField(
        label="Tell apart", choices={"specimen": "Specimens", "load": "Load levels"}, required=False
    )
    measure = forms.ChoiceField(
        label="Show", choices={"mm": "Deformation (mm)", "strain": "Strain (%)"}, required=False
    )
    time = forms.ChoiceField(choices={"log": "Logarithmic", "linear": "Linear"}, required=False, label="Time")

    def clean(self) -> dict[str, Any]:
        """Add the specimens as `chosen`, and their curves as `series`, keyed by their name in the legend."""
        data = self.cleaned_data
        if self.errors:
            raise ValidationError("This link names something that is not in your projects.")
        data["chosen"] = self._chosen()
        if not data["measure"] and any(
            one.forecast.unit == "%" for one in data["chosen"] if hasattr(one, "forecast")
        ):
            data["measure"] = "strain"
            set_bound_value(self, "measure", "strain")
        curves = [one.forecast for one in data["chosen"] if _has_curve(one, data["measure"] == "strain")]
        if len(curves) > len(SHAPES):
            data["by"] = "load"
            set_bound_value(self, "by", "load")
        data["series"] = _by_load(curves) if data["by"] == "load" else {_name(one): [one] for one in curves}
        if len(data["series"]) > len(SHAPES):
            raise ValidationError(
                f"One chart tells up to {len(SHAPES)} pairs of material and load apart. Choose fewer."
            )
        return data

    def _chosen(self) -> list[Specimen]:
        data = self.cleaned_data
        wanted = Q(pk__in=[one.pk for one in data["specimen"]]) | Q(set=data["set"])
        if data["material"]:
            wanted |= Q(set__material=data["material"], creep_test__reading_count__gt=0)
        rows = visible(self.user, Specimen).filter(wanted).annotate(forecast_is_current=forecast_is_current())
        rows = rows.select_related("set__material", "set__mix", "creep_test__load_level", "forecast")
        chosen: list[Specimen] = list(
            rows.defer("forecast__fit", "forecast__curve", "forecast__points")[: MAX_SPECIMENS + 1]
        )
        if len(chosen) > MAX_SPECIMENS:
            raise ValidationError(f"One chart takes up to {MAX_SPECIMENS} specimens. Choose fewer.")
        return chosen


def compare(request: Request) -> HttpResponse:
    form, context = ComparisonForm(request.GET, user=request.user), {}
    if form.is_valid() and (series := form.cleaned_data["series"]):
        data = form.cleaned_data
        drawn = [forecast.specimen for forecasts in series.values() for forecast in forecasts]
        context = {
            "spec": comparison_chart(
                series, log_time=data["time"] != "linear", as_strain=data["measure"] == "strain"
            ),
            "drawn": drawn,
            "left_out": [specimen for specimen in data["chosen"] if specimen not in drawn],
        }
    return show(request, "labsys/comparison.html", "Compare creep curves", form=form, **context)


def comparisons(request: Request, specimen_set: SpecimenSet) -> Context:
    has_curves = specimen_set.specimens.filter(creep_test__reading_count__gt=0).exists()
    return {"set": specimen_set} if has_curves else None


def _has_curve(specimen: Specimen, as_strain: bool) -> bool:
    if not (hasattr(specimen, "forecast") and specimen.forecast.drawn["days"]):
        return False
    return as_strain if specimen.forecast.unit == "%" else bool(specimen.thickness_mm or not as_strain)


def _mark(specimen: Specimen) -> str:
    return " (simulated)" * specimen.set.simulated + " (past)" * specimen.creep_test.is_past


def _name(forecast: Forecast) -> str:
    return f"{forecast.specimen}{_mark(forecast.specimen)}"


def _by_load(curves: list[Forecast]) -> dict[str, list[Forecast]]:
    series = defaultdict(list)
    for forecast in sorted(
        curves,
        key=lambda one: (sort_key(str(one.specimen.set.made_of)), one.specimen.creep_test.stress_kpa or 0),
    ):
        specimen = forecast.specimen
        load = specimen.creep_test.load_level or "load unknown"
        series[f"{specimen.set.made_of}, {load}{_mark(specimen)}"].append(forecast)
    return series

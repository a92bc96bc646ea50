"""The products that were tested for creep: their list, each one's page, and two side by side."""

from typing import Any

from django.db.models import Q
from django.http import HttpResponse

from predictions.allowable_stress import SeriesForecast
from predictions.charts.products import comparison_chart, ml_chart, on_one_scale
from predictions.forms.products import AllowableForm, ComparisonForm, SearchForm
from predictions.reporting import range_text
from specimens.access import visible_or_404
from specimens.collation import fold
from specimens.models.materials import Material
from specimens.reporting import products as statements
from specimens.services import product_comparisons, products
from specimens.services.products import Series
from specimens.web.forms import set_bound_value
from specimens.web.pages import Request, paginate, show

PER_PAGE = 50


def product_list(request: Request, compared: Material | None = None) -> HttpResponse:
    """With a product that is `compared`, the list is where the other one is chosen."""
    form, rows = SearchForm(request.GET), products.tested_products(request.user).select_related("project")
    for word in fold(form.cleaned_data["q"]).split() if form.is_valid() else ():
        rows = rows.filter(Q(name_key__contains=word) | Q(family_key__contains=word))
    rows = rows.exclude(pk=compared.pk) if compared else rows
    title = f"Compare {compared} with…" if compared else "Creep products"
    sheet = paginate(request, rows.order_by("name_key", "pk"), PER_PAGE)
    return show(request, "predictions/products/list.html", title, form=form, sheet=sheet, compared=compared)


def product_page(request: Request, pk: int) -> HttpResponse:
    material = visible_or_404(request.user, Material, pk)
    form = AllowableForm(request.GET, user=request.user)
    form.offer_projects(material)
    context: dict[str, Any] = {"material": material, "form": form}
    if form.is_valid():
        asked = form.cleaned_data
        found = products.series_of(request.user, material, asked["project"])
        # A change of project may leave the chosen series with other sets.
        if series := products.series_like(found, asked["like"]) or products.series_like(found, None):
            limit_pct = asked["limit_pct"] or products.shared_limit_pct(series.sets)
            life = asked["years"] or products.shared_years(series.sets)
            set_bound_value(form, "limit_pct", limit_pct)
            set_bound_value(form, "years", life)
            context |= _figures(series, limit_pct, life) | {
                "others": [one for one in found if one is not series]
            }
    return show(request, "predictions/products/product.html", str(material), **context)


def _figures(series: Series, limit_pct: float | None, life: int) -> dict[str, Any]:
    forecast, ages = SeriesForecast.of(series), statements.horizons_with(life)
    plots = statements.iso_chart(series, limit_pct, life), ml_chart(forecast, limit_pct, life)
    on_one_scale(*plots)
    allowed = {age: _allowed(forecast, limit_pct, age) for age in ages} if limit_pct else {}
    sets = [
        {
            "result": result,
            "is_past": any(test.is_past for test in result.tests),
            "cells": [
                (
                    result.horizon(age).total_pct,
                    products.why_left_out(result, age),
                    forecast.band(result, age),
                )
                for age in ages
            ],
        }
        for result in series.results
    ]
    return {
        "series": series,
        "limit_pct": limit_pct,
        "life": life,
        "ages": ages,
        "allowed": allowed,
        "answer": allowed.get(life),
        "rule": statements.ALLOWABLE_RULE,
        "iso_spec": plots[0],
        "ml_spec": plots[1],
        "is_updating": bool(forecast.awaited),
        "rows": sets,
    }


def _allowed(forecast: SeriesForecast, limit_pct: float, age: int) -> dict[str, Any]:
    iso, advice = forecast.series.allowable(limit_pct, age), forecast.allowable(limit_pct, age)
    return {
        "iso": statements.stress_text(iso),
        "iso_reasons": iso.reasons,
        "ml": statements.stress_text(advice.likely),
        "ml_range": range_text(advice),
        "ml_reasons": advice.likely.reasons,
    }


def product_comparison(request: Request, pk: int) -> HttpResponse:
    material = visible_or_404(request.user, Material, pk)
    if "other" not in request.GET:
        return product_list(request, material)
    form = ComparisonForm(request.GET, user=request.user)
    context: dict[str, Any] = {"material": material, "form": form}
    is_valid, other = form.is_valid(), form.cleaned_data.get("other")
    form.offer_projects(material, *filter(None, [other]))
    if is_valid:
        asked = form.cleaned_data
        comparison = product_comparisons.comparison_of(request.user, material, **asked)
        set_bound_value(form, "years", comparison.years)
        context |= {
            "comparison": comparison,
            "rows": [
                (
                    level,
                    (level.product, level.other),
                    statements.ratio_text(level),
                    statements.finding(comparison, level),
                )
                for level in comparison.levels
            ],
            "rule": statements.RATIO_RULE,
            "spec": comparison_chart(comparison),
        }
    title = f"{material} against {other}" if other else f"Compare {material}"
    return show(request, "predictions/products/comparison.html", title, **context)

"""The creep model's page, with its backtest scores and versions."""

from collections.abc import Mapping
from typing import Any

from django.http import HttpResponse
from django.template.defaultfilters import pluralize

from predictions import tasks
from predictions.models.versions import CreepComparison
from predictions.science.creep.methods import METHODS
from predictions.staleness.creep import to_learn_from
from predictions.topics import CREEP_TOPIC
from predictions.views.versions import model_page_context
from specimens.access import visible
from specimens.web.pages import Request, show

# Table 3 of Koo, Choi and Kim, Materials 13 (2020) 4133, with its percentages as shares.
PRINTED = {
    "knn": {"r": 0.9993, "rmse": 0.2572, "rae": 0.015576, "rrse": 0.038750},
    "tree": {"r": 0.9949, "rmse": 0.6726, "rae": 0.049822, "rrse": 0.101353},
    "network": {"r": 0.9977, "rmse": 0.4502, "rae": 0.051224, "rrse": 0.067842},
}

Scores = Mapping[str, Mapping[str, float | None]]


def creep_model(request: Request) -> HttpResponse:
    context = model_page_context(request, CREEP_TOPIC)
    current, comparison = context["current"], visible(request.user, CreepComparison).last()
    # Rows of two backtests must never share a table: their folds and data differ.
    is_of_current = bool(current and comparison) and all(
        getattr(current, name) == getattr(comparison, name) for name in ("data_version", "settings")
    )
    scores = comparison.scores if comparison and is_of_current else current and current.scores
    backtest = tasks.backtest_creep.latest(current.pk) if current and not current.scores else None
    context["busy"] |= bool(backtest and backtest.is_open)
    return show(
        request,
        "predictions/creep_model.html",
        "Creep model",
        **context,
        scores=scores,
        backtest=backtest,
        unit=_unit(),
        held_out=_held_out(scores) if scores else [],
        comparison=comparison,
        held_out_earlier=_held_out(comparison.scores) if comparison and not is_of_current else [],
        in_sample=[
            *([("On this lab's readings", _rows(comparison.in_sample))] if comparison else []),
            ("As printed in the paper, for its 12 foam curves in mm", _rows(PRINTED)),
        ],
        best_settings={METHODS[name]: one for name, one in comparison.best_settings.items()}
        if comparison
        else {},
    )


def _unit() -> str:
    """Return the unit of the absolute errors, which is that of the curves learned from."""
    has = {
        unit: to_learn_from().filter(creep_test__last_strain_pct__isnull=unit == "mm").exists()
        for unit in ("mm", "%")
    }
    return "mm and % mixed" if all(has.values()) else "%" if has["%"] else "mm"


def _held_out(backtest: Mapping[str, Any]) -> list[tuple[str, list[dict[str, Any]]]]:
    parts = [(f"Overall: {_size(backtest)}", backtest["overall"])] if backtest["curves"] else []
    parts += [(f"Ahead {part['horizon']}: {_size(part)}", part["scores"]) for part in backtest["by_horizon"]]
    return [(title, _rows(scores)) for title, scores in parts]


def _size(part: Mapping[str, Any]) -> str:
    return f"{part['readings']:,} readings of {part['products']} product{pluralize(part['products'])}"


def _rows(scores: Scores) -> list[dict[str, Any]]:
    def pct(share: float | None) -> float | None:
        return None if share is None else 100 * share

    return [
        {
            "name": name,
            "label": label,
            **{metric: scores[name].get(metric) for metric in ("r", "rmse", "mae", "typical_error_pct")},
            **{f"{metric}_pct": pct(scores[name].get(metric)) for metric in ("rae", "rrse", "coverage")},
        }
        for name, label in METHODS.items()
        if name in scores
    ]

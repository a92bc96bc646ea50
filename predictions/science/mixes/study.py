"""The whole study of one property, as one result that a page can draw without computing anything."""

import json
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from predictions.science import metrics
from predictions.science.mixes import comparison, explanations, forest_tuning, statistics
from predictions.science.mixes.limits import MIN_STUDY_MIXES
from predictions.science.mixes.predictor import MixPredictor, TooFewMixesError
from predictions.science.mixes.recipes import Ingredients
from predictions.science.mixes.validation import folds_by_mix, held_out_mean, mix_numbers, sample_of_mixes
from specimens.progress import Progress, no_progress, part_of

MAX_MODELLED_ROWS = 1200  # bounds the time of the comparison; the descriptive statistics use all rows
MIN_IMPORTANCE = 0.1  # the summary names an input only above this share of the first one's mean |SHAP|
HISTOGRAM_EDGES_PCT = np.arange(-50, 51, 5)
LABELS = {
    "default": "Default predictor",
    "mean": "Always the mean",
    **{key: model.label for key, model in comparison.PAPER_MODELS.items()},
}


def run_study(
    inputs: pd.DataFrame,
    y: ArrayLike,
    groups: ArrayLike | None = None,
    progress: Progress = no_progress,
    unit: str = "",
    ingredients: Ingredients | None = None,
) -> dict[str, Any]:
    """docs/mix-predictions.md lists the keys. A Series as `y` gives the property its name."""
    result = pd.Series(np.asarray(y, dtype=float), name=getattr(y, "name", None) or "result")
    inputs = inputs.rename(columns=str).dropna(axis="columns", how="all").reset_index(drop=True)
    mixes = mix_numbers(inputs, groups)
    mix_count = len(np.unique(mixes))
    if mix_count < MIN_STUDY_MIXES:
        raise TooFewMixesError(f"A study needs results of {MIN_STUDY_MIXES} mixes; there are {mix_count}.")
    # Five mixes must remain, however many results each has.
    early = np.flatnonzero(result.groupby(mixes).cumcount() < MAX_MODELLED_ROWS // MIN_STUDY_MIXES)
    rows = early[sample_of_mixes(mixes[early], MAX_MODELLED_ROWS)]
    measured = result.to_numpy()
    default = MixPredictor().fit(
        inputs.iloc[rows], measured[rows], mixes[rows], part_of(progress, 0, 0.1), ingredients
    )
    rows = rows[~np.isnan(default.held_out_)]  # A stray would be refused, so no model is scored on it.
    if (like_count := len(np.unique(mixes[rows]))) < MIN_STUDY_MIXES:
        raise TooFewMixesError(f"A study needs {MIN_STUDY_MIXES} like mixes; there are {like_count}.")
    study = _model_study(default, inputs.iloc[rows], measured[rows], mixes[rows], part_of(progress, 0, 0.97))
    progress(0.97, "Describing the data")
    study |= {
        "property": result.name,
        "row_count": len(inputs),
        "mix_count": mix_count,
        "rows": rows.tolist(),
        "columns": [*(statistics.describe(inputs[name]) for name in inputs), statistics.describe(result)],
        "correlations": statistics.correlations(inputs, result),
        "pawn": explanations.pawn(inputs, result.to_numpy(), mixes),
    }
    return _json_safe(study | {"summary": _summary(study, unit)})


def _model_study(
    default: MixPredictor, inputs: pd.DataFrame, measured: NDArray, mixes: NDArray, progress: Progress
) -> dict[str, Any]:
    """The comparison of models, the forest's tuning and SHAP. The fractions share out the progress bar."""
    folds = folds_by_mix(mixes)
    predicted, settings = comparison.held_out_predictions(
        inputs, measured, mixes, folds, part_of(progress, 0.1, 0.7)
    )
    by_default = default.held_out_[~np.isnan(default.held_out_)]
    predicted = {"default": by_default, **predicted, "mean": held_out_mean(measured, folds)}
    ranking = comparison.ranking(measured, predicted)
    X = comparison.prepare(inputs, measured, np.arange(len(measured)))
    return {
        "beats_mean": default.beats_mean_,
        "measured": measured.tolist(),
        "measured_sd": measured.std(),
        "models": [
            row
            | {"label": LABELS[row["model"]], "settings": settings.get(row["model"], [])}
            | _errors(measured, predicted[row["model"]])
            for row in ranking
        ],
        "tuning": [
            forest_tuning.tuning_study(X, measured, mixes, parameter, part_of(progress, at, at + 0.07))
            for parameter, at in zip(forest_tuning.PARAMETERS, (0.7, 0.77), strict=True)
        ],
        "shap": explanations.shap_values(default.predict, inputs, part_of(progress, 0.84, 1)),
    }


def _errors(measured: NDArray, predicted: NDArray) -> dict[str, Any]:
    """One model's points, relative errors, their histogram and its place in the Taylor diagram."""
    relative_pct = 100 * (predicted - measured) / np.where(measured == 0, np.nan, np.abs(measured))
    defined = relative_pct[~np.isnan(relative_pct)]
    edges = HISTOGRAM_EDGES_PCT
    counts, _ = np.histogram(np.clip(defined, edges[0], edges[-1]), edges)
    bars = pd.DataFrame({"from_pct": edges[:-1], "to_pct": edges[1:], "count": counts})
    return {
        "predicted": predicted.tolist(),
        "relative_errors_pct": relative_pct.tolist(),
        "histogram": bars.to_dict("records"),
        "within_10_pct": np.mean(np.abs(defined) <= 10) if len(defined) else None,
        "taylor": {
            "sd": predicted.std(),
            "r": metrics.r(measured, predicted),
            "centred_rmse": np.std(predicted - measured),
        },
    }


def _summary(study: dict[str, Any], unit: str) -> dict[str, Any]:
    """Which model, how wrong it typically is, and what matters most."""
    by_key = {model["model"]: model for model in study["models"]}
    best, default, mean = study["models"][0], by_key["default"], by_key["mean"]
    importances = study["shap"]["inputs"]
    threshold = MIN_IMPORTANCE * importances[0]["mean_abs"]
    leading = [one["name"] for one in importances[:3] if one["mean_abs"] > threshold]

    def amount(error: float) -> str:
        return f"{float(f'{error:.3g}'):g} {unit}".rstrip()

    sentences = [
        f"On mixes that it never saw, the default predictor is typically off by {amount(default['mae'])}; "
        f"always answering the mean is off by {amount(mean['mae'])}."
    ]
    if not study["beats_mean"]:
        leading = []
        sentences.append("There is too little data to be sure that it beats the mean: do not rely on it yet.")
    elif best is default:
        sentences.append(f"It is the most accurate of the {len(by_key)} models compared.")
    else:
        sentences.append(
            f"The most accurate model here is “{best['label']}”, with an RMSE of {amount(best['rmse'])} "
            f"against the default predictor's {amount(default['rmse'])}."
        )
    if leading:
        sentences.append(f"What matters most: {'; '.join(leading)}.")
    return {
        "best_model": best["model"],
        "typical_error": default["mae"],
        "matters_most": leading,
        "text": " ".join(sentences),
    }


def _json_safe(study: dict[str, Any]) -> dict[str, Any]:
    """Only what JSON can hold, with six significant digits and None for whatever is undefined."""
    text = json.dumps(study, default=lambda cell: None if pd.isna(cell) else str(cell))
    return json.loads(
        text, parse_float=lambda number: float(f"{float(number):.6g}"), parse_constant=lambda _: None
    )

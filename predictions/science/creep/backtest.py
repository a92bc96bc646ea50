"""Group k-fold backtest: products are held out, cut short, and forecast. Every result is ready for JSON.

A held-out product's early readings stay in the training set, as they would in a real lab.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from predictions.science import metrics
from predictions.science.creep.curves import Curve, Floats
from predictions.science.creep.examples import in_canonical_order
from predictions.science.creep.forecaster import CreepForecaster
from predictions.science.creep.koo import ESTIMATORS, PaperModel
from predictions.science.creep.methods import METHODS
from specimens.progress import Progress, no_progress
from specimens.standards import findley

Settings = Mapping[str, Any]
# The training curves, and the held-out curves, each both cut short and whole.
Fold = tuple[list[Curve], list[tuple[Curve, Curve]]]

# By the later reading's age over the last known one's.
HORIZONS = {"up to 2 times as long": 2, "2 to 5 times": 5, "5 to 30 times": 30, "over 30 times": None}
# Changes worth trying against the current settings.
CANDIDATES: tuple[Settings, ...] = ({"penalty": 0.005}, {"penalty": 0.1}, {"kernel_width": 3.0})
N_FOLDS = 6
# Day 90 is the standard's shortest test, and where Koo et al. freeze their fit. A test of under 270 days is
# cut earlier, so that it too lasts CUT_RATIO times as long as what the model sees of it.
CUT_DAY, CUT_RATIO = 90.0, 3
CUT_TOLERANCE = 1.01  # a reading some hours late is still that day's
MIN_READINGS = 3  # the fewest that leave a fitted line a residual
MIN_COVERAGE = 0.85  # what new settings must reach with their 90 % interval, unless the old ones do not


def backtest(
    curves: Sequence[Curve],
    settings: Settings | None = None,
    *,
    paper_models: bool = False,
    progress: Progress = no_progress,
) -> dict[str, Any]:
    """Scores on the readings cut off. `overall` and each horizon's `scores` hold a row for each method.

    With no curve long enough to cut, `curves` is 0 and the tables are empty.
    """
    return score_folds(list(folds_of(curves)), settings, paper_models, progress)


def score_folds(
    folds: Sequence[Fold],
    settings: Settings | None = None,
    paper_models: bool = False,
    progress: Progress = no_progress,
) -> dict[str, Any]:
    """The scores of all folds' held-out readings together: overall, by horizon and by material family."""
    tables = []
    for done, (train, cases) in enumerate(folds):
        progress(done / len(folds), "Holding out products")
        tables.append(_held_out_readings(_Methods(train, settings, paper_models), cases))
    if not tables:
        return {"curves": 0, "products": 0, "readings": 0, "overall": {}, "by_horizon": [], "by_family": {}}
    table = pd.concat(tables, ignore_index=True)
    return {
        "curves": table["code"].nunique(),
        "products": table["product"].nunique(),
        "readings": len(table),
        "overall": _scores(table),
        "by_horizon": _by_horizon(table),
        "by_family": {family: _by_horizon(part) for family, part in table.groupby("family") if family},
    }


def is_no_worse(new: Mapping[str, Any], old: Mapping[str, Any]) -> bool:
    """Whether settings may replace others, by backtests of the same curves. With none cut, they may not."""
    if not old["curves"]:
        return False
    ours, theirs = new["overall"]["ml"], old["overall"]["ml"]
    holds = ours["coverage"] >= min(theirs["coverage"], MIN_COVERAGE)
    return holds and all(ours[name] <= theirs[name] for name in ("typical_error_pct", "rmse"))


def as_of(
    curves: Sequence[Curve],
    code: str,
    day: float,
    days: ArrayLike,
    settings: Settings | None = None,
    *,
    paper_models: bool = False,
) -> dict[str, list[float | None]]:
    """What each of METHODS would have said of `days`, with every curve of this product cut at `day`."""
    days = np.asarray(days, dtype=float)
    known = next((curve.until(day) for curve in curves if curve.code == code), None)
    if known is None or not len(known.days):
        raise ValueError(f"{code} had no reading by day {day:g}.")
    train = [curve.until(day) if curve.product == known.product else curve for curve in curves]
    forecasts = _Methods(train, settings, paper_models).predict(known, days)
    if known.x0 is None:
        forecasts["iso"] = np.full(len(days), np.nan)
    columns = {"elapsed_days": days, **forecasts}
    return {
        name: [v if np.isfinite(v) else None for v in column.tolist()] for name, column in columns.items()
    }


class _Methods:
    """The methods that are compared, fitted on one training set."""

    def __init__(self, train: Sequence[Curve], settings: Settings | None, paper_models: bool) -> None:
        self.ours = CreepForecaster(**settings or {}).fit(train)
        self.papers = {name: PaperModel(name).fit(train) for name in ESTIMATORS if paper_models}

    def predict(self, curve: Curve, days: Floats) -> dict[str, Floats]:
        """Each method's forecast and the ML interval's limits, each of shape (n_days,)."""
        [ours] = self.ours.predict([curve], days)
        return {
            "iso": _findley(curve, days),
            "ml": ours.ml,
            "ml_lower": ours.lower,
            "ml_upper": ours.upper,
            "last": np.full(len(days), curve.values[-1]),
            **{name: model.predict([curve], days)[0] for name, model in self.papers.items()},
        }


def _findley(curve: Curve, days: Floats) -> Floats:
    """Findley's law, made to answer always, so that all methods are scored on the same readings.

    A missing X0 is 0, which leaves a plain power law. In a test under 90 days the fit starts at 7/90 of the
    test, and early enough for MIN_READINGS. If there is still no fit, the last reading is repeated.
    """
    hours, x0, rules = 24 * curve.days, curve.x0 or 0.0, findley.DEFAULT_RULES
    start = rules.fit_from_hours * min(1, curve.days[-1] / rules.min_test_days)
    start = hours[curve.values > x0][-MIN_READINGS:].min(initial=start)
    values = findley.fit(hours, curve.values, x0, findley.Rules(start, 0)).at(24 * days)
    return np.where(np.isfinite(values), values, curve.values[-1])


def folds_of(curves: Sequence[Curve], cut_day: float | None = None) -> Iterator[Fold]:
    """Each product is cut once: at `cut_day`, else at day 90 or a third of its test, whichever is first."""
    curves = in_canonical_order([curve for curve in curves if len(curve.days)])
    longest: dict[str, float] = {}
    for curve in curves:
        longest[curve.product] = max(longest.get(curve.product, 0), curve.days[-1])
    cuts = [(name, cut_day or CUT_TOLERANCE * min(CUT_DAY, day / CUT_RATIO)) for name, day in longest.items()]
    for fold in range(N_FOLDS):
        held = dict(cuts[fold::N_FOLDS])
        train = [curve.until(held[curve.product]) if curve.product in held else curve for curve in curves]
        cases = [
            (cut, whole)
            for cut, whole in zip(train, curves, strict=True)
            if MIN_READINGS <= len(cut.days) < len(whole.days) and cut.values[-1] > 0
        ]
        if cases:
            yield train, cases


def _held_out_readings(methods: _Methods, cases: Sequence[tuple[Curve, Curve]]) -> pd.DataFrame:
    """A row for each reading cut off, with each method's forecast of it."""
    tables = []
    for cut, whole in cases:
        days, values = whole.days[len(cut.days) :], whole.values[len(cut.days) :]
        names = {"code": cut.code, "product": cut.product, "family": str(cut.descriptors.get("family", ""))}
        facts = names | {"age_ratio": days / cut.days[-1], "measured": values}
        tables.append(pd.DataFrame(facts | methods.predict(cut, days)))
    return pd.concat(tables)


def _by_horizon(table: pd.DataFrame) -> list[dict[str, Any]]:
    edges = [0, *(top or np.inf for top in HORIZONS.values())]
    horizons = pd.cut(table["age_ratio"], edges, labels=list(HORIZONS))
    return [
        {
            "horizon": name,
            "up_to": HORIZONS[name],
            "products": part["product"].nunique(),
            "readings": len(part),
            "scores": _scores(part),
        }
        for name, part in table.groupby(horizons, observed=True)
    ]


def _scores(table: pd.DataFrame) -> dict[str, dict[str, float | None]]:
    """Each method's metrics. Coverage is averaged over curves, so that each curve counts once."""
    measured, by_curve = table["measured"], table["code"]
    level = measured.abs().groupby(by_curve).mean().clip(lower=1e-12)

    def typical_pct(amount: pd.Series) -> float:
        """The median over curves of 100 * RMS(amount) / mean|measured|."""
        return float(100 * ((amount**2).groupby(by_curve).mean() ** 0.5 / level).median())

    scores = {
        name: metrics.scores(measured, table[name])
        | {"typical_error_pct": typical_pct(table[name] - measured), "coverage": None, "width_pct": None}
        for name in METHODS
        if name in table
    }
    inside = measured.between(table["ml_lower"], table["ml_upper"])
    scores["ml"]["coverage"] = float(inside.groupby(by_curve).mean().mean())
    scores["ml"]["width_pct"] = typical_pct(table["ml_upper"] - table["ml_lower"])
    return scores

"""Early strength in a plain table, whose rows are of one batch if they differ only in age."""

from typing import Any

import pandas as pd
from numpy.typing import NDArray

from predictions.science.mixes.early_strength import Batch, EarlyStrengthModel, Finished
from predictions.science.mixes.predictor import MixPredictor
from specimens.standards.strength_gain import EARLY_DAYS, REFERENCE_DAYS


def bands_from_early_results(
    model: MixPredictor,
    known: pd.DataFrame,
    strengths: NDArray,
    asked: pd.DataFrame,
    age: str,
    mix: str | None,
) -> pd.DataFrame:
    """Estimate those `asked` rows that are of day 28, and whose batch has early results and no later one.

    `age` and `mix` name columns of both tables. The result has the columns of `MixPredictor.band`.
    """
    rows = pd.concat([known, asked], ignore_index=True)
    batches = rows.assign(**{age: 0}).groupby(list(rows), dropna=False).ngroup()
    recipes = rows.drop(columns=[age, mix] if mix else age)
    results = pd.DataFrame({"batch": batches[: len(known)], "age": rows[age][: len(known)], "mpa": strengths})
    means = results[results["age"].between(*EARLY_DAYS)].groupby(["batch", "age"])["mpa"].mean()
    early: dict[Any, Any] = {key: own.droplevel(0).to_dict() for key, own in means.groupby("batch")}

    def batch_of(row: int) -> Batch | None:
        found = early.get(batches[row])
        concrete, recipe = rows[mix][row] if mix else batches[row], recipes.loc[row].to_dict()
        return Batch(concrete, found, recipe) if found and found[max(found)] > 0 else None

    final = results[results["age"] == REFERENCE_DAYS].groupby("batch")["mpa"]
    finished = [Finished(batch, own.mean()) for _, own in final if (batch := batch_of(own.index[0]))]
    ended = {*results["batch"][results["age"] > EARLY_DAYS[1]]}
    early_model, bands = EarlyStrengthModel(finished), {}
    for row, at in enumerate(asked.index, start=len(known)):
        if rows[age][row] == REFERENCE_DAYS and batches[row] not in ended and (batch := batch_of(row)):
            both = asked.loc[[at, at]].assign(**{age: [batch.age_days, REFERENCE_DAYS]})
            found = early_model.estimate(batch, model.at_two_ages(both, age))
            bands[at] = (found.median, *found.band)
    return pd.DataFrame.from_dict(
        bands, orient="index", columns=["prediction", "lower", "upper"], dtype=float
    )

"""How well the 28-day strength follows from results up to day 7, on mixes that were held out.

python -m benchmarks.early_strength TABLE.csv

The table has the columns `mix` and `age_days`, the recipe, and the strength last.
"""

import sys

import numpy as np
import pandas as pd

from predictions.science import metrics
from predictions.science.mixes.early_strength import Batch, EarlyStrengthModel, Finished

FOLDS, EARLY_DAYS = 5, 7


def finished(table: pd.DataFrame, with_recipe: bool) -> list[Finished]:
    names, found = [name for name in table.columns[:-1] if name not in ("mix", "age_days")], []
    for (mix, *amounts), rows in table.groupby(["mix", *names]):
        means = rows.groupby("age_days")[table.columns[-1]].mean().to_dict()
        early = {age: mpa for age, mpa in means.items() if age <= EARLY_DAYS and mpa > 0}
        if early and 28 in means:
            recipe = dict(zip(names, map(float, amounts), strict=True)) if with_recipe else None
            found.append(Finished(Batch(mix, early, recipe), means[28]))
    return found


def score(batches: list[Finished], history_size: int | None) -> str:
    mixes, rows = np.random.default_rng(0).permutation(sorted({one.batch.concrete for one in batches})), []
    for fold in range(FOLDS):
        held = {*mixes[fold::FOLDS]}
        others = [one for one in batches if one.batch.concrete not in held]
        drawn = np.random.default_rng(fold).permutation(len(others))[:history_size]
        model = EarlyStrengthModel([others[at] for at in drawn])
        for one in (one for one in batches if one.batch.concrete in held):
            found = model.estimate(one.batch)
            rows.append((one.strength, one.batch.by_en1992, found.median, *found.band))
    measured, standard, ours, lower, upper = np.transpose(rows)
    gain = metrics.rmse(measured, standard) / metrics.rmse(measured, ours)
    return f"{gain:.2f} times less error, band holds {np.mean((lower < measured) & (measured < upper)):.0%}"


if __name__ == "__main__":
    table = pd.read_csv(sys.argv[1])
    for with_recipe, size in ((False, 0), (False, 10), (False, None), (True, None)):
        name = f"{'With' if with_recipe else 'No'} recipe, history of {'all' if size is None else size}"
        print(f"{name}: {score(finished(table, with_recipe), size)}")

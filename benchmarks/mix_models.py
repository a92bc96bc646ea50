"""Time the mix models, and replay the proposals on real results.

    python benchmarks/mix_models.py TABLE.csv [accuracy tuning training study replay]

TABLE has `mix`, the inputs, and the measured property last. The replay needs Yeh's concrete table, with
columns `cement` and `age_days`. Times are CPU seconds.
"""

import argparse
import math
import resource
from time import process_time

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import cross_val_predict
from threadpoolctl import threadpool_limits

from predictions.science import metrics, storage
from predictions.science.mixes import comparison, forest_tuning, pelican
from predictions.science.mixes.predictor import MixPredictor
from predictions.science.mixes.proposals import Objective, Target, rank
from predictions.science.mixes.study import run_study
from predictions.science.mixes.validation import folds_by_mix, mix_numbers, sample_of_mixes
from specimens.progress import no_progress

SAMPLED_TRIES = 40
WANTED_MPA = 50
SEEDS = 20
STARTING_MIXES = 20


def parts(table: pd.DataFrame, rows: int) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    table = table.iloc[sample_of_mixes(mix_numbers(table, table["mix"]), rows)]
    inputs = table.iloc[:, :-1].drop(columns="mix")
    return inputs, table.iloc[:, -1].to_numpy(), mix_numbers(inputs, table["mix"])


def accuracy(table: pd.DataFrame) -> None:
    inputs, y, mixes = parts(table, len(table))
    folds = folds_by_mix(mixes)
    found = pd.concat(
        MixPredictor().fit(inputs.iloc[train], y[train], mixes[train]).band(inputs.iloc[test]).set_axis(test)
        for train, test in folds
    ).sort_index()
    by_forest = cross_val_predict(RandomForestRegressor(random_state=0), inputs, y, cv=folds)
    print(
        f"RMSE {metrics.rmse(y, found['prediction']):.2f} (forest {metrics.rmse(y, by_forest):.2f}), "
        f"90% band holds {np.mean((found['lower'] <= y) & (y <= found['upper'])):.0%}"
    )


def tuning(table: pd.DataFrame) -> None:
    inputs, y, mixes = parts(table, 70)
    X, folds = comparison.prepare(inputs, y, np.arange(len(y))), folds_by_mix(mixes)
    for parameter in forest_tuning.PARAMETERS:
        start = process_time()
        forest_tuning.tuning_study(X, y, mixes, parameter, no_progress)
        print(f"{parameter}: 3 starts × 5 populations × 200 iterations in {process_time() - start:.1f} s")

        start = process_time()
        fitness = forest_tuning.fitness_table(X, y, folds, parameter)
        tries = all_tries(fitness)
        ours, start = process_time() - start, process_time()
        sample = np.random.default_rng(0).choice(tries, SAMPLED_TRIES)
        forests = (forest_tuning.forest(*setting, parameter, X.shape[1]) for setting in sample.tolist())
        refitted = [metrics.rmse(y, cross_val_predict(forest, X, y, cv=folds)) for forest in forests]
        plain = (process_time() - start) / SAMPLED_TRIES * len(tries)
        print(
            f"  one run of {len(tries):,} tries: {ours:.2f} s, against {plain:,.0f} s by refitting, "
            f"{plain / ours:,.0f} times as fast; fitness differs by at most "
            f"{np.abs(forest_tuning.look_up(fitness, sample) - refitted).max():.0e}"
        )


def all_tries(fitness: np.ndarray) -> np.ndarray:
    tries = []

    def recorded(positions: np.ndarray) -> np.ndarray:
        tries.append(np.rint(positions).astype(int))
        return forest_tuning.look_up(fitness, positions)

    pelican.minimise(recorded, (1, 1), fitness.shape)
    return np.vstack(tries)


def training(table: pd.DataFrame) -> None:
    # Shaken copies of the table, as new mixes, stand in for a large lab. They serve for timing only.
    copies = pd.concat(
        table.assign(mix=table["mix"] + f"-{copy}") for copy in range(10_000 // len(table) + 1)
    )
    amounts = copies.select_dtypes("number")
    copies[amounts.columns] = amounts * np.random.default_rng(0).normal(1, 0.02, amounts.shape)
    for source, rows in ((table, 70), (table, 1000), (copies, 10_000)):
        inputs, y, mixes = parts(source, rows)
        start = process_time()
        model = MixPredictor().fit(inputs, y, mixes)
        trained, saved, start = process_time() - start, storage.dumps(model), process_time()
        model = storage.loads(saved)
        loaded, start = process_time() - start, process_time()
        model.answers(inputs[:1])
        print(
            f"{len(y):,} rows: trained in {trained:.1f} s, {len(saved) / 1e6:.1f} MB saved, loaded in "
            f"{loaded:.2f} s, one row in {1000 * (process_time() - start):.0f} ms; "
            f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB"
        )


def study(table: pd.DataFrame) -> None:
    for rows in (70, 1000):
        start = process_time()
        found = run_study(*parts(table, rows))
        print(f"study of {found['row_count']:,} rows: {process_time() - start:.0f} s")


def replay(table: pd.DataFrame) -> None:
    """Cast the top proposal again and again, until one of the 2% leanest mixes that reach 50 MPa is cast."""
    mixes = table[table["age_days"] == 28].drop(columns="age_days").groupby("mix").mean()
    inputs, strength = mixes.iloc[:, :-1], mixes.iloc[:, -1]
    cement_if_strong = inputs["cement"].where(strength >= WANTED_MPA)
    best = cement_if_strong.nsmallest(math.ceil(0.02 * len(mixes))).index
    counts = []
    for seed in range(SEEDS):
        cast = mixes.drop(best).sample(STARTING_MIXES, random_state=seed).index.tolist()
        while cast[-1] not in best:
            model = MixPredictor().fit(inputs.loc[cast], strength[cast], cast)
            leanest = cement_if_strong[cast].min()
            objective = Objective({"cement": 1}, incumbent=None if np.isnan(leanest) else leanest)
            left = inputs.drop(cast)
            [top] = rank({"strength": model}, left, [Target("strength", WANTED_MPA)], objective, count=1)
            cast.append(left.index[top["row"]])
        counts.append(len(cast) - STARTING_MIXES)
    by_chance = (len(mixes) - STARTING_MIXES + 1) / (len(best) + 1)
    print(
        f"best {len(best)} of {len(mixes)} mixes reached in {np.mean(counts):.1f} casts "
        f"(worst {max(counts)}); random picking needs {by_chance:.0f}"
    )


if __name__ == "__main__":
    steps = {step.__name__: step for step in (accuracy, tuning, training, study, replay)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("steps", nargs="*", default=list(steps))
    arguments = parser.parse_args()
    with threadpool_limits(1):
        for name in arguments.steps:
            steps[name](pd.read_csv(arguments.table))

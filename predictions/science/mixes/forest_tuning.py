"""The random forest of Mei et al., tuned by pelicans.

A search asks for tens of thousands of forests, but there are only 1,000 settings, and a forest of n trees
is the first n of a larger one. So ten forests for each fold hold every answer, and the search looks them up.
"""

from functools import partial
from itertools import product
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn import config_context
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.validation import check_is_fitted, validate_data

from predictions.science.mixes import pelican
from predictions.science.mixes.validation import Fold, Progress, folds_by_mix, part_of, silent

SEED = 0
MOST_TREES = 100
MOST_MAXDEPTH = 10
POPULATIONS = (20, 40, 60, 80, 100)
# The paper calls its second setting "Maxdepth", but describes it as the inputs tried at each split.
READINGS = ("max_features", "max_depth")


def forest(trees: int, maxdepth: int, reading: str, input_count: int) -> RandomForestRegressor:
    limit = min(maxdepth, input_count) if reading == "max_features" else maxdepth
    return RandomForestRegressor(trees, random_state=SEED, **{reading: limit})


def fitness_table(
    X: NDArray,
    y: NDArray,
    folds: list[Fold],
    reading: str,
    most_trees: int = MOST_TREES,
    progress: Progress = silent,
) -> NDArray:
    """The held-out RMSE of every `forest`, at [trees − 1, maxdepth − 1]."""
    X = np.asarray(X, dtype=np.float32)
    squares = np.zeros((most_trees, MOST_MAXDEPTH))
    for done, (train, test) in enumerate(folds):
        progress(done / len(folds), "Tuning the forest")
        squares += _squared_errors(X[train], y[train], X[test], y[test], reading, most_trees)
    return np.sqrt(squares / len(y))


def _squared_errors(
    X: NDArray, y: NDArray, held_X: NDArray, held_y: NDArray, reading: str, most_trees: int
) -> NDArray:
    # The trees are grown one by one, from the seeds and rows that the forest would draw, because on a
    # small table a forest's checks, copies and new generators are most of its work.
    random = np.random.RandomState(SEED)
    seeds = random.randint(np.iinfo(np.int32).max, size=most_trees)
    tree = DecisionTreeRegressor(random_state=random)
    predicted = np.empty((most_trees, MOST_MAXDEPTH, len(held_y)))
    with config_context(skip_parameter_validation=True):
        for seed, by_tree in zip(seeds, predicted, strict=True):
            random.seed(seed)
            draws = np.bincount(random.randint(0, len(y), len(y)), minlength=len(y)).astype(float)
            for maxdepth in range(1, MOST_MAXDEPTH + 1):
                random.seed(seed)
                setattr(tree, reading, maxdepth)
                tree.fit(X, y, sample_weight=draws, check_input=False)
                by_tree[maxdepth - 1 :] = tree.tree_.predict(held_X)[:, 0]
                if maxdepth == X.shape[1] if reading == "max_features" else tree.tree_.max_depth < maxdepth:
                    break  # A higher limit would grow the same tree.
    by_forest = predicted.cumsum(axis=0) / np.arange(1, most_trees + 1)[:, None, None]
    return np.sum((by_forest - held_y) ** 2, axis=2)


def look_up(table: NDArray, positions: NDArray) -> NDArray:
    trees, maxdepth = np.rint(positions).astype(int).T
    return table[trees - 1, maxdepth - 1]


def search(table: NDArray, start: str, population: int, iterations: int = 200) -> dict[str, Any]:
    found = pelican.minimise(
        partial(look_up, table),
        (1, 1),
        table.shape,
        start=start,
        population=population,
        iterations=iterations,
    )
    trees, maxdepth = np.rint(found.position).astype(int).tolist()
    # The curve is a staircase, so its corners say everything.
    corners = np.union1d(np.flatnonzero(np.diff(found.convergence, prepend=np.inf)), [iterations - 1])
    return {
        "start": start,
        "population": population,
        "trees": trees,
        "maxdepth": maxdepth,
        "rmse": found.fitness,
        "convergence": [{"iteration": int(at) + 1, "rmse": float(found.convergence[at])} for at in corners],
    }


def tuning_study(
    X: NDArray, y: NDArray, mixes: NDArray, reading: str, progress: Progress = silent
) -> dict[str, Any]:
    """Every start with every population, and the true optimum that they were looking for."""
    table = fitness_table(X, y, folds_by_mix(mixes), reading, progress=part_of(progress, 0, 0.9))
    progress(0.9, "Tuning the forest")
    trees, maxdepth = (int(place) + 1 for place in np.unravel_index(table.argmin(), table.shape))
    return {
        "reading": reading,
        "optimum": {"trees": trees, "maxdepth": maxdepth, "rmse": float(table.min())},
        "runs": [search(table, *run) for run in product(pelican.STARTS, POPULATIONS)],
    }


class PelicanForest(RegressorMixin, BaseEstimator):
    """A random forest that tunes itself on held-out mixes of its own training rows."""

    def __init__(
        self,
        start: str = "latin_hypercube",
        reading: str = "max_features",
        population: int = 80,
        iterations: int = 200,
        most_trees: int = MOST_TREES,
        folds: int = 3,
    ) -> None:
        self.start = start
        self.reading = reading
        self.population = population
        self.iterations = iterations
        self.most_trees = most_trees
        self.folds = folds

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        inputs, measured = validate_data(self, X, y, y_numeric=True, ensure_min_samples=2)
        mixes = np.arange(len(measured)) if groups is None else np.asarray(groups)
        table = fitness_table(
            inputs, measured, folds_by_mix(mixes, self.folds), self.reading, self.most_trees
        )
        found = search(table, self.start, self.population, self.iterations)
        self.best_params_ = {"trees": found["trees"], "maxdepth": found["maxdepth"]}
        self.forest_ = forest(found["trees"], found["maxdepth"], self.reading, self.n_features_in_)
        self.forest_.fit(inputs, measured)
        return self

    def predict(self, X: ArrayLike) -> NDArray:
        check_is_fitted(self)
        return self.forest_.predict(validate_data(self, X, reset=False))

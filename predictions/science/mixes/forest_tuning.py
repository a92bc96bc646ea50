"""The random forest of Mei et al., tuned by the pelican optimisation algorithm.

A search asks for tens of thousands of forests, but there are only 1,000 settings, and a forest of n trees
is the first n of a larger one. So ten forests for each fold hold every answer, and the search looks them up.
"""

from dataclasses import dataclass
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
from predictions.science.mixes.validation import Fold, folds_by_mix
from specimens.progress import Progress, no_progress, part_of

SEED = 0
# The paper's search ranges and population sizes.
MAX_TREES = 100
MAX_LIMIT = 10
POPULATIONS = (20, 40, 60, 80, 100)
# The paper calls its second setting "Maxdepth", but describes it as the inputs tried at each split.
PARAMETERS = ("max_features", "max_depth")


def forest(trees: int, maxdepth: int, parameter: str, n_features: int) -> RandomForestRegressor:
    """The forest of one setting. `parameter`, one of PARAMETERS, says what `maxdepth` limits."""
    limit = min(maxdepth, n_features) if parameter == "max_features" else maxdepth
    return RandomForestRegressor(trees, random_state=SEED, **{parameter: limit})


def fitness_table(
    X: NDArray,
    y: NDArray,
    folds: list[Fold],
    parameter: str,
    max_trees: int = MAX_TREES,
    progress: Progress = no_progress,
) -> NDArray:
    """The out-of-fold RMSE of every `forest`, at [trees − 1, maxdepth − 1] of (max_trees, MAX_LIMIT)."""
    X = np.asarray(X, dtype=np.float32)
    squares = np.zeros((max_trees, MAX_LIMIT))
    for done, (train, test) in enumerate(folds):
        progress(done / len(folds), "Tuning the forest")
        squares += _squared_errors(X[train], y[train], X[test], y[test], parameter, max_trees)
    return np.sqrt(squares / len(y))


def _squared_errors(
    X: NDArray, y: NDArray, X_test: NDArray, y_test: NDArray, parameter: str, max_trees: int
) -> NDArray:
    """One fold's sum of squared errors for every setting, shape (max_trees, MAX_LIMIT)."""
    # The trees are grown one by one, from the seeds and rows that the forest would draw, because on a
    # small table a forest's checks, copies and new generators are most of its work.
    random = np.random.RandomState(SEED)
    seeds = random.randint(np.iinfo(np.int32).max, size=max_trees)
    tree = DecisionTreeRegressor(random_state=random)
    predicted = np.empty((max_trees, MAX_LIMIT, len(y_test)))
    with config_context(skip_parameter_validation=True):
        for seed, by_tree in zip(seeds, predicted, strict=True):
            random.seed(seed)
            bootstrap = np.bincount(random.randint(0, len(y), len(y)), minlength=len(y)).astype(float)
            for maxdepth in range(1, MAX_LIMIT + 1):
                random.seed(seed)
                setattr(tree, parameter, maxdepth)
                tree.fit(X, y, sample_weight=bootstrap, check_input=False)
                by_tree[maxdepth - 1 :] = tree.tree_.predict(X_test)[:, 0]
                if maxdepth == X.shape[1] if parameter == "max_features" else tree.tree_.max_depth < maxdepth:
                    break  # A higher limit would grow the same tree.
    by_forest = predicted.cumsum(axis=0) / np.arange(1, max_trees + 1)[:, None, None]
    return np.sum((by_forest - y_test) ** 2, axis=2)


def look_up(table: NDArray, positions: NDArray) -> NDArray:
    """The fitness of the setting nearest to each of `positions`, which has shape (population, 2)."""
    trees, maxdepth = np.rint(positions).astype(int).T
    return table[trees - 1, maxdepth - 1]


def search(table: NDArray, start: str, population: int, iterations: int = 200) -> dict[str, Any]:
    """One run of the optimiser on a `fitness_table`, ready for JSON."""
    fitness, low, high = partial(look_up, table), (1, 1), table.shape
    found = pelican.minimise(fitness, low, high, start=start, population=population, iterations=iterations)
    trees, maxdepth = np.rint(found.x).astype(int).tolist()
    # The convergence curve is a step function, so only its steps are stored.
    steps = np.union1d(np.flatnonzero(np.diff(found.convergence, prepend=np.inf)), [iterations - 1])
    return {
        "start": start,
        "population": population,
        "trees": trees,
        "maxdepth": maxdepth,
        "rmse": float(found.fun),
        "convergence": [{"iteration": int(at) + 1, "rmse": float(found.convergence[at])} for at in steps],
    }


def tuning_study(
    X: NDArray, y: NDArray, mixes: NDArray, parameter: str, progress: Progress
) -> dict[str, Any]:
    """Every start with every population, and the true optimum that they were looking for."""
    table = fitness_table(X, y, folds_by_mix(mixes), parameter, progress=part_of(progress, 0, 0.9))
    progress(0.9, "Tuning the forest")
    trees, maxdepth = (int(place) + 1 for place in np.unravel_index(table.argmin(), table.shape))
    return {
        "reading": parameter,
        "optimum": {"trees": trees, "maxdepth": maxdepth, "rmse": float(table.min())},
        "runs": [search(table, *run) for run in product(pelican.STARTS, POPULATIONS)],
    }


@dataclass(eq=False, repr=False)
class PelicanForest(RegressorMixin, BaseEstimator):
    """A random forest that tunes itself on held-out mixes of its own training rows."""

    start: str = "latin_hypercube"
    parameter: str = "max_features"
    population: int = 80
    iterations: int = 200
    max_trees: int = MAX_TREES
    folds: int = 3

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        inputs, measured = validate_data(self, X, y, y_numeric=True, ensure_min_samples=2)
        mixes = np.arange(len(measured)) if groups is None else np.asarray(groups)
        folds = folds_by_mix(mixes, self.folds)
        table = fitness_table(inputs, measured, folds, self.parameter, self.max_trees)
        found = search(table, self.start, self.population, self.iterations)
        self.best_params_ = {"trees": found["trees"], "maxdepth": found["maxdepth"]}
        self.forest_ = forest(found["trees"], found["maxdepth"], self.parameter, self.n_features_in_)
        self.forest_.fit(inputs, measured)
        return self

    def predict(self, X: ArrayLike) -> NDArray:
        check_is_fitted(self)
        return self.forest_.predict(validate_data(self, X, reset=False))

"""The models of Mei et al. (2023) and Moj et al. (2024), compared by nested cross-validation.

Each is scaled, screened and tuned on the training mixes alone. The grids of the tree, the forest and the
Levenberg–Marquardt network span the ranges of Moj et al. All are coarse, which bounds a study's time.
"""

import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import ElasticNet, Lasso, LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from predictions.science import metrics
from predictions.science.mixes.encoding import Encoder
from predictions.science.mixes.forest_tuning import PelicanForest
from predictions.science.mixes.networks import ExtremeLearningMachine, LevenbergMarquardtNetwork
from predictions.science.mixes.statistics import screen
from predictions.science.mixes.validation import Fold, folds_by_mix
from specimens.progress import Progress

INNER_FOLDS = 3  # for tuning, within each outer training fold
MAX_FEATURES = 30  # those most correlated with the result; bounds the time of a wide table
HIGHER_IS_BETTER = {"r": True, "r2": True, "vaf": True, "rmse": False, "mae": False, "mape": False}


class PaperModel(NamedTuple):
    label: str
    estimator: BaseEstimator
    grid: dict[str, list[Any]]


_PENALTIES = {"alpha": [0.001, 0.01, 0.1]}
_DEPTHS = {"max_depth": [1, 2, 3, 5, 8, 12, 20]}
_GAMMAS = {"gamma": [0.03, 0.1, 0.3, 1]}
PAPER_MODELS = {
    "linear": PaperModel("Linear", LinearRegression(), {}),
    "lasso": PaperModel("Linear, L1 penalty", Lasso(), _PENALTIES),
    "ridge": PaperModel("Linear, L2 penalty", Ridge(), {"alpha": [0.1, 1, 10]}),
    "elastic_net": PaperModel("Linear, L1 and L2 penalties", ElasticNet(), _PENALTIES),
    "tree": PaperModel("Decision tree", DecisionTreeRegressor(random_state=0), _DEPTHS),
    "forest": PaperModel(
        "Random forest",
        RandomForestRegressor(min_samples_split=5, min_samples_leaf=2, random_state=0),
        {"n_estimators": [20, 60, 200]},
    ),
    "pelican_features": PaperModel("Pelican-tuned forest (inputs per split)", PelicanForest(), {}),
    "pelican_depth": PaperModel("Pelican-tuned forest (depth)", PelicanForest(parameter="max_depth"), {}),
    "network": PaperModel(
        "One-layer network",
        MLPRegressor(activation="tanh", solver="lbfgs", alpha=0.1, random_state=0),
        {"hidden_layer_sizes": [(3,), (8,), (20,)]},
    ),
    "lm_network": PaperModel(
        "Levenberg–Marquardt network", LevenbergMarquardtNetwork(), {"units": [1, 4, 15, 35]}
    ),
    "svr": PaperModel("Support vector regression", SVR(), {"C": [1, 10, 50], **_GAMMAS}),
    "elm": PaperModel("Extreme learning machine", ExtremeLearningMachine(), {"units": [5, 10, 20, 40, 80]}),
    # KELM is kernel ridge regression with alpha = 1/C.
    "kelm": PaperModel(
        "Kernel extreme learning machine", KernelRidge(kernel="rbf"), {"alpha": [0.01, 0.1, 1], **_GAMMAS}
    ),
}


def prepare(inputs: pd.DataFrame, measured: NDArray, train: NDArray) -> NDArray:
    """The design matrix of all rows, (n_rows, n_features), screened and scaled to [−1, 1] on `train`."""
    encoded = np.nan_to_num(Encoder(logarithms=False).fit(inputs.iloc[train]).transform(inputs))
    kept, _ = screen(pd.DataFrame(encoded[train]), measured[train])
    encoded = encoded[:, sorted(kept[:MAX_FEATURES]) or [0]]
    return MinMaxScaler((-1, 1)).fit(encoded[train]).transform(encoded)


def tuned(model: PaperModel, X: NDArray, y: NDArray, mixes: NDArray) -> BaseEstimator:
    """The model with the settings that do best on inner folds by mix, refitted on all of X."""
    if isinstance(model.estimator, PelicanForest):
        return clone(model.estimator).fit(X, y, mixes)
    folds = folds_by_mix(mixes, INNER_FOLDS)
    # A cap on steps bounds the study's time, and the held-out score shows what that costs.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return GridSearchCV(model.estimator, model.grid, scoring="neg_mean_squared_error", cv=folds).fit(X, y)


def held_out_predictions(
    inputs: pd.DataFrame, measured: NDArray, mixes: NDArray, folds: list[Fold], progress: Progress
) -> tuple[dict[str, NDArray], dict[str, list[dict[str, Any]]]]:
    """For each paper model, its out-of-fold predictions, (n_rows,), and the settings of each fold."""
    predicted = {key: np.empty(len(measured)) for key in PAPER_MODELS}
    settings: dict[str, list[dict[str, Any]]] = {key: [] for key in PAPER_MODELS}
    for done, (train, test) in enumerate(folds):
        X = prepare(inputs, measured, train)
        mean, scale = measured[train].mean(), measured[train].std() or 1
        for place, (key, model) in enumerate(PAPER_MODELS.items()):
            progress((done + place / len(PAPER_MODELS)) / len(folds), f"Comparing models: {model.label}")
            fitted = tuned(model, X[train], (measured[train] - mean) / scale, mixes[train])
            predicted[key][test] = mean + scale * fitted.predict(X[test])
            settings[key].append(fitted.best_params_)
    return predicted, settings


def ranking(measured: NDArray, predicted: dict[str, NDArray]) -> list[dict[str, Any]]:
    """Lowest RMSE first. In the rank score of Mei et al., each metric gives the worst model one point."""
    table = pd.DataFrame([metrics.scores(measured, values) for values in predicted.values()], dtype=float)
    points = [
        table[name].rank(ascending=higher, method="min", na_option="top")
        for name, higher in HIGHER_IS_BETTER.items()
    ]
    table = table[list(HIGHER_IS_BETTER)].assign(model=list(predicted), rank_score=sum(points))
    return table.astype({"rank_score": int}).sort_values("rmse", kind="stable").to_dict("records")

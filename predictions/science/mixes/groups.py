"""Training a model for each group of like mixes.

A group is cross-validated alone and together with the rest of its pool, and keeps whichever predicts its own
results better. So other mixes in the lab can help it, but cannot spoil it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from predictions.science import metrics
from predictions.science.mixes.blend import Blend
from predictions.science.mixes.calibration import Calibration, HeldOut, significantly_better
from predictions.science.mixes.likeness import Likeness
from predictions.science.mixes.validation import folds_by_mix, held_out_mean
from specimens.progress import Progress, part_of

N_MAIN_PARTS = 4  # by which a group is named
CHECKING_SHARE = 0.85  # of the progress bar

Members = tuple[int, ...]  # the groups that one model learns from


class Training(NamedTuple):
    """`inputs` has n_rows rows, and the arrays have shape (n_rows,). `values` are the transformed results."""

    inputs: pd.DataFrame
    measured: NDArray
    values: NDArray
    mixes: NDArray
    inverse_transform: Callable[[NDArray], NDArray]


@dataclass
class Group:
    """`blend` is the position of the ensemble that answers for it. The scores are of held-out mixes."""

    blend: int
    calibration: Calibration
    main_parts: list[str]
    mix_count: int
    beats_mean: bool
    scores: dict[str, float | None]
    mean_scores: dict[str, float | None]

    def summary(self) -> dict[str, Any]:
        return {
            "main_parts": self.main_parts,
            "mixes": self.mix_count,
            "beats_mean": self.beats_mean,
            "scores": self.scores,
            "mean_scores": self.mean_scores,
        }


def fit_groups(
    training: Training, likeness: Likeness, settings: dict[str, Any], progress: Progress
) -> tuple[list[Group], list[Blend], HeldOut, NDArray]:
    """The groups, their ensembles, and each row as held out: by the model, and by its group's mean."""
    inputs, measured, values, mixes, inverse_transform = training
    features, shares = likeness.recipes_.within_families(inputs), likeness.recipes_.shares(inputs)

    def rows_of(members: Members) -> NDArray:
        return np.flatnonzero(np.isin(likeness.groups_, members))

    def fit(rows: NDArray) -> Blend:
        return Blend(**settings).fit(features.iloc[rows], values[rows], mixes[rows])

    def cross_validate(rows: NDArray, progress: Progress) -> HeldOut:
        found, folds = HeldOut(*np.full((3, len(values)), np.nan)), folds_by_mix(mixes[rows])
        for done, (train, test) in enumerate(folds):
            progress(done / len(folds), "Checking the default predictor on held-out mixes")
            blend, at = fit(rows[train]), rows[test]
            found.mean[at], found.std[at] = blend.predict_with_std(features.iloc[at])
            found.distance[at] = blend.nearest_distance(features.iloc[at])
        return found

    pools = likeness.group_pools_
    options = [
        [(number,), tuple(np.flatnonzero(pools == pool).tolist())] for number, pool in enumerate(pools)
    ]
    tried = sorted({members for pair in options for members in pair})
    marks = np.linspace(0, CHECKING_SHARE, len(tried) + 1)
    checks = {
        members: cross_validate(rows_of(members), part_of(progress, *marks[place : place + 2]))
        for place, members in enumerate(tried)
    }

    groups, chosen = [], []
    held_out, baseline = np.full((3, len(values)), np.nan), np.full(len(values), np.nan)
    for number, pair in enumerate(options):
        rows = rows_of((number,))
        y, mix_count = measured[rows], len(np.unique(mixes[rows]))
        predicted = {members: inverse_transform(checks[members].mean[rows]) for members in pair}
        best = pair[np.argmin([metrics.rmse(y, predicted[members]) for members in pair])]
        chosen += [] if best in chosen else [best]
        held_out[:, rows] = own = checks[best].of(rows)
        baseline[rows] = held_out_mean(y, folds_by_mix(mixes[rows]))
        group = Group(
            blend=chosen.index(best),
            calibration=Calibration(own, values[rows], mix_count),
            main_parts=_main_parts(shares[rows], likeness.recipes_.parts),
            mix_count=mix_count,
            beats_mean=significantly_better(predicted[best] - y, baseline[rows] - y, mixes[rows]),
            scores=metrics.scores(y, predicted[best]),
            mean_scores=metrics.scores(y, baseline[rows]),
        )
        groups.append(group)
    progress(CHECKING_SHARE, "Training the default predictor")
    return groups, [fit(rows_of(members)) for members in chosen], HeldOut(*held_out), baseline


def _main_parts(shares: NDArray, parts: list[str]) -> list[str]:
    usual = pd.Series(shares.mean(axis=0), index=parts).nlargest(N_MAIN_PARTS)
    return [part for part, share in usual.items() if part and share]

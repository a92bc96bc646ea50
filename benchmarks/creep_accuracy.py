"""The backtest on real curves, for a full lab and for new ones.

uv run python benchmarks/creep_accuracy.py FOLDER CUT_DAY [--paper-models]
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from threadpoolctl import threadpool_limits

from predictions.science.creep.backtest import Fold, folds_of, score_folds
from predictions.science.creep.curves import Curve
from predictions.science.creep.files import fit_curves
from specimens.tables.creep import parse_readings, parse_specimens
from specimens.tables.reader import read_table


def pairs(curves: list[Curve], cut_day: float) -> Iterator[Fold]:
    """Labs of two products: one cut, and the next in the file finished."""
    products = list(dict.fromkeys(curve.product for curve in curves))
    for new, finished in zip(products, products[1:] + products[:1], strict=True):
        folds = folds_of([curve for curve in curves if curve.product in (new, finished)], cut_day)
        yield from ((shown, cases) for shown, cases in folds if cases[0][0].product == new)


def main(folder: Path, cut_day: float, paper_models: bool) -> None:
    specimens = parse_specimens(read_table(folder / "specimens.csv"))
    readings = parse_readings(read_table(folder / "readings.csv"))
    curves = [fitted.curve for fitted in fit_curves(specimens, readings)]
    folds = list(folds_of(curves, cut_day))
    cases = [case for _, held in folds for case in held]
    labs: dict[str, list[Fold]] = {
        "other products finished": folds,
        "two products": list(pairs(curves, cut_day)),
        "no finished curve": [([curve.until(cut_day) for curve in curves], cases)],
        "no other curve": [([], cases)],
    }
    for lab, its_folds in labs.items():
        is_full = its_folds is folds
        for method, row in score_folds(its_folds, paper_models=paper_models and is_full)["overall"].items():
            if is_full or method == "ml":
                shown = ("typical_error_pct", "rmse", "coverage", "width_pct")
                print(f"{lab}, {method}:", *(f"{name} {row[name]:.3g}" for name in shown if row[name]))


if __name__ == "__main__":
    with threadpool_limits(1):
        main(Path(sys.argv[1]), float(sys.argv[2]), "--paper-models" in sys.argv)

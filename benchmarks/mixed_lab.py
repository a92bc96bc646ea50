"""Do unlike mixes spoil a model? `uv run python -m benchmarks.mixed_lab TABLE.csv...`

`labsys import_history` puts each table into its own project of one lab, beside some simulated mortars and
resins. Each table's held-out error in the lab's model is then compared with that of a model of it alone. A
table's last column is the compressive strength, and its amounts are in kg/m³.
"""

import sys
import tempfile
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd

from tests.processes import Lab

MAX_RATIO = 1.1
SIMULATED_MIXES = 12


def simulated_tables(folder: Path) -> list[Path]:
    """They are only there to get in the way. The mortars' ingredients have common names, so as to mingle."""
    random, count = np.random.default_rng(0), SIMULATED_MIXES
    water, filler = random.uniform(180, 270, count).round(), random.uniform(0, 600, count).round()
    mortars = {"Cement": 450, "Water": water, "Fine Aggregate": 1350}
    resins = {"Resin": 800, "Hardener": 360, "Filler": filler}
    paths = []
    for name, recipes, mpa in (
        ("mortars", mortars, 43 * (225 / water) ** 1.5),
        ("resins", resins, 70 + filler / 20),
    ):
        table = pd.DataFrame(
            {"mix": [f"{name} {number}" for number in range(count)], **recipes, "age_days": 28}
        )
        paths.append(folder / f"simulated-{name}.csv")
        table.assign(strength_mpa=(mpa * random.normal(1, 0.04, count)).round(1)).to_csv(
            paths[-1], index=False
        )
    return paths


def compare() -> None:
    """Runs inside the lab."""
    from predictions.jobs.property_training import TrainingSet
    from predictions.science import metrics
    from predictions.science.mixes.predictor import MixPredictor
    from specimens.models.mixes import MixDesign
    from specimens.models.properties import Property

    results, start = TrainingSet.of(Property.objects.get(key="compressive_strength")), process_time()
    together = results.fit({})
    print(f"{len(together.groups_)} groups: trained in {process_time() - start:.0f} CPU s")
    codes = dict(MixDesign.objects.values_list("pk", "project__code"))
    projects = np.array([codes[mix] for mix in results.mixes])
    inputs, y, mixes = results.inputs(), np.array(results.values), np.array(results.lineages)
    for project in np.unique(projects):
        own = projects == project
        alone = MixPredictor().fit(inputs[own], y[own], mixes[own], ingredients=results.ingredients())
        found = np.array([together.held_out_[own], alone.held_out_])
        scored = ~np.isnan(found).any(axis=0)
        in_lab, by_itself = (metrics.rmse(y[own][scored], one[scored]) for one in found)
        ratio = in_lab / by_itself
        print(
            f"{project}: RMSE {in_lab:.2f} in the lab, {by_itself:.2f} alone, ratio {ratio:.2f}, "
            f"on {scored.sum():,} of {own.sum():,} results{'' if ratio <= MAX_RATIO else ': MISSED'}"
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Lab(Path(folder)) as lab:
        lab.env |= {"PYTHONPATH": str(Path(__file__).parents[1]), "OPENBLAS_NUM_THREADS": "1"}
        lab.run("migrate", "--skip-checks")
        lab.add_cast()
        for table in (*(Path(name).resolve() for name in sys.argv[1:]), *simulated_tables(lab.folder)):
            options = f"--project={table.stem}", "--property=compressive_strength", "--basis=kg_m3"
            lab.run("import_history", table, *options)
        print(report := lab.python("from benchmarks.mixed_lab import compare; compare()"))
    sys.exit("MISSED" in report)


if __name__ == "__main__":
    main()

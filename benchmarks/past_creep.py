"""Past creep tests, from their files to the model's page: `uv run python -m benchmarks.past_creep FOLDER`.

It imports the folder's `specimens.csv` and `readings.csv` into a new lab, does the workers' jobs, and sets
the page's held-out errors beside those of the same backtest on the files, as the commands read them.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

from threadpoolctl import threadpool_limits

from predictions.science.creep.backtest import backtest
from predictions.science.creep.files import fit_curves
from specimens.tables.creep import parse_readings, parse_specimens
from specimens.tables.reader import read_table
from tests.processes import Lab

TOLERANCE = 0.1
WORK = """
from tests.making import run_jobs
for queue in ("quick", "long", "quick"):
    run_jobs(queue)
"""
PAGES = """
import json
from labsys.concerns import CONCERNS
from predictions.models.versions import CREEP, ModelVersion
user = User.objects.get()
board = {key: concern.specimens(user).count() for key, concern in CONCERNS.items()}
board["failed jobs"] = Job.objects.exclude(error="").count()
print(json.dumps([board, ModelVersion.current(CREEP).scores]))
"""


def timed(lab: Lab, name: str, *arguments: str) -> None:
    start = time.monotonic()
    lab.run(*arguments)
    print(f"{name}: {time.monotonic() - start:.0f} s", flush=True)


def main(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as place, Lab(Path(place)) as lab:
        lab.env["LABSYS_RETRAIN_QUIET_SECONDS"] = "0"
        lab.run("prepare")
        timed(
            lab,
            "specimens",
            "import_specimens",
            str(folder / "specimens.csv"),
            "--project",
            "Past",
            "--ended",
        )
        timed(lab, "readings", "import_readings", str(folder / "readings.csv"))
        timed(lab, "forecasts, training and backtest", "shell", "-c", WORK)
        board, in_lab = json.loads(lab.python(PAGES))
    print("board:", board)
    specimens = parse_specimens(read_table(folder / "specimens.csv"))
    readings = parse_readings(read_table(folder / "readings.csv"))
    of_files = backtest([fitted.curve for fitted in fit_curves(specimens, readings)])
    print(f"held-out readings: lab {in_lab['readings']}, files {of_files['readings']}")
    shares = []
    for method in ("ml", "iso"):
        for name in ("typical_error_pct", "rmse"):
            ours, theirs = (scores["overall"][method][name] for scores in (in_lab, of_files))
            shares.append(ours / theirs - 1)
            print(f"{method}, {name}: lab {ours:.3g}, files {theirs:.3g} ({shares[-1]:+.1%})")
    if any(board.values()) or max(map(abs, shares)) > TOLERANCE:
        sys.exit("The board is not clear, or the errors differ by over a tenth.")


if __name__ == "__main__":
    with threadpool_limits(1):
        main(Path(sys.argv[1]).resolve())

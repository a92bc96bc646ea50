"""Times every page and request of a concrete lab, for an administrator, a technician and a client.

python -m benchmarks.concrete_pages [RESULTS ...] [--only PATTERN] [--keep FOLDER]
"""

import argparse
import tempfile
from pathlib import Path

from tests.processes import Lab


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[2_000, 20_000], metavar="RESULTS")
    parser.add_argument("--only", default="", help="a regular expression for the lines to measure")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the labs for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for size in options.sizes:
            (folder := (options.keep or Path(scratch)).resolve() / str(size)).mkdir(
                parents=True, exist_ok=True
            )
            with Lab(folder) as lab:
                lab.env["PYTHONPATH"] = str(Path(__file__).parents[1])
                lab.run("prepare")
                if not (folder / "ids.json").exists():
                    lab.python(f"from benchmarks.page_times import build; build({size})")
                print(lab.python(f"from benchmarks.page_times import measure; measure({options.only!r})"))


if __name__ == "__main__":
    main()

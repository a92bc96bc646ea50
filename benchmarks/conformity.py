"""A project's page, its conformity by API, and its client's home page, with few and with many samples.

python -m benchmarks.conformity
"""

import tempfile

from tests.processes import Lab

SIZES = (300, 3000)


def main() -> None:
    for samples in SIZES:
        with tempfile.TemporaryDirectory() as folder, Lab(folder) as lab:
            lab.run("prepare")
            print(
                lab.python(
                    f"from benchmarks.site_project import fill, time_pages; time_pages(fill({samples}))"
                )
            )


if __name__ == "__main__":
    main()

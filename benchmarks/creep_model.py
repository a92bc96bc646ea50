"""CPU time of the creep forecaster, on simulated curves: `uv run python benchmarks/creep_model.py`."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from threadpoolctl import threadpool_limits

from predictions.science import storage
from predictions.science.creep.curves import Curve
from predictions.science.creep.forecaster import CreepForecaster

BY_HAND = np.geomspace(1 / 1440, 608, 30)
ASKED = np.geomspace(1, 18250, 60)


def simulated(number: int, days: np.ndarray = BY_HAND) -> Curve:
    random = np.random.default_rng(number)
    product, load = number % 50, random.uniform(5, 50)
    values = load / 20 * (1 + 0.3 * days ** (0.1 + product / 250)) + random.normal(0, 0.01, len(days))
    return Curve(
        f"S{number}", f"P{product}", days, values, thickness=50, load=load, descriptors={"p": product}
    )


@contextmanager
def timed(job: str) -> Iterator[None]:
    start = time.process_time()
    yield
    print(f"{job}: {time.process_time() - start:.3f} s", flush=True)


def main() -> None:
    curves = [simulated(number) for number in range(10_000)]
    with timed("Train on 2,000 curves of 30 readings"):
        model = CreepForecaster().fit(curves[:2000])
    with timed("The same, with a logger's 100,000 readings on one more"):
        logged = CreepForecaster().fit([*curves[:2000], simulated(10_000, np.linspace(0.001, 608, 100_000))])
    with timed("Forecast 10,000 specimens on 60 days"):
        model.predict(curves, ASKED)
    with timed("Forecast one"):
        model.predict(curves[:1], ASKED)
    saved = storage.dumps(model)
    with timed(f"Load the model ({len(saved) / 1e6:.1f} MB) and forecast one"):
        storage.loads(saved).predict(curves[:1], ASKED)
    with timed("Simulate and thin 5,000,000 readings"):
        simulated(0, np.linspace(0.001, 608, 5_000_000))
    before, after = (np.array([p.ml for p in m.predict(curves[:200], [3650])]) for m in (model, logged))
    print(f"The logger moves others' 10-year forecasts by a median {np.median(abs(after / before - 1)):.2%}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()

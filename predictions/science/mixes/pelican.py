"""The pelican optimisation algorithm (Trojovský and Dehghani, 2022), with the starts of Mei et al."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.stats import qmc

SKIM_RADIUS = 0.2


def uniform(count: int, width: int, random: np.random.Generator) -> NDArray:
    return random.random((count, width))


def latin_hypercube(count: int, width: int, random: np.random.Generator) -> NDArray:
    return qmc.LatinHypercube(width, rng=random).random(count)


def chaotic(count: int, width: int, random: np.random.Generator) -> NDArray:
    """Successive values of the logistic map."""
    points = [random.random(width)]
    while len(points) < count:
        points.append(4 * points[-1] * (1 - points[-1]))
    return np.array(points)


STARTS = {start.__name__: start for start in (uniform, latin_hypercube, chaotic)}


@dataclass(frozen=True)
class Search:
    position: NDArray
    fitness: float
    convergence: NDArray  # the best fitness after each iteration


def minimise(
    fitness: Callable[[NDArray], NDArray],
    low: ArrayLike,
    high: ArrayLike,
    *,
    start: str = "latin_hypercube",
    population: int = 80,
    iterations: int = 200,
    seed: int = 0,
) -> Search:
    """`fitness` takes the whole population at once, a row for each member, and lower is fitter."""
    random = np.random.default_rng(seed)
    low, high = np.asarray(low, dtype=float), np.asarray(high, dtype=float)
    members = low + (high - low) * STARTS[start](population, len(low), random)
    scores = np.array(fitness(members), dtype=float)

    def attempt(moves: NDArray) -> None:
        tries = np.clip(members + moves, low, high)
        found = fitness(tries)
        kept = found <= scores
        members[kept], scores[kept] = tries[kept], found[kept]

    convergence = []
    for iteration in range(1, iterations + 1):
        prey = random.integers(population)
        dive = members[prey] - random.integers(1, 3, (population, 1)) * members
        direction = np.where((scores[prey] < scores)[:, None], dive, members - members[prey])
        attempt(random.random((population, 1)) * direction)
        attempt(SKIM_RADIUS * (1 - iteration / iterations) * random.uniform(-1, 1, members.shape) * members)
        convergence.append(scores.min())
    return Search(members[scores.argmin()], float(scores.min()), np.array(convergence))

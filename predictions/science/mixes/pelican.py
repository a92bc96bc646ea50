"""The pelican optimisation algorithm (Trojovský and Dehghani, 2022), with the starts of Mei et al."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import OptimizeResult
from scipy.stats import qmc

LOCAL_RADIUS = 0.2  # the algorithm's constant R; Mei et al. misprint it as "0 or 2"


def uniform(n_points: int, n_dims: int, random: np.random.Generator) -> NDArray:
    return random.random((n_points, n_dims))


def latin_hypercube(n_points: int, n_dims: int, random: np.random.Generator) -> NDArray:
    return qmc.LatinHypercube(n_dims, rng=random).random(n_points)


def chaotic(n_points: int, n_dims: int, random: np.random.Generator) -> NDArray:
    """Successive values of the logistic map z <- 4 z (1 - z), which is chaotic at that rate."""
    points = [random.random(n_dims)]
    while len(points) < n_points:
        points.append(4 * points[-1] * (1 - points[-1]))
    return np.array(points)


# Initial populations, each of shape (n_points, n_dims) in the unit cube.
STARTS = {start.__name__: start for start in (uniform, latin_hypercube, chaotic)}


def minimise(
    fitness: Callable[[NDArray], NDArray],
    low: ArrayLike,
    high: ArrayLike,
    *,
    start: str = "latin_hypercube",
    population: int = 80,
    iterations: int = 200,
    seed: int = 0,
) -> OptimizeResult:
    """Minimise `fitness`, which maps the population, (population, n_dims), to its values, (population,).

    In iteration t of T, a random member p is the prey. Each member x makes two trials, with r uniform on
    [0, 1] and I either 1 or 2:

        exploration     x + r (p - I x) if the prey is fitter, else x + r (x - p)
        exploitation    x + R (1 - t / T) (2 r - 1) x, with a fresh r for each dimension

    A trial is clipped to the bounds, and kept if it is no worse. The result has the best position `x`, its
    fitness `fun`, and `convergence`, the best fitness after each iteration.
    """
    random = np.random.default_rng(seed)
    low, high = np.asarray(low, dtype=float), np.asarray(high, dtype=float)
    members = low + (high - low) * STARTS[start](population, len(low), random)
    scores = np.array(fitness(members), dtype=float)

    def select(moves: NDArray) -> None:
        trials = np.clip(members + moves, low, high)
        found = fitness(trials)
        kept = found <= scores
        members[kept], scores[kept] = trials[kept], found[kept]

    convergence = []
    for iteration in range(1, iterations + 1):
        prey = random.integers(population)
        towards = members[prey] - random.integers(1, 3, (population, 1)) * members
        direction = np.where((scores[prey] < scores)[:, None], towards, members - members[prey])
        select(random.random((population, 1)) * direction)
        select(LOCAL_RADIUS * (1 - iteration / iterations) * random.uniform(-1, 1, members.shape) * members)
        convergence.append(scores.min())
    return OptimizeResult(x=members[scores.argmin()], fun=scores.min(), convergence=np.array(convergence))

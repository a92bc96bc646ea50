"""Simulated curves. They test behaviour, and say nothing of accuracy on real materials."""

import numpy as np

from predictions.science.creep.curves import Curve

DAYS = np.array([0.04, 0.2, 1, 2, 4, 7, 11, 18, 32, 53, 90, 150, 250, 400, 600])


def curve(code="new", product="new", *, days=DAYS, x0=1.0, m=0.4, b=0.2, noise=0.0, seed=0, **fields):
    days = np.asarray(days, dtype=float)
    values = x0 + m * days**b + np.random.default_rng(seed).normal(0, noise, len(days))
    return Curve(code, product, days, values, **{"x0": x0, "thickness": 50.0} | fields)


def lab(products=5, loads=2):
    return [
        curve(
            f"P{p}-{load}",
            f"P{p}",
            x0=load * (1 + 0.1 * p),
            m=0.3 * load,
            b=0.17 + 0.015 * p,
            noise=0.003,
            seed=10 * p + load,
            load=10.0 * load,
            descriptors={"density_kg_m3": 12.0 + p, "family": "EPS" if p % 2 else "XPS"},
        )
        for p in range(products)
        for load in range(1, loads + 1)
    ]

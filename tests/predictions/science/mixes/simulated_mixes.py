"""Simulated results with a known law. They test behaviour and say nothing of real accuracy."""

import numpy as np
import pandas as pd


def simulated(mix_count, seed=0, ages=(7, 28)):
    """Strength falls with rubber, rises with cement and age, and ignores `dye`."""
    random = np.random.default_rng(seed)
    mixes = pd.DataFrame(
        {
            "mix": [f"M{number}" for number in range(mix_count)],
            "cement": random.uniform(30, 50, mix_count).round(1),
            "rubber": random.uniform(0, 30, mix_count).round(1),
            "dye": random.uniform(0, 1, mix_count).round(2),
            "curing": random.choice(["wet", "dry"], mix_count),
        }
    )
    table = mixes.merge(pd.DataFrame({"age_days": ages}), how="cross")
    law = table.cement * np.exp(-table.rubber / 25) * np.log(table.age_days) / 8 + 2 * (table.curing == "wet")
    strength = (law * random.normal(1, 0.04, len(table))).round(2).rename("strength_mpa")
    return table.drop(columns="mix"), strength, table.mix

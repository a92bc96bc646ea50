"""A small lab of simulated curves, long enough to cut."""

from tests.making import make_test

DAYS = (1, 3, 7, 14, 24, 42, 65, 90, 122, 200, 300)


def power_law(scale=1.0, b=0.2, days=DAYS):
    return {60 / 86400: scale} | {day: round(scale * (1 + 0.1 * (24 * day) ** b), 3) for day in days}


def three_products(project, prefix="S"):
    return [
        make_test(
            project,
            f"{prefix}{n}",
            power_law(n, 0.15 + 0.03 * n),
            400,
            material=f"{prefix} foam {n}",
            stress_kpa=10 * n,
        )
        for n in (1, 2, 3)
    ]

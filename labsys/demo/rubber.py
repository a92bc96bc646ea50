"""The 27 rubber-sand-cement recipes of Mei et al. They publish no results, so these are simulated."""

import math
from datetime import datetime, timedelta
from random import Random
from typing import NamedTuple

from django.utils import timezone

from specimens.models.materials import Material
from specimens.models.mixes import MixComponent, MixDesign
from specimens.models.people import User
from specimens.models.projects import Project
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services import casting, mixes, records, results
from specimens.standards.loads import circle_area_mm2
from specimens.standards.mixes import Basis

SOURCE = (
    "Simulated within the ranges of Mei et al., Materials 16 (2023) 1286, doi:10.3390/ma16031286. "
    "The recipes are theirs; costs and CO₂ are made up."
)
CURING = "Demoulded after 24 h; 20 °C, 95 % RH"
Grade = tuple[float, float]
POWDER, FINE, MEDIUM, COARSE = GRADES_MM = [(0.075, 0.25), (0.25, 0.5), (0.5, 1), (1, 2)]


class Recipe(NamedTuple):
    rubber_pct: int
    cement_pct: int
    grade_mm: Grade | None


# By rubber (% of rubber and sand), then cement (% of the whole): the grades of rubber.
TABLE: dict[int, dict[int, list[Grade | None]]] = {
    0: {40: [None]},
    10: {30: [COARSE], 40: [MEDIUM, POWDER], 50: [FINE], 60: [POWDER]},
    30: {30: [MEDIUM], 40: [COARSE, POWDER], 50: [POWDER], 60: [FINE]},
    50: {30: [FINE, POWDER], 40: [COARSE, MEDIUM, FINE, POWDER], 50: [COARSE, POWDER], 60: [MEDIUM, POWDER]},
    70: {30: [POWDER], 40: [FINE, POWDER], 50: [MEDIUM], 60: [COARSE]},
    100: {40: [POWDER]},
}
RECIPES = [
    Recipe(rubber_pct, cement_pct, grade)
    for rubber_pct, by_cement in TABLE.items()
    for cement_pct, grades in by_cement.items()
    for grade in grades
]
REPLICATES = 3
# Diameter and length, as the paper's means.
SIZES_MM = {"compression": (50.1, 99.1), "hopkinson": (49.5, 48.7)}
STRENGTHS_MPA, TRANSMISSIONS_PCT = (0.47, 18.52), (0, 36.43)
DENSITY_SHARE = 0.67  # Of the dry ingredients' density without air.


def load(admin: User) -> None:
    project = Project(code="RUBBER", name="Rubber concrete (simulated)", client="Demo client")
    records.save(user=admin, record=project)
    designs, rng = _designs(admin, project), Random(1)
    now = timezone.now().replace(second=0, microsecond=0)
    entries = []
    for number, (recipe, mix) in enumerate(designs.items()):
        cast_at = now - timedelta(days=70 - number)
        # The paper tests at 28 days only. An earlier age lets a few mixes show their strength grow.
        early = [("compression", 7)] if recipe.rubber_pct == 30 else []
        for kind, age_days in [*early, ("compression", 28), ("hopkinson", 28)]:
            specimens = [_measured(mix, kind, rng) for _ in range(REPLICATES)]
            made, tested_at = _set_of(mix, cast_at), cast_at + timedelta(days=age_days)
            casting.register(user=admin, specimen_set=made, specimens=specimens, kind=kind, age_days=age_days)
            for one in specimens:
                inputs = _struck(recipe, rng) if kind == "hopkinson" else _crushed(recipe, one, age_days, rng)
                entries.append(results.ResultEntry(one, kind, tested_at, inputs))
    results.record(user=admin, entries=entries)

    waiting = casting.Plan("compression", [7, 7, 28, 28, 28], {"diameter_mm": 50, "thickness_mm": 100})
    for recipe, days_ago in [(Recipe(50, 40, COARSE), 7), (Recipe(50, 60, MEDIUM), 5)]:
        casting.cast(
            user=admin, like=_set_of(designs[recipe], now - timedelta(days=days_ago)), plans=[waiting]
        )


def _designs(admin: User, project: Project) -> dict[Recipe, MixDesign]:
    def ingredient(
        name: str, family: str, density: float, cost: float, co2: float, **sizes: float
    ) -> Material:
        rates = {"density_kg_m3": density, "cost_per_kg": cost, "co2_kg_per_kg": co2, **sizes}
        material = Material(name=name, family=family, project=project, kind=Material.Kind.INGREDIENT, **rates)
        return records.save(user=admin, record=material)

    cement, sand = ingredient("Cement", "", 3100, 0.15, 0.85), ingredient("River sand", "", 2650, 0.02, 0.005)
    rubbers = {
        (low, high): ingredient(
            f"Rubber {low}–{high} mm", "Rubber", 1100, 0.35, 0.15, particle_min_mm=low, particle_max_mm=high
        )
        for low, high in GRADES_MM
    }
    designs = {}
    for number, recipe in enumerate(RECIPES, start=1):
        name = f"RC {number:02} (rubber {recipe.rubber_pct}, cement {recipe.cement_pct})"
        rows = [
            (cement, recipe.cement_pct, Basis.PCT_WHOLE),
            (rubbers[recipe.grade_mm] if recipe.grade_mm else None, recipe.rubber_pct, Basis.PCT_REST),
            (sand, 100 - recipe.rubber_pct, Basis.PCT_REST),
        ]
        components = [MixComponent(material=one, amount=pct, basis=of.value) for one, pct, of in rows if pct]
        mix = MixDesign(
            name=name, project=project, instructions="Blend dry, stir for 5 minutes, and cast at once."
        )
        designs[recipe] = mixes.save(user=admin, mix=mix, components=components)
    return designs


def _set_of(mix: MixDesign, cast_at: datetime) -> SpecimenSet:
    return SpecimenSet(
        project=mix.project, mix=mix, cast_at=cast_at, curing=CURING, source=SOURCE, simulated=True
    )


def _measured(mix: MixDesign, kind: str, rng: Random) -> Specimen:
    diameter_mm, length_mm = (round(mm * rng.uniform(0.995, 1.005), 1) for mm in SIZES_MM[kind])
    assert mix.density_kg_m3
    density_kg_m3 = DENSITY_SHARE * mix.density_kg_m3 * rng.uniform(0.99, 1.01)
    mass_g = round(density_kg_m3 * circle_area_mm2(diameter_mm) * length_mm / 1e6, 1)
    return Specimen(diameter_mm=diameter_mm, thickness_mm=length_mm, mass_g=mass_g)


def _crushed(recipe: Recipe, specimen: Specimen, age_days: int, rng: Random) -> dict[str, float | str]:
    """Simulate a compression test.

    In this made-up rule, rubber weakens, fine rubber most of all, and cement and age strengthen.
    """
    grade_factor = (sum(recipe.grade_mm) / 2) ** 0.1 if recipe.grade_mm else 1
    mpa = 17 * math.exp(-0.03 * recipe.rubber_pct) * recipe.cement_pct / 40 * grade_factor
    mpa *= (age_days / 28) ** 0.27 * rng.gauss(1, 0.035)
    return {
        "peak_force_kn": round(_within(STRENGTHS_MPA, mpa) * circle_area_mm2(specimen.diameter_mm) / 1000, 2),
        "failure": "satisfactory",
    }


def _struck(recipe: Recipe, rng: Random) -> dict[str, float | str]:
    """Simulate a Hopkinson shot. In this made-up rule, a little rubber stops most of the pulse."""
    pct = 30 * math.exp(-0.1 * recipe.rubber_pct) * recipe.cement_pct / 40 * rng.gauss(1, 0.04)
    incident_j, share = rng.gauss(100, 3), _within(TRANSMISSIONS_PCT, pct) / 100
    reflected_share = (1 - share) * (0.55 + 0.003 * recipe.rubber_pct) * rng.gauss(1, 0.01)
    return {
        "incident_j": round(incident_j, 2),
        "reflected_j": round(incident_j * reflected_share, 2),
        "transmitted_j": round(incident_j * share, 4),
    }


def _within(published: tuple[float, float], value: float) -> float:
    return min(max(value, published[0]), published[1])

"""Whether a specimen's density can be true. These checks question a value; they never refuse it."""

Range = tuple[float, float]

# From the lightest insulating foams to steel, and from foamed to heavyweight concrete.
ANY_MATERIAL_KG_M3 = (5, 8000)
ANY_MIX_KG_M3 = (100, 6000)


def range_of_material(declared_kg_m3: float | None) -> Range:
    """Within a factor of two of the declared density: a heuristic that still catches any slip of a unit."""
    return (declared_kg_m3 / 2, declared_kg_m3 * 2) if declared_kg_m3 else ANY_MATERIAL_KG_M3


def range_of_mix(designed_kg_m3: float | None) -> Range:
    """Air and drying make a specimen much lighter than designed; little makes it heavier. Heuristic."""
    return (designed_kg_m3 / 4, designed_kg_m3 * 1.2) if designed_kg_m3 else ANY_MIX_KG_M3


def why_implausible(density_kg_m3: float, possible: Range) -> str:
    """Why the density is hard to believe; empty if it is not."""
    low, high = possible
    if low <= density_kg_m3 <= high:
        return ""
    return (
        f"Mass and size give {density_kg_m3:.1f} kg/m³, but {low:.0f} to {high:.0f} is expected. "
        "Is the mass in g, and the size in mm?"
    )

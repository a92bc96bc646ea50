"""Two products side by side, at each stress at which both were tested."""

from dataclasses import dataclass
from statistics import fmean, geometric_mean

from specimens.models.creep import CreepTest
from specimens.models.materials import Material
from specimens.models.people import User
from specimens.models.projects import Project
from specimens.services.creep_results import CreepResult
from specimens.services.products import Series, series_of, shared_years, why_left_out
from specimens.standards.allowable_stress import by_stress
from specimens.standards.ratios import Ratio, ratio_of_geometric_means


@dataclass(frozen=True)
class Side:
    """One product's specimens at one stress."""

    sets: list[str]
    strains_pct: list[float]

    @property
    def mean_pct(self) -> float | None:
        return geometric_mean(self.strains_pct) if self.strains_pct else None


@dataclass(frozen=True)
class Level:
    stress_kpa: float
    conditions: str
    simulated: bool
    product: Side
    other: Side
    ratio: Ratio | None
    """The product's total strain over the other's."""
    reasons: list[str]


@dataclass(frozen=True)
class Comparison:
    product: Material
    other: Material
    years: int
    levels: list[Level]
    reasons: list[str]
    """Why there is no level."""


def comparison_of(
    user: User, product: Material, other: Material, years: int | None, project: Project | None
) -> Comparison:
    ours, theirs = (series_of(user, one, project) for one in (product, other))
    years = years or shared_years(one for series in ours + theirs for one in series.sets)
    return compare(product, ours, other, theirs, years)


def compare(
    product: Material, ours: list[Series], other: Material, theirs: list[Series], years: int
) -> Comparison:
    """Compare only what was tested under the same conditions, at the same stress."""
    if product == other:
        return Comparison(product, other, years, [], ["Choose two different products."])
    alike = [(one, two) for one in ours for two in theirs if one.conditions == two.conditions]
    levels = [level for pair in alike for level in _levels(*pair, years)]
    tested = [_tested(material, found) for material, found in ((product, ours), (other, theirs))]
    reasons = [] if levels else ["They have no stress in common under the same conditions.", *tested]
    return Comparison(product, other, years, levels, reasons)


def _levels(ours: Series, theirs: Series, years: int) -> list[Level]:
    levels = []
    for group in by_stress(filter(_stress_kpa, ours.results + theirs.results), _stress_kpa):
        pair = [
            [one for one in group if one.specimen_set.material_id == series.material.pk]
            for series in (ours, theirs)
        ]
        if not all(pair):
            continue
        (first, notes), (second, more_notes) = (_side(results, years) for results in pair)
        reasons, ratio = notes + more_notes, None
        if first.strains_pct and second.strains_pct:
            ratio = ratio_of_geometric_means(first.strains_pct, second.strains_pct)
            if ratio.lower is None:
                reasons.append("An interval needs two specimens of each product, and some scatter.")
        stress_kpa, conditions = fmean(map(_stress_kpa, group)), ours.conditions
        levels.append(Level(stress_kpa, str(conditions), conditions.simulated, first, second, ratio, reasons))
    return levels


def _side(results: list[CreepResult], years: int) -> tuple[Side, list[str]]:
    """Pool the sets' specimens. A set enters whole or not at all, since picking would bias the mean."""
    tests = [test for result in results for test in result.tests]
    if lost := [test.specimen.code for test in tests if test.state == CreepTest.State.COLLAPSED]:
        return Side([], []), [f"{', '.join(lost)} collapsed, so the others would flatter their product."]
    side, notes = Side([], []), []
    for result in results:
        own = {test: result.own_total_pct(test, years) for test in result.averaged}
        against = [
            f"{test.specimen}: {' '.join(result.reasons_against(test, years)) or 'It has no strain.'}"
            for test, strain_pct in own.items()
            if strain_pct is None or strain_pct <= 0
        ]
        if why := why_left_out(result, years) or " ".join(against):
            notes.append(f"Set {result.specimen_set} is left out. {why}")
        else:
            side.sets.append(result.specimen_set.code)
            side.strains_pct.extend(filter(None, own.values()))
    return side, notes


def _stress_kpa(result: CreepResult) -> float:
    return result.nominal_stress_kpa or 0


def _tested(material: Material, found: list[Series]) -> str:
    parts = []
    for series in found:
        stresses = dict.fromkeys(
            f"{kpa:.1f} kPa" if (kpa := _stress_kpa(one)) else "no stated stress" for one in series.results
        )
        parts.append(f"at {', '.join(stresses)} ({series.conditions})")
    return f"{material} was tested {' and '.join(parts)}." if parts else f"{material} has no creep test."

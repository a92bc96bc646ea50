"""From a recipe, with each amount on its stated basis, to mass fractions."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from graphlib import CycleError, TopologicalSorter

import numpy as np
from numpy.typing import NDArray

# Three times 33.3 % is meant as the whole.
SUM_TOLERANCE_PCT = 0.11


class MixError(ValueError):
    """A recipe that cannot be made. The message is for the person who typed it."""


class Basis(StrEnum):
    PARTS = "parts"  # by mass, all in one unit
    KG_M3 = "kg_m3"
    PCT_WHOLE = "pct_whole"
    PCT_REST = "pct_rest"  # of what the components on every other basis leave of the whole
    PCT_OF = "pct_of"  # of the sum of the components named in `of`


@dataclass(frozen=True)
class Component:
    name: str
    amount: float
    basis: Basis = Basis.PARTS
    of: tuple[str, ...] = ()


def mass_fractions(components: Sequence[Component]) -> dict[str, float]:
    """Each component's share of the whole, in the recipe's order; they add up to 1."""
    _check_components(components)
    _check_references(components)
    weighed = _check_bases(components)
    masses = _solve(components, weighed)
    total = masses.sum()
    if total == 0:
        raise MixError("Every amount is zero.")
    if not weighed and abs(100 * total - 100) > SUM_TOLERANCE_PCT:
        raise MixError(f"The components add up to {100 * total:.4g} % of the whole, not 100 %.")
    return {one.name: float(mass / total) for one, mass in zip(components, masses, strict=True)}


def _check_components(components: Sequence[Component]) -> None:
    if not components:
        raise MixError("A mix needs at least one component.")
    name, times = Counter(one.name for one in components).most_common(1)[0]
    if times > 1:
        raise MixError(f"{name} is listed more than once.")
    for one in components:
        if not 0 <= one.amount < math.inf:
            raise MixError(f"The amount of {one.name} must be a number, zero or more.")


def _check_references(components: Sequence[Component]) -> None:
    names = {one.name for one in components}
    references = {one.name: one.of for one in components if one.basis == Basis.PCT_OF}
    for name, others in references.items():
        if not others:
            raise MixError(f"Say which components {name} is a percentage of.")
        if missing := sorted(set(others) - names):
            raise MixError(f"{name} is a percentage of {missing[0]}, which is not in this mix.")
    try:
        TopologicalSorter(references).prepare()
    except CycleError as error:
        raise MixError(
            f"These percentages refer to each other in a circle: {' → '.join(error.args[1])}."
        ) from None


def _check_bases(components: Sequence[Component]) -> bool:
    """Returns whether the recipe is scaled by weighed amounts, as opposed to percentages alone."""
    bases = {one.basis for one in components}
    if {Basis.PARTS, Basis.KG_M3} <= bases:
        raise MixError("Parts by mass and kg/m³ cannot be compared. Use one of the two throughout.")
    weighed = bool(bases & {Basis.PARTS, Basis.KG_M3})
    if Basis.PCT_REST in bases:
        if weighed:
            raise MixError(
                "Beside parts or kg/m³ there is no rest. Give a percentage of named components instead."
            )
        rest_pct = sum(one.amount for one in components if one.basis == Basis.PCT_REST)
        if abs(rest_pct - 100) > SUM_TOLERANCE_PCT:
            raise MixError(f"The shares of the rest add up to {rest_pct:g} %, not 100 %.")
    return weighed


def _solve(components: Sequence[Component], weighed: bool) -> NDArray[np.float64]:
    """The masses m, shape (n_components,), from the linear system m = fixed + shares @ m.

    Every basis makes a mass a fixed amount plus shares of other masses. A determinant that is not positive,
    or a negative mass, means that the percentages leave nothing over.
    """
    fixed, shares = np.zeros(len(components)), np.zeros((len(components), len(components)))
    for row, one in enumerate(components):
        share = one.amount / 100
        match one.basis:
            case Basis.PARTS | Basis.KG_M3:
                fixed[row] = one.amount
            case Basis.PCT_WHOLE if weighed:
                shares[row] = share
            case Basis.PCT_WHOLE:
                fixed[row] = share
            case Basis.PCT_REST:
                fixed[row] = share
                shares[row] = [-share * (other.basis != Basis.PCT_REST) for other in components]
            case Basis.PCT_OF:
                shares[row] = [share * (other.name in one.of) for other in components]
            case _:
                raise MixError(f"Say what the amount of {one.name} is based on.")
    system = np.eye(len(components)) - shares
    if np.linalg.det(system) < 1e-9 or (masses := np.linalg.solve(system, fixed)).min() < -1e-9:
        raise MixError(
            "The percentages take up the whole mix or more, and leave nothing for the other components."
        )
    return masses.clip(min=0)

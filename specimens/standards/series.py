"""A full factorial design: one recipe for every combination of the levels of some components."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import prod

from specimens.standards.mixes import Basis, Component, MixError

MAX_MIXES = 500


def grid(components: Sequence[Component], levels: Mapping[str, Sequence[float]]) -> list[list[Component]]:
    """The last of `levels` changes fastest.

    Where shares must add up to 100 %, those that are not varied fill what is left, in proportion.
    """
    if not levels:
        raise MixError("Give several amounts for at least one ingredient.")
    for name, amounts in levels.items():
        if len(set(amounts)) < len(amounts):
            raise MixError(f"An amount of {name} is listed twice.")
    if (size := prod(map(len, levels.values()))) > MAX_MIXES:
        raise MixError(f"These amounts make {size} mixes. A series can have {MAX_MIXES}.")
    return [_at(components, dict(zip(levels, amounts, strict=True))) for amounts in product(*levels.values())]


def _at(components: Sequence[Component], chosen: dict[str, float]) -> list[Component]:
    """The recipe at one combination of levels."""
    all_of_the_whole = all(one.basis == Basis.PCT_WHOLE for one in components)
    shares = [one for one in components if all_of_the_whole or one.basis == Basis.PCT_REST]
    varied = [chosen[one.name] for one in shares if one.name in chosen]
    filling = {one.name: one.amount for one in shares if one.name not in chosen}
    if varied and (total := sum(filling.values())):
        left = max(0.0, 100 - sum(varied))
        chosen = chosen | {name: round(left * amount / total, 6) for name, amount in filling.items()}
    return [replace(one, amount=chosen.get(one.name, one.amount)) for one in components]

"""Formatting a property's prediction for display."""

from math import floor, log10
from typing import Any

from django.utils.text import get_text_list

from predictions.conditions import Conditions
from predictions.science.mixes.limits import MIN_MIXES
from specimens.standards.reporting import reported

Line = dict[str, Any]

FIGURES = ("prediction", "lower", "upper", "value")
NO_BETTER = "For mixes like this one, the model does not yet do clearly better than their mean."


def worded(line: Line) -> Line:
    """Add to a stored prediction the texts that the templates in `predictions/mixes/` show."""
    step = step_for(max(abs(line.get(name, 0)) for name in ("lower", "upper")), line["step"])
    return line | {
        "title": f"{line['name']} ({line['unit']})" if line["unit"] else line["name"],
        "conditions": str(Conditions(**line["conditions"])),
        "text": {name: reported(line[name], step) for name in FIGURES if name in line},
        "chance": chance(line.get("chance")),
        "limits": limits_text(line.get("at_least"), line.get("at_most")),
    }


def limits_text(at_least: float | None, at_most: float | None) -> str:
    sides = {"at least": at_least, "at most": at_most}
    return ", ".join(f"{side} {limit:g}" for side, limit in sides.items() if limit is not None)


def unlike(holds: list[str], lacks: list[str]) -> str:
    """Say why a mix is refused, by the ingredients that set it apart."""
    named = {"holds": holds, "lacks": lacks}
    causes = [f"{verb} {get_text_list([*names], 'and')}" for verb, names in named.items() if names]
    return (
        f"This mix is unlike those learned from: it {', and '.join(causes) or 'has no known ingredients'}. "
        f"The model needs results of {MIN_MIXES} mixes like it."
    )


def step_for(value: float, finest: float | None = None) -> float:
    """Return the rounding step that shows at most three significant digits."""
    return max(finest or 0, float(f"1e{floor(log10(abs(value) or 1)) - 2}"))


def chance(share: float | None) -> str:
    """Format a probability, but never as 0 % or 100 %."""
    if share is None:
        return ""
    return "over 99 %" if share > 0.99 else "under 1 %" if share < 0.01 else f"{100 * share:.0f} %"

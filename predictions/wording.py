"""Formatting a property's prediction for display."""

from math import floor, log10
from typing import Any

from predictions.conditions import Conditions
from specimens.standards.reporting import reported

Line = dict[str, Any]

FIGURES = ("prediction", "lower", "upper", "value")


def worded(line: Line) -> Line:
    """Add to a stored prediction the texts that the templates in `predictions/mixes/` show."""
    step = step_for(max(abs(line.get(name, 0)) for name in ("lower", "upper")), line["step"])
    return line | {
        "title": f"{line['name']} ({line['unit']})" if line["unit"] else line["name"],
        "conditions": str(Conditions(**line["conditions"])),
        "text": {name: reported(line[name], step) for name in FIGURES if name in line},
        "chance": chance(line.get("chance")),
        "limits": ", ".join(
            f"{name.replace('_', ' ')} {line[name]:g}"
            for name in ("at_least", "at_most")
            if line.get(name) is not None
        ),
    }


def step_for(value: float, finest: float | None = None) -> float:
    """Return the rounding step that shows at most three significant digits."""
    return max(finest or 0, float(f"1e{floor(log10(abs(value) or 1)) - 2}"))


def chance(share: float | None) -> str:
    """Format a probability, but never as 0 % or 100 %."""
    if share is None:
        return ""
    return "over 99 %" if share > 0.99 else "under 1 %" if share < 0.01 else f"{100 * share:.0f} %"

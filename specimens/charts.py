"""Charts are Vega-Lite specifications as plain data: one definition for the page and for the PDF."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Spec = dict[str, Any]

# Told apart by colour-blind readers, and readable on light and dark pages.
BLUE, ORANGE, GREEN, PURPLE, RED, SKY, YELLOW, GREY = COLOURS = (
    "#2a7fc1",
    "#e07b00",
    "#009e73",
    "#b565a7",
    "#d6453d",
    "#56b4e9",
    "#b8a000",
    "#858b93",
)
MAX_DRAWN = 600


def chart(description: str, height: int = 320, **spec: Any) -> Spec:
    """`description` is what a screen reader says."""
    return {
        "description": description,
        "width": "container",
        "height": height,
        "autosize": {"type": "fit-x", "contains": "padding"},
        "config": {
            "view": {"stroke": None},
            "axis": {"labelFontSize": 12, "titleFontSize": 12, "titleFontWeight": "normal"},
            "legend": {"orient": "bottom", "title": None, "labelFontSize": 12, "labelLimit": 320},
            "range": {"category": list(COLOURS)},
        },
        **spec,
    }


def rows(columns: Mapping[str, Sequence[Any]], **constants: Any) -> Spec:
    """Columns of equal length as a specification's `data`."""
    table = zip(*columns.values(), strict=True)
    return {"values": [dict(zip(columns, row, strict=True), **constants) for row in table]}


def quantity(field: str, title: str | None = None, **options: Any) -> Spec:
    return {"field": field, "type": "quantitative", **({"title": title} if title else {}), **options}


def thinned(x: NDArray[np.float64], y: NDArray[np.float64], most: int = MAX_DRAWN) -> NDArray[np.intp]:
    """Which points of a curve, sorted by x, to draw. Each stretch keeps its extremes, and so its spikes."""
    if len(x) <= most:
        return np.arange(len(x))
    # Stretches even in the count of points and in its logarithm, to serve both kinds of time axis.
    even, logarithmic = (spacing(1, len(x), most // 4) for spacing in (np.linspace, np.geomspace))
    edges = np.unique(np.concatenate([[0], even, logarithmic]).round().astype(int))
    extremes = [
        start + pick(y[start:end]) for start, end in pairwise(edges) for pick in (np.argmin, np.argmax)
    ]
    return np.unique([0, *extremes, len(x) - 1])

"""Charts are Vega-Lite specifications as plain data: one definition for the page and for the PDF."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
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
    """Return a chart's specification. `description` is the text for screen readers."""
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


def line_chart(description: str, columns: Mapping[str, Sequence[Any]], x: Spec, y: Spec, order: str) -> Spec:
    """Return a chart of one curve whose points are joined in the order of a column, so that it can loop."""
    encoding = {"x": x, "y": y, "order": quantity(order)}
    return chart(
        description, 240, data=rows(columns), mark={"type": "line", "color": BLUE}, encoding=encoding
    )


def rows(columns: Mapping[str, Sequence[Any]], **constants: Any) -> Spec:
    """Convert columns of equal length to a specification's `data`."""
    table = zip(*columns.values(), strict=True)
    return {"values": [dict(zip(columns, row, strict=True), **constants) for row in table]}


def quantity(field: str, title: str | None = None, **options: Any) -> Spec:
    return {"field": field, "type": "quantitative", **({"title": title} if title else {}), **options}


@dataclass(frozen=True)
class Key:
    """How a series is drawn, and so how the legend shows it: as a line, an area, or points of some shape."""

    colour: str
    shape: str = "line"
    dash: tuple[int, int] = (1, 0)
    opacity: float = 1

    def layer(self, data: Spec, encoding: Spec | None = None, **options: Any) -> Spec:
        if self.shape == "line":
            mark = {"type": "line", "strokeWidth": 2, "strokeDash": list(self.dash)}
        elif self.shape == "area":
            mark = {"type": "area"}
        else:
            mark = {"type": "point", "shape": self.shape, "filled": True, "size": 60}
        style = {"color": self.colour, "opacity": self.opacity, "clip": True}
        return {"data": data, "mark": mark | style | options, "encoding": encoding or {}}


def legend(keys: Mapping[str, Key], columns: int = 4) -> Spec:
    """A layer that draws nothing but one legend, in which each series has its own kind of symbol."""
    shapes, sizes = {"line": "stroke", "area": "square"}, {"line": 600, "area": 200}
    channels = {
        "shape": [shapes.get(key.shape, key.shape) for key in keys.values()],
        "size": [sizes.get(key.shape, 80) for key in keys.values()],
        "fill": [key.colour for key in keys.values()],
        "stroke": [key.colour if key.shape == "line" else "transparent" for key in keys.values()],
        "strokeDash": [list(key.dash) for key in keys.values()],
        "opacity": [key.opacity for key in keys.values()],
    }
    options = {"title": None, "columns": columns, "symbolStrokeWidth": 2, "clipHeight": 14}
    return {
        "data": {"values": []},
        "mark": "point",
        # Without data, the position that it would inherit has no extent, and Vega warns of that.
        "encoding": {"x": None, "y": None}
        | {
            channel: {
                "field": "key",
                "type": "ordinal" if channel in ("size", "opacity") else "nominal",
                "scale": {"type": "ordinal", "domain": list(keys), "range": values},
                "legend": options,
            }
            for channel, values in channels.items()
        },
    }


def downsample(x: NDArray[np.float64], y: NDArray[np.float64], most: int = MAX_DRAWN) -> NDArray[np.intp]:
    """Return the indices of the points to draw of a curve that is sorted by x.

    Each bin keeps its minimum and maximum, so that spikes show.
    """
    if len(x) <= most:
        return np.arange(len(x))
    # Stretches even in the count of points and in its logarithm, to serve both kinds of time axis.
    even, logarithmic = (spacing(1, len(x), most // 4) for spacing in (np.linspace, np.geomspace))
    edges = np.unique(np.concatenate([[0], even, logarithmic]).round().astype(int))
    extremes = [
        start + pick(y[start:end]) for start, end in pairwise(edges) for pick in (np.argmin, np.argmax)
    ]
    return np.unique([0, *extremes, len(x) - 1])

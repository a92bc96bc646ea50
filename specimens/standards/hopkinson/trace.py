"""Finding the time and gauge columns in a recorder's file."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from specimens.standards.hopkinson.bar import ShotError

if TYPE_CHECKING:
    from specimens.tables.table import Table

Trace = tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]


def trace_from(table: "Table") -> Trace:
    """Return the times in seconds and both gauges' signals, in the incident gauge's unit.

    Columns without a known name are taken in their order.
    """
    named = [
        table.find("time"),
        table.find("incident", "incident bar", "incident gauge", "input bar"),
        table.find("transmitted", "transmitted bar", "transmitted gauge", "transmission bar", "output bar"),
    ]
    others = [column for column in table.number_columns() if column not in named]
    if None in named and len(others) != named.count(None):
        raise ShotError(
            "A trace has three columns of numbers: time, the incident gauge and the transmitted gauge. "
            f"This file has {len(table.number_columns())}; if there are more, name those three "
            "“time”, “incident” and “transmitted”."
        )
    time, incident, transmitted = (column or others.pop(0) for column in named)
    unit = incident.unit if incident.quantity else None
    return time.durations("s", assume="s"), incident.numbers(), transmitted.numbers(unit, assume=unit)

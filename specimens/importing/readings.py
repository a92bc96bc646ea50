"""Readings, by date or by time under load."""

from datetime import datetime

import pandas as pd
from django.db import transaction

from specimens.access import visible
from specimens.importing.specimens import Counts
from specimens.models.creep import CreepTest
from specimens.models.people import User
from specimens.services import readings, sets
from specimens.tables.errors import Problem, TableError


@transaction.atomic
def import_readings(*, user: User, frame: pd.DataFrame, loaded_at: datetime | None = None) -> Counts:
    """All rows of `tables.creep.readings_from` or none. `loaded_at` starts tests that have not begun."""
    quantity = frame["quantity"].iloc[0]
    if quantity == "strain_pct":
        raise TableError("These are strains. The lab's records take deformation, in mm.")
    tests = visible(user, CreepTest).filter(specimen__code__in=frame["specimen"].unique().tolist())
    if loaded_at:
        for test in tests.filter(loaded_at=None):
            sets.start(user=user, test=test, loaded_at=loaded_at)
    times = frame.get("observed_at", pd.Series(pd.NaT, frame.index, "datetime64[us, UTC]"))
    if "elapsed_days" in frame:
        starts = pd.to_datetime(
            frame["specimen"].map(dict(tests.values_list("specimen__code", "loaded_at"))), utc=True
        )
        times = times.fillna(starts + pd.to_timedelta(frame["elapsed_days"], "D").dt.round("ms"))
    columns = frame["specimen"], times.dt.to_pydatetime(), frame["value"]
    entries = [readings.Entry(*row, from_gauge=quantity == "gauge_mm") for row in zip(*columns, strict=True)]
    try:
        outcome = readings.log(user=user, entries=entries)
    except readings.Refused as refused:
        places = frame[["row", "column"]].to_numpy()
        found = (Problem(problem.message, *places[problem.position]) for problem in refused.problems)
        raise TableError(found, count=len(refused.problems)) from refused
    return Counts(outcome.new_count, outcome.already_there)

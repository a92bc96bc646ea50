"""Creep readings, by date or by time under load."""

from collections.abc import Sequence
from contextlib import nullcontext
from copy import copy
from datetime import UTC, timedelta

import numpy as np
import pandas as pd

from specimens.access import visible
from specimens.formatting import elapsed, millimetres, moment
from specimens.importing import observations
from specimens.importing.channels import Channels
from specimens.importing.combined import CombinedImporter
from specimens.importing.importer import Importer, header_of
from specimens.importing.source import Source
from specimens.importing.throttling import dry_run
from specimens.models.creep import UNDATED_ORIGIN, CreepTest
from specimens.models.readings import Reading
from specimens.services import readings, sets
from specimens.services.file_questions import LABELS
from specimens.standards.findley import X0_SECONDS
from specimens.tables.bad_cells import Cause
from specimens.tables.creep import parse_readings
from specimens.tables.errors import Problem, quoted
from specimens.tables.reading_columns import ReadingColumns
from specimens.tables.units import parse_unit

WORDING = {"deformation": "deformation {} mm", "gauge": "gauge at {} mm", "strain": "strain {} %"}


class ReadingImporter(observations.ObservationImporter):
    model, subject_field = Reading, "test"

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.channels = Channels(source)
        found, self.specimens = self.channels.found, self.channels.specimens
        frame = parse_readings(self.table, source.given("specimen") or None, self.channels.codes)
        self.values, self.what = self._values(frame)
        self.is_strain = np.full(len(frame), self.what == "strain")
        frame = self._with_strains(frame, found)
        self._name_columns(found)
        tests = visible(self.user, CreepTest)
        starts = dict(tests.values_list("specimen__code", "loaded_at"))
        self.undated = set(
            tests.filter(is_past=True, loaded_at=None).values_list("specimen__code", flat=True)
        )
        self.to_make = self.specimens.loading_times if self.specimens else {}
        if source.given("ended"):
            self.undated |= {code for code, start in self.to_make.items() if not start}
        starts |= self.to_make | dict.fromkeys(self.undated, UNDATED_ORIGIN)
        self.unstarted = {code for code, start in starts.items() if not start}
        self.to_start = self.unstarted if source.loaded_at else set()
        self.codes = observations.stored_names(frame["specimen"].to_numpy(object), tests, "specimen__code")
        self.rows = frame["row"].to_numpy()
        self.headers = frame["column"].array
        numbers, names = pd.factorize(self.codes)
        loaded = _plain(pd.to_datetime([starts.get(name) or source.loaded_at for name in names], utc=True))
        is_undated = pd.Index(names).isin(self.undated)
        if source.loaded_at and is_undated.any():
            self.table.notes.append(
                "The loading time is not used for past tests. Give theirs with the specimens."
            )
        loaded = loaded[numbers]
        self.times, self.from_elapsed = _times(frame, loaded, is_undated[numbers])
        del frame, numbers  # A million rows of these take memory that sorting needs.
        kept = self._settle_loading_day(found, loaded)
        self._reject_before_loading(found, kept[(self.times < loaded)[kept]], loaded)
        chunks = observations.chunks_of(self.codes[kept], self.times[kept], starts)
        self.chunks = [kept[chunk] for chunk in chunks]

    def entries(self, chunk: np.ndarray) -> Sequence[readings.ReadingEntry]:
        times, is_strain = observations.datetimes(self.times[chunk]), self.is_strain[chunk]
        columns = self.values[chunk], ~is_strain & (self.what == "gauge"), is_strain, self.from_elapsed[chunk]
        return list(map(readings.ReadingEntry, self.codes[chunk], times, *(one.tolist() for one in columns)))

    def submit(self, entries: Sequence[readings.ReadingEntry], store: bool) -> readings.ReadingBatch:
        named = {entry.specimen for entry in entries}
        codes, new = named & self.to_start, named & self.to_make.keys()
        with dry_run() if (codes or new) and not store else nullcontext():
            if self.specimens and not store:
                self.specimens.make_for_check(new)
            for test in CreepTest.objects.filter(specimen__code__in=codes, loaded_at=None):
                assert self.source.loaded_at
                sets.start(user=self.user, test=test, loaded_at=self.source.loaded_at)
            return (readings.log if store else readings.check)(user=self.user, entries=entries)

    def line(self, at: int, entry: readings.ReadingEntry, field: str = "", message: str = "") -> Problem:
        message = message or self._describe(entry)
        if field == "specimen" and entry.specimen in self.unstarted:
            message += f" Start it, or give the loading time {self.source.where_to_give('loaded_at')}."
        # In a wide table, a time that is wrong for one specimen may be right for the others.
        header = None if self.channels.is_wide else header_of(self.source, field)
        return Problem(message, int(self.rows[at]), header or self.headers[at])

    def _describe(self, entry: readings.ReadingEntry) -> str:
        if entry.specimen in self.undated:
            when = f"after {elapsed((entry.observed_at - UNDATED_ORIGIN) / timedelta(days=1))}"
        else:
            when = moment(entry.observed_at)
        wording = WORDING["strain" if entry.is_strain else self.what]
        return f"{entry.specimen}, {when}: {wording.format(millimetres(entry.value_mm))}"

    def _with_strains(self, frame: pd.DataFrame, found: ReadingColumns) -> pd.DataFrame:
        """Add the rows that have a strain and no length, as an export of tests in both units does."""
        strain, length = self.table.find("strain"), found.values[0][1]
        if not (found.code and strain and strain.quantity == "ratio") or length.filled[strain.filled].all():
            return frame
        rest = copy(self.table)
        rest.columns = [one for one in (found.code, found.date, found.time, found.elapsed, strain) if one]
        strains = parse_readings(rest)
        strains = strains[~strains["row"].isin(frame["row"])]
        self.source.roles[strain.header] = "strain"
        self.values = np.append(self.values, strains["value"])
        self.is_strain = np.append(self.is_strain, np.ones(len(strains), bool))
        return pd.concat([frame, strains], ignore_index=True)

    def _values(self, frame: pd.DataFrame) -> tuple[np.ndarray, str]:
        """Return the values in mm or %, and their key in WORDING. The file's unit overrides an answer."""
        quantity, values = frame["quantity"].iloc[0], frame["value"].to_numpy()
        if quantity == "strain_pct":
            return values, "strain"
        if quantity == "unitless":
            question = "The values have no unit. Are they deformations, strains, or what the gauge showed?"
            what, _, unit = self.source.ask("values", question, list(LABELS["values"])).partition("-")
            return values if what == "strain" else parse_unit(unit).convert(values, parse_unit("mm")), what
        return values, "gauge" if (self.source.given("values") or quantity).startswith(
            "gauge"
        ) else "deformation"

    def _name_columns(self, found: ReadingColumns) -> None:
        named = {"observed_at": found.date, "time of day": found.time, "elapsed_days": found.elapsed}
        named |= {"specimen": found.code, "deformation": None, "gauge": None}
        for code, column in found.values:
            self.source.value_columns.add(column.header)
            self.source.specimen_of_column[column.header] = code or ""
            if self.channels.is_wide:
                self.source.roles[column.header] = f"{self.what} of {code}"
            else:
                named[self.what] = column
        self.table.meanings = {
            meaning: column.header if column else None for meaning, column in named.items()
        }

    def _reject_before_loading(self, found: ReadingColumns, early: np.ndarray, loaded: np.ndarray) -> None:
        """A logger is often started some hours early. If all is early, the service refuses it faster."""
        if len(early) in (0, len(self.times)):
            return
        columns = {column.header: column for _, column in found.values}
        places = pd.DataFrame({"header": self.headers[early], "code": self.codes[early], "at": early})
        for (header, code), at in places.groupby(["header", "code"], observed=True)["at"]:
            when = moment(loaded[at.iloc[0]].item().replace(tzinfo=UTC))
            if column := columns.get(str(header)):
                message = f"This is before {code} was loaded, on {when}."
                column.reject_where(np.isin(self.table.rows, self.rows[at]), message, Cause.BEFORE_LOADING)

    def _settle_loading_day(self, found: ReadingColumns, loaded: np.ndarray) -> np.ndarray:
        """Ask about dates without a time on the day of loading, and return the positions to import.

        A bare date means 00:00, which would be before the loading.
        """
        kept = np.arange(len(self.times))
        if found.date is None or found.time:
            return kept
        early = np.flatnonzero((self.times <= loaded) & (self.times > loaded - np.timedelta64(25, "h")))
        zone = found.date.time_zone
        read, start = (
            pd.DatetimeIndex(one[early], tz="UTC").tz_convert(zone) for one in (self.times, loaded)
        )
        cells = found.date.cells[np.searchsorted(self.table.rows, self.rows[early])]
        is_bare = (read.hour + read.minute == 0) & (np.strings.find(cells, ":") < 0) & (cells != "")
        if not len(bare := early[is_bare & (read.date == start.date)]):
            return kept
        question = (
            f"Row {self.rows[bare[0]]} has a date but no time, on the day that "
            f"{quoted(self.codes[bare[0]])} was loaded. When was it read?"
        )
        choice = self.source.ask("loading_day", question, list(LABELS["loading_day"]))
        if choice == "leave-out":
            self.table.notes.append(f"Readings left out, as of the day of loading with no time: {len(bare)}.")
            return np.delete(kept, bare)
        self.from_elapsed[bare] = True
        self.times[bare] = loaded[bare] + np.timedelta64(int(X0_SECONDS) if choice == "60s" else 0, "s")
        return kept


def _times(frame: pd.DataFrame, loaded: np.ndarray, is_undated: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each reading's time, and whether that comes from its time under load.

    A time is NaT only if the test has not started, which the service reports.
    """
    times = _plain(frame["observed_at"]) if "observed_at" in frame else np.full(len(frame), "NaT", "M8[us]")
    if "elapsed_days" not in frame:
        return times, np.zeros(len(frame), bool)
    from_elapsed = np.isnat(times) | is_undated & frame["elapsed_days"].notna().to_numpy()
    elapsed_ms = (frame["elapsed_days"].fillna(0).clip(upper=readings.LONGEST_DAYS) * 86_400_000).round()
    return np.where(
        from_elapsed, loaded + elapsed_ms.to_numpy(np.int64).astype("m8[ms]"), times
    ), from_elapsed


def _plain(times: pd.Series | pd.DatetimeIndex) -> np.ndarray:
    return pd.DatetimeIndex(times).tz_convert(None).to_numpy("M8[us]", copy=True)


def with_specimens_and_climate(source: Source) -> Importer:
    own = ReadingImporter(source)
    parts: list[tuple[str, Importer]] = [("Specimens", own.specimens)] if own.specimens else []
    return CombinedImporter(source, [*parts, ("Creep readings", own), *own.channels.climate_importers()])


IMPORTER = with_specimens_and_climate

"""A room's temperature and humidity."""

import numpy as np

from specimens.importing import observations
from specimens.importing.findings import Findings
from specimens.importing.importer import Importer, Made, header_of
from specimens.importing.source import Source
from specimens.models.climate import UNITS, ClimateReading, Room
from specimens.services import climate
from specimens.tables.column import Column
from specimens.tables.errors import Problem, ProblemCollector, TableError
from specimens.wording import moment

TEMPERATURE_NAMES = ("temperature", "temp", "air temperature", "room temperature", "temperatur")
HUMIDITY_NAMES = ("humidity", "rh", "relative humidity", "rel humidity", "feuchte", "luftfeuchte")


class ClimateImporter(Importer):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        temperature, humidity = self._columns()
        problems, nothing = ProblemCollector(), np.full(len(self.table), np.nan)
        with problems.collect():
            self.celsius = temperature.numbers("°C") if temperature else nothing
        with problems.collect():
            self.percent = humidity.numbers("%", assume="%") if humidity else nothing
        with problems.collect():
            times = self.table.datetimes("observed_at", "observed", "read at")
        problems.raise_if_any()
        self.times = times.tz_convert(None).to_numpy("M8[us]")
        is_read = ~(np.isnan(self.celsius) & np.isnan(self.percent))
        if not is_read.any():
            raise TableError("The file holds no readings.")
        date, _ = self.table.datetime_columns("observed_at", "observed", "read at") or (
            self.table["observed_at"],
            None,
        )
        date.reject_where(is_read & np.isnat(self.times), "The cell is empty.")
        known, kept = list(Room.objects.values_list("name", flat=True)), np.flatnonzero(is_read)
        self.rooms = observations.as_stored(self._rooms(known), Room.objects.all(), "name")
        self.chunks = [kept[at] for at in observations.chunks_of(self.rooms[kept], self.times[kept], known)]

    @observations.collector_paused()
    def check(self, chunk: np.ndarray, findings: Findings) -> None:
        entries = self._entries(chunk)
        outcome = climate.check(user=self.user, entries=entries, revive=True)

        def line(position: int, field: str, message: str) -> Problem:
            row = int(self.table.rows[chunk[position]])
            return Problem(message or _worded(entries[position]), row, header_of(self.source, field))

        new = (entry for fresh in outcome.new.values() for entry in fresh)
        observations.report(findings, entries, new, outcome.problems, line)

    @observations.collector_paused()
    def store(self, chunk: np.ndarray) -> Made:
        before = observations.last_id(ClimateReading)
        count = climate.log(user=self.user, entries=self._entries(chunk), revive=True).new_count
        rooms = set(Room.objects.values_list("pk", flat=True))
        ids = observations.ids_just_stored(ClimateReading, before, "room", rooms, count)
        return Made(count, {ClimateReading: ids})

    def _columns(self) -> tuple[Column | None, Column | None]:
        by_unit = [column.header for column in self.table.columns if column.quantity == "temperature"]
        temperature = self.source.take(*TEMPERATURE_NAMES, *(by_unit if len(by_unit) == 1 else ()))
        humidity = self.source.take(*HUMIDITY_NAMES)
        if temperature is None and (by_unit or humidity is None):
            self.table.require("temperature")
        if humidity is None and any(column.unit == "%" for column in self.table.columns):
            self.table.require("humidity")
        return temperature, humidity

    def _rooms(self, known: list[str]) -> np.ndarray:
        rooms = np.array(self.source.texts("room", "room name", "raum"), object)
        if (rooms == "").any():
            if not known:
                raise TableError("The lab has no room yet. Add one under “Rooms and climate”.")
            only = self.source.given("room") or (known[0] if len(known) == 1 else "")
            rooms[rooms == ""] = only or self.source.ask("room", "Of which room is this the climate?", known)
        return rooms

    def _entries(self, chunk: np.ndarray) -> list[climate.Entry]:
        values = (np.where(np.isnan(one[chunk]), None, one[chunk]) for one in (self.celsius, self.percent))
        rows = zip(self.rooms[chunk], observations.datetimes(self.times[chunk]), *values, strict=True)
        return [climate.Entry(*row) for row in rows]


def _worded(entry: climate.Entry) -> str:
    values = (
        f"{value:g} {unit}"
        for value, unit in zip(entry[2:], UNITS.values(), strict=True)
        if value is not None
    )
    return f"{entry.room}, {moment(entry.observed_at)}: {', '.join(values)}"


IMPORTER = ClimateImporter

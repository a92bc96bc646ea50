"""A room's temperature and humidity."""

from collections.abc import Sequence

import numpy as np

from specimens.formatting import moment
from specimens.importing import observations
from specimens.importing.importer import header_of
from specimens.importing.source import Source
from specimens.models.climate import UNITS, ClimateReading, Room
from specimens.services import climate
from specimens.tables.column import Column
from specimens.tables.errors import Problem, ProblemCollector, TableError

TEMPERATURE_NAMES = ("temperature", "temp", "air temperature", "room temperature", "temperatur")
TIME_NAMES = ("observed_at", "observed", "read at")
HUMIDITY_NAMES = ("humidity", "rh", "relative humidity", "rel humidity", "feuchte", "luftfeuchte")


class ClimateImporter(observations.ObservationImporter):
    model, subject_field = ClimateReading, "room"

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        temperature, humidity = self._columns()
        problems, nothing = ProblemCollector(), np.full(len(self.table), np.nan)
        with problems.collect():
            self.celsius = temperature.numbers("°C") if temperature else nothing
        with problems.collect():
            self.percent = humidity.numbers("%", assume="%") if humidity else nothing
        with problems.collect():
            times = self.table.datetimes(*TIME_NAMES)
        problems.raise_if_any()
        self.times = times.tz_convert(None).to_numpy("M8[us]")
        is_read = ~(np.isnan(self.celsius) & np.isnan(self.percent))
        if not is_read.any():
            raise TableError("The file holds no readings.")
        date, _ = self.table.datetime_columns(*TIME_NAMES) or (self.table["observed_at"], None)
        date.reject_where(is_read & np.isnat(self.times), "The cell is empty.")
        known, kept = list(Room.objects.values_list("name", flat=True)), np.flatnonzero(is_read)
        self.rooms = observations.stored_names(self._rooms(known), Room.objects.all(), "name")
        self.chunks = [kept[at] for at in observations.chunks_of(self.rooms[kept], self.times[kept], known)]

    def entries(self, chunk: np.ndarray) -> list[climate.ClimateEntry]:
        values = (np.where(np.isnan(one[chunk]), None, one[chunk]) for one in (self.celsius, self.percent))
        rows = zip(self.rooms[chunk], observations.datetimes(self.times[chunk]), *values, strict=True)
        return [climate.ClimateEntry(*row) for row in rows]

    def submit(self, entries: Sequence[climate.ClimateEntry], store: bool) -> climate.ClimateBatch:
        return (climate.log if store else climate.check)(user=self.user, entries=entries)

    def line(self, at: int, entry: climate.ClimateEntry, field: str = "", message: str = "") -> Problem:
        pairs = zip(entry[2:], UNITS.values(), strict=True)
        values = ", ".join(f"{value:g} {unit}" for value, unit in pairs if value is not None)
        message = message or f"{entry.room}, {moment(entry.observed_at)}: {values}"
        return Problem(message, int(self.table.rows[at]), header_of(self.source, field))

    def _columns(self) -> tuple[Column | None, Column | None]:
        by_unit = [column.header for column in self.table.columns if column.quantity == "temperature"]
        temperature = self.source.take(*TEMPERATURE_NAMES, *(by_unit if len(by_unit) == 1 else ()))
        humidity = self.source.take(*HUMIDITY_NAMES)
        if temperature is None and (by_unit or humidity is None):
            self.table.ask_for("temperature")
        if humidity is None and any(column.unit == "%" for column in self.table.columns):
            self.table.ask_for("humidity")
        self.source.value_columns |= {column.header for column in (temperature, humidity) if column}
        return temperature, humidity

    def _rooms(self, known: list[str]) -> np.ndarray:
        rooms = np.array(self.source.texts("room", "room name", "raum"), object)
        if (rooms == "").any():
            if not known:
                raise TableError("The lab has no room yet. Add one under “Rooms and climate”.")
            only = self.source.given("room") or (known[0] if len(known) == 1 else "")
            rooms[rooms == ""] = only or self.source.ask("room", "Of which room is this the climate?", known)
        return rooms


IMPORTER = ClimateImporter

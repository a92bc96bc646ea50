"""A room's exported climate."""

from collections.abc import Sequence
from contextlib import nullcontext

from specimens.importing.kinds.climate import ClimateImporter
from specimens.importing.source import Source
from specimens.importing.throttling import dry_run
from specimens.models.climate import Room
from specimens.models.text_keys import matching
from specimens.services import climate, records

HEADINGS = {"room", "observed_at", "temperature_c", "humidity_pct"}


class FirstRoomImporter(ClimateImporter):
    """Makes the room, for a lab that has none. In any other lab, an unknown name may be a slip."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.table.notes.append(
            f"The lab has no room yet, so this adds {', '.join(sorted(set(self.rooms)))}."
        )

    def submit(self, entries: Sequence[climate.ClimateEntry], store: bool) -> climate.ClimateBatch:
        with nullcontext() if store else dry_run():
            for name in {entry.room for entry in entries}:
                if not Room.objects.filter(matching("name", name)).exists():
                    records.save(user=self.user, record=Room(name=name))
            return super().submit(entries, store)

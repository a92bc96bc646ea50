from datetime import datetime

from specimens.importing.readings import import_readings
from specimens.importing.specimens import Counts
from specimens.management.import_command import ImportCommand
from specimens.models.people import User
from specimens.tables.creep import readings_from
from specimens.tables.table import Table


class Command(ImportCommand):
    help = "Load readings from a file: all of it, or nothing."

    def store(self, table: Table, user: User, project: str, loaded_at: datetime | None) -> Counts:
        return import_readings(user=user, frame=readings_from(table), loaded_at=loaded_at)

from datetime import datetime

from specimens.importing.specimens import Counts, import_specimens
from specimens.management.import_command import ImportCommand
from specimens.models.people import User
from specimens.tables.creep import specimens_from
from specimens.tables.table import Table


class Command(ImportCommand):
    help = "Load specimens from a file: all of it, or nothing."

    def store(self, table: Table, user: User, project: str, loaded_at: datetime | None) -> Counts:
        return import_specimens(user=user, rows=specimens_from(table), project=project, loaded_at=loaded_at)

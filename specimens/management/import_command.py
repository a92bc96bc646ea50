"""What the import commands share."""

from argparse import ArgumentParser
from datetime import datetime
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.core.management.base import CommandError

from specimens.importing.specimens import Counts
from specimens.management.people import user_named
from specimens.management.table_command import TableCommand
from specimens.models.people import User
from specimens.tables.table import Table
from specimens.web.inputs import MomentField


class ImportCommand(TableCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file")
        parser.add_argument("--user", default="admin", help="who enters the data (default: admin)")
        parser.add_argument("--project", default="", help="the project of rows that name none")
        parser.add_argument(
            "--loaded-at", metavar="TIME", help="when the specimens were loaded, if not known"
        )

    def handle(
        self, *args: Any, file: str, user: str, project: str, loaded_at: str | None, **options: Any
    ) -> None:
        try:
            loading = MomentField(required=False).clean(loaded_at)
            with self.reading(file) as table:
                counts = self.store(table, user_named(user), project, loading)
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from error
        except PermissionDenied as error:
            raise CommandError(str(error)) from error
        self.stdout.write(f"{counts.new} new, {counts.already_there} already there.")

    def store(self, table: Table, user: User, project: str, loaded_at: datetime | None) -> Counts:
        raise NotImplementedError

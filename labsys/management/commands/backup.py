from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from labsys.backup.archive import is_backup
from labsys.backup.saving import back_up
from specimens.management.base import LabCommand


class Command(LabCommand):
    help = "Write the whole lab to one file. The lab may keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="such as lab-2027-03-22.zip")
        parser.add_argument("--replace", action="store_true", help="replace an earlier backup of that name")

    def handle(self, *args: Any, file: Path, replace: bool, **options: Any) -> None:
        if file.exists() and not (file.is_file() and is_backup(file)):
            raise CommandError(f"{file} exists and is no backup. Name a new file.")
        if file.exists() and not replace:
            raise CommandError(f"{file} exists. Name a new file, or add --replace.")
        manifest = back_up(file)
        row_count = sum(table.row_count for table in manifest.tables)
        self.stdout.write(
            f"Backed up the {'demo' if manifest.is_demo else 'lab'} to {file}: "
            f"{row_count:,} rows, {file.stat().st_size / 1e6:,.1f} MB."
        )

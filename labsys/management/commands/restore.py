import os
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from labsys import datadir
from labsys.backup import archive, restoring, saving, tables
from specimens.management.base import LabCommand

ACCESS_WENT_BACK = (
    "Passwords, roles, tokens and who may sign in went back too. Check People and API tokens, and repeat "
    "any later change. Open invitations must be sent again."
)


class Command(LabCommand):
    help = "Restore a backup into an empty lab: all of it, or nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--replace", action="store_true", help="replace the lab that is there, after backing it up"
        )

    def handle(self, *args: Any, file: Path, replace: bool, **options: Any) -> None:
        with archive.opening(file) as (contents, manifest):
            if manifest.is_demo != datadir.is_demo() and not os.environ.get("DATABASE_URL"):
                sys.exit(_restore_in_other_folder(file, replace, manifest.is_demo))
            restoring.check(contents, manifest)
            if tables.has_user_data():
                self._back_up_existing_lab(manifest, replace)
            notes = restoring.restore(contents, manifest)
        what, start = ("demo", "up --demo") if manifest.is_demo else ("lab", "up")
        self.stdout.write(f"Restored the {what} as it was at {manifest.made_at}. `labsys {start}` runs it.")
        self.stdout.write("\n".join([ACCESS_WENT_BACK, *notes]))

    def _back_up_existing_lab(self, manifest: archive.Manifest, replace: bool) -> None:
        if manifest.is_demo and not tables.is_demo():
            raise CommandError("This is a backup of the demo, and the database holds a real lab.")
        if not replace:
            raise CommandError(
                "There is a lab here already, and nothing was changed. Restore into an empty one "
                "(LABSYS_DATA_DIR or DATABASE_URL), or stop this one and add --replace."
            )
        if restoring.lab_is_running():
            raise CommandError(
                "This lab is running, and what is entered meanwhile would be lost. Stop it first. "
                "Nothing was changed."
            )
        self.stderr.write(f"The lab that was here is kept in {saving.back_up_before('restore')}.", str)


def _restore_in_other_folder(file: Path, replace: bool, is_demo: bool) -> int:
    """Run the restore in a new process, since each process chooses its lab's folder at start-up."""
    command = [sys.executable, "-m", "labsys", "restore", str(file.resolve()), *(["--replace"] * replace)]
    return subprocess.call(command, env=os.environ | {"LABSYS_DEMO": str(int(is_demo))})

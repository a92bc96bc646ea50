"""The base class of the import commands."""

import re
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.core.management.base import CommandError
from django.db import Error

from specimens.access import visible
from specimens.importing.findings import NEW, STORED
from specimens.jobqueue.leases import LeaseLost
from specimens.management.base import user_named
from specimens.management.table_command import TableCommand, explained
from specimens.models.imports import Mapping
from specimens.models.people import User
from specimens.models.text_keys import matching
from specimens.progress import throttled
from specimens.services.file_questions import LABELS, Answer
from specimens.services.import_options import LEAVE_OUT, OF_READER, OPTIONS, merged
from specimens.tables.options import BY_SUBJECT

REPORT_SECONDS = 3


class ImportCommand(TableCommand):
    kind: str

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file")
        add("--user", default="admin", help="who enters the data (default: admin)")
        add("--dry-run", action="store_true", help="check the file, list its first rows, and store nothing")
        add("--mapping", metavar="NAME", help="a mapping that was saved on the import page")
        add("--leave-out", action="append", metavar="HEADER", help="a column that is not to be imported")
        for name, option in OPTIONS.items():
            # One --project may serve a script's every file.
            if self.kind in option.kinds and option.is_flag:
                add(
                    f"--{name.replace('_', '-')}",
                    action="append_const",
                    const="yes",
                    help=option.label.lower(),
                )
            elif self.kind in option.kinds or name == "project":
                choices = f": {', '.join(LABELS[name])}" if name in LABELS else ""
                add(f"--{name.replace('_', '-')}", action="append", help=option.label.lower() + choices)

    def handle(self, *args: Any, file: str, dry_run: bool, **options: Any) -> None:
        from specimens.importing.storing import ImportChanged
        from specimens.management.direct_import import import_file  # pandas is too slow to load for --help.

        try:
            user = user_named(options["user"])
            answers = merged(self._saved(user, options["mapping"]), self._answers(options))
            with explained(f"{file}: "):
                done = import_file(
                    user=user,
                    kind=self.kind,
                    path=Path(file),
                    answers=answers,
                    progress=throttled(self._report, REPORT_SECONDS),
                    dry_run=dry_run,
                )
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from error
        except (PermissionDenied, Error) as error:
            raise CommandError(str(error)) from error
        except (LeaseLost, ImportChanged):
            raise CommandError(
                "The import was voided, cancelled or taken over. Its page says which."
            ) from None
        for note in done.source.table.notes if done.source else ():
            self.stderr.write(f"{file}: {note}", style_func=str)
        for group in done.left_out.groups.values():
            self.stderr.write(f"{file}: Left out: {group}.", style_func=str)
        for line in done.findings.lines[NEW] if dry_run else ():
            self.stdout.write(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line.message))
        counts, by_label = done.findings.counts, done.findings.new_by_label
        self.stdout.write(
            f"{counts[NEW]} new, {counts[STORED]} already there.{' Nothing was stored.' * dry_run}"
        )
        if len(by_label) > 1:
            self.stdout.write(" ".join(f"{label}: {count}." for label, count in by_label.items()))

    def _saved(self, user: User, name: str | None) -> list[Answer]:
        named = visible(user, Mapping).filter(matching("name", name or ""), kind=self.kind)
        mapping = named.filter(owner=user).first() or named.first()
        if name and not mapping:
            raise CommandError(f"There is no mapping “{name}” for {self.kind}.")
        return mapping.answers if mapping else []

    def _answers(self, options: dict[str, Any]) -> list[Answer]:
        """Return only the options that were typed, so that no default overrides a saved mapping."""
        typed: list[tuple[str, str | None, str]] = [
            (name, None, str(options[name]))
            for name in sorted(OF_READER - {*BY_SUBJECT})
            if options.get(name)
        ]
        for name in BY_SUBJECT:
            typed += [
                (name, subject, choice) for subject, choice in getattr(self.table_options, name).items()
            ]
        typed += [(LEAVE_OUT, header, "yes") for header in options["leave_out"] or ()]
        for name in OPTIONS:
            for text in options.get(name) or ():
                subject, _, choice = text.rpartition("=") if OPTIONS[name].by_column else ("", "", text)
                typed.append((name, subject or None, choice))
        return [Answer(option=option, subject=subject, choice=choice) for option, subject, choice in typed]

    def _report(self, share: float, message: str) -> None:
        self.stderr.write(f"{message}: {share:.0%}", style_func=str)

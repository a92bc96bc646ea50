"""The command-line side of the table reader."""

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from specimens.management.base import LabCommand
from specimens.tables.errors import Ambiguous, TableError, quoted
from specimens.tables.options import CHOICES, Options

if TYPE_CHECKING:
    from specimens.tables.table import Table

_FLAGS = {"columns": "--column", "units": "--unit"}
_CHOICES_SHOWN = 20


class TableCommand(LabCommand):
    """Adds the reader's options, and turns any TableError into one CommandError.

    with self.reading(options["file"]) as table:
        readings = parse_readings(table)
    """

    table_options: Options

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        _add_options(parser)
        return parser

    def execute(self, *args: Any, **options: Any) -> str | None:
        with explained(""):
            self.table_options = Options(
                code_page=settings.CODE_PAGE,
                default_time_zone=settings.TIME_ZONE,
                time_zone=options["time_zone"] or None,
                columns=dict(options["column"] or ()),
                units=dict(options["unit"] or ()),
                percent=dict(options["percent"] or ()),
                **{name: options[name] for name in ("encoding", "sheet", "header_row", *CHOICES)},
            )
            try:
                return super().execute(*args, **options)
            except BrokenPipeError:  # `| head` has seen enough; Python would complain again on its way out.
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
                return None

    @contextmanager
    def reading(self, path: str | Path) -> Iterator["Table"]:
        """Read the file as a table.

        Errors inside the block name the file, and the reader's notes go to stderr.
        """
        from specimens.tables.reader import read_table  # pandas is too slow to load for --help.

        with explained(f"{path}: "):
            table = read_table(Path(path), self.table_options)
            yield table
        for note in table.notes:
            self.stderr.write(f"{path}: {note}", style_func=str)


def _add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading files").add_argument
    add(
        "--encoding",
        metavar="NAME",
        help="a text file's encoding, if not UTF-8, UTF-16 or the lab's code page",
    )
    add("--sheet", metavar="NAME", help="the workbook's sheet")
    add("--header-row", type=int, metavar="N", help="the row that holds the columns' names")
    add("--decimal", choices=CHOICES["decimal"], help="the decimal mark, where 1,234 could be either")
    add("--date-order", choices=CHOICES["date_order"], help="the order of day, month and year in 03/04/2024")
    add("--time-zone", metavar="ZONE", help="the zone of times that name none (default: title's or lab's)")
    add("--repeated-time", choices=CHOICES["repeated_time"], help="for the hour that comes twice in autumn")
    add("--column", action="append", type=_pair, metavar="MEANING=HEADER", help="which column holds what")
    add("--unit", action="append", type=_unit_pair, metavar="HEADER=UNIT", help="a column's unit")
    add(
        "--percent",
        action="append",
        type=_unit_pair,
        metavar="HEADER=formatted|plain",
        help="whether a workbook shows 0.012 as 1.2%%",
    )


def _pair(text: str) -> tuple[str, str]:
    meaning, _, header = text.partition("=")
    if not (meaning and header):
        raise ArgumentTypeError(f"{quoted(text)} needs a name on each side of an = sign")
    return meaning, header


def _unit_pair(text: str) -> tuple[str, str]:
    _pair(text)
    header, _, unit = text.rpartition("=")  # An instrument's header may hold an = itself.
    return header, unit


def explain(error: TableError) -> str:
    """Format the error. For an ambiguity, name the option that settles it."""
    if not isinstance(error, Ambiguous):
        return str(error)
    flag = _FLAGS.get(error.option, f"--{error.option.replace('_', '-')}")
    choices = ", ".join(quoted(choice) for choice in error.choices[:_CHOICES_SHOWN])
    argument = f'"{quoted(error.subject)[1:-1]}=…" and one of' if error.subject else "and one of"
    return f"{error} Settle it with {flag} {argument} {choices}."


@contextmanager
def explained(prefix: str) -> Iterator[None]:
    try:
        yield
    except TableError as error:
        raise CommandError(prefix + explain(error)) from None

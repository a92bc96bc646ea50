from argparse import ArgumentTypeError
from dataclasses import asdict, fields
from typing import Any

from django.core.management.base import CommandError, CommandParser

from specimens.management.table_command import TableCommand
from specimens.standards.hopkinson.bar import Bar, ShotError
from specimens.standards.hopkinson.pulses import Windows
from specimens.standards.hopkinson.shot import analyse
from specimens.standards.hopkinson.trace import trace_from


class Command(TableCommand):
    help = "Prints the energies of a split Hopkinson bar shot as CSV. Needs no database."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("trace", metavar="TRACE", help="time (seconds, unless its header says), incident, transmitted")
        add("--diameter-mm", type=float, required=True, metavar="D", help="of the bars")
        add("--modulus-gpa", type=float, required=True, metavar="E", help="of the bars")
        add("--density-kg-m3", type=float, required=True, metavar="R", help="of the bars")
        add(
            "--gauges-mm",
            type=_distances,
            required=True,
            metavar="A,B",
            help="from the specimen to the incident gauge, and to the transmitted gauge",
        )
        add("--strain-per-unit", type=float, required=True, metavar="K", help="such as strain per volt")
        add(
            "--windows-us",
            type=float,
            nargs=6,
            metavar=("I0", "I1", "R0", "R1", "T0", "T1"),
            help="start and end of the incident, reflected and transmitted pulses (default: find them)",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        options["incident_gauge_mm"], options["transmitted_gauge_mm"] = options["gauges_mm"]
        try:
            bar = Bar(**{field.name: options[field.name] for field in fields(Bar)})
            with self.reading(options["trace"]) as table:
                trace = trace_from(table)
            edges_us = options["windows_us"]
            shot = analyse(*trace, bar, Windows.from_us(edges_us) if edges_us else None)
        except ShotError as error:
            raise CommandError(str(error)) from None
        for flag in shot.flags:
            self.stderr.write(flag, style_func=self.style.WARNING)
        energies = asdict(shot.energies)
        self.stdout.write(",".join(energies))
        self.stdout.write(",".join(f"{value:.6g}" for value in energies.values()))


def _distances(text: str) -> tuple[float, float]:
    try:
        incident_mm, transmitted_mm = map(float, text.split(","))
    except ValueError:
        raise ArgumentTypeError("give two distances, such as 1018,741") from None
    return incident_mm, transmitted_mm

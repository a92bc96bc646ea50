"""What each column of a logger's file or wide workbook holds: a specimen's readings, or a room's climate."""

from collections import defaultdict
from dataclasses import replace

from specimens.access import visible
from specimens.collation import fold
from specimens.importing.column_specimens import ColumnSpecimenImporter, codes_above
from specimens.importing.importer import Importer
from specimens.importing.kinds.climate import ClimateImporter
from specimens.importing.source import Source
from specimens.models.specimens import Specimen
from specimens.models.text_keys import matching, named_by
from specimens.services.file_questions import Answer
from specimens.services.import_options import CLIMATE_OPTIONS, Channel
from specimens.tables.cell_types import CellType
from specimens.tables.column import Column
from specimens.tables.errors import Ambiguous, TableError, listed, quoted
from specimens.tables.reading_columns import ReadingColumns, find_reading_columns
from specimens.tables.table import Table

MAX_SHOWN = 200
FOR_COMMANDS = (
    'To make such specimens, give --product and --project. The climate takes --temperature-of "HEADER=ROOM" '
    "and --humidity-of, and --leave-out drops a column."
)


class Channels:
    """Assigns the columns, or raises the one question that the page answers for all of them."""

    def __init__(self, source: Source) -> None:
        self.source, self.table = source, source.table
        self.rooms: dict[str, dict[str, Column]] = defaultdict(dict)
        """For each room, its columns by what they measure."""
        self.specimens: ColumnSpecimenImporter | None = None
        self._take_climate()
        above = {} if source.given("specimen") else codes_above(self.table)
        self.codes = above | {one.header: code for one, code in self._assigned("channel")}
        """The specimens of the columns that are not named after theirs, by header."""
        self.found = self._find_columns()
        self.is_wide = bool(self.codes) or not (self.found.code or source.given("specimen"))
        if self.is_wide:
            self._settle_specimens({column.header: code or "" for code, column in self.found.values})

    def climate_importers(self) -> list[tuple[str, Importer]]:
        importers: list[tuple[str, Importer]] = []
        for room, columns in self.rooms.items():
            if not self.found.date:
                raise TableError("A room's climate needs dates, and this file has only times under load.")
            if not any(one.filled.any() for one in columns.values()):
                continue
            meanings = {what: one.header for what, one in columns.items()} | {
                "observed_at": self.found.date.header
            }
            table = replace(
                self.table,
                columns=[*filter(None, (self.found.date, self.found.time)), *columns.values()],
                options=replace(self.table.options, columns=self.table.options.columns | meanings),
                meanings={},
            )
            source = Source.within(self.source, table, Answer(option="room", subject=None, choice=room))
            importers.append((f"Climate of {room}", ClimateImporter(source)))
        return importers

    def _assigned(self, option: str) -> list[tuple[Column, str]]:
        """Pair the answers of an option with their columns, which may be named without their units."""
        pairs = []
        for name, choice in self.source.given_by_column(option).items():
            named = [one for one in self.source.columns if fold(name) in (fold(one.header), fold(one.name))]
            if not named:
                self.table.notes.append(f"There is no column {quoted(name)} to assign to {quoted(choice)}.")
            elif (
                column := next((one for one in named if one.header == name), named[0])
            ) in self.table.columns:
                pairs.append((column, choice))
        return pairs

    def _take_climate(self) -> None:
        for option, what in CLIMATE_OPTIONS.items():
            for column, room in self._assigned(option):
                self.table.columns.remove(column)
                self.source.roles[column.header] = f"{what} of {room}"
                self.source.value_columns.add(column.header)
                if self.rooms[room].setdefault(what, column) is not column:
                    raise TableError(f"Two columns are assigned to the {what} of {quoted(room)}.")

    def _find_columns(self) -> ReadingColumns:
        try:
            return find_reading_columns(self.table, self.source.given("specimen") or None, self.codes)
        except Ambiguous as asked:
            lengths = [one for one in self.table.columns if one.quantity == "length"]
            is_about_values = asked.subject in ("specimen", "deformation", "gauge") and not self.source.given(
                "specimen"
            )
            if not (is_about_values and lengths) or _may_name_specimens(self.table):
                raise
        # A logger whose channels have a name such as `Displacement`.
        self._offer(dict.fromkeys((one.header for one in lengths), ""))
        raise self._question(lengths[0].header, f"Of which specimen is {quoted(lengths[0].header)}?")

    def _settle_specimens(self, codes: dict[str, str]) -> None:
        self._offer(codes)
        stored = visible(self.source.user, Specimen).filter(matching("code", *codes.values()))
        by_key = dict(stored.values_list("code_key", "project__code"))
        projects = {code: project for code in codes.values() if (project := named_by(code, by_key))}
        if len(projects) == len(codes) and not self.table.column_details:
            return
        self.specimens = specimens = ColumnSpecimenImporter(self.source, codes, projects)
        self.source.listed_specimens = set(map(fold, specimens.new))
        for channel in self.source.channels:
            if row := specimens.new.get(codes.get(channel["header"], "")):
                channel["stated"] = row.given("project", "thickness_mm", "stress_kpa")
                channel["stated"] |= {"product": row.product or row.family or row.mix}
                channel["stated"] |= {"loaded_at": row.loaded_at and row.loaded_at.isoformat()}
        if unknown := [
            code for code, row in specimens.new.items() if not (row.product or row.family or row.mix)
        ]:
            header = next(header for header, code in codes.items() if code == unknown[0])
            names = listed(list(map(quoted, unknown)), 5)
            raise self._question(header, f"Your projects have no specimen {names}. What do the columns hold?")
        if not all(row.project for row in specimens.new.values()):
            self.source.project_for_the_rest()
        if specimens.new and not specimens.is_past:
            where = "with --ended" if self.source.in_command else "under “What each column holds”"
            self.table.notes.append(f"The new tests will be running. If they have ended, say so {where}.")

    def _offer(self, codes: dict[str, str]) -> None:
        """List the columns that can be assigned, each with what it is taken for now."""
        times = set(self.table.meanings.values()) - set(codes)
        climate = {
            columns[what].header: f"{option}:{room}"
            for room, columns in self.rooms.items()
            for option, what in CLIMATE_OPTIONS.items()
            if what in columns
        }
        self.source.channels = [
            Channel(
                header=one.header,
                unit=one.unit or "",
                quantity=one.quantity or "",
                examples=one.examples,
                holds="channel" if one.header in codes else climate.get(one.header, ""),
                specimen=codes.get(one.header, ""),
                stated={},
            )
            for one in self.source.columns
            if one.header not in times
            and one.quantity != "time"
            and (one.cell_types == CellType.NUMBER).any()
        ][:MAX_SHOWN]

    def _question(self, header: str, text: str) -> Ambiguous:
        running = visible(self.source.user, Specimen).filter(creep_test__next_due_at__isnull=False)
        codes = list(running.values_list("code", flat=True)[:MAX_SHOWN])
        text = f"{text} {FOR_COMMANDS}" if self.source.in_command else text
        return Ambiguous(text, option="channel", subject=header, choices=codes)


def _may_name_specimens(table: Table) -> bool:
    """Whether a column could hold the codes of a long table. One with a unit is a measurement."""
    return any(one.type in (CellType.TEXT, CellType.NUMBER) and not one.unit for one in table.columns)

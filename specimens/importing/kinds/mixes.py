"""Mix designs: a row for each mix, and a column for each ingredient."""

from dataclasses import replace
from math import isclose
from typing import NamedTuple

import numpy as np

from specimens.collation import fold
from specimens.importing.importer import RowConflict, RowImporter, in_chunks
from specimens.importing.source import Source
from specimens.models.materials import Material
from specimens.models.mixes import MixComponent, MixDesign
from specimens.models.projects import Project
from specimens.models.text_keys import matching
from specimens.services import mixes
from specimens.services.file_questions import LABELS
from specimens.standards.mixes import Basis
from specimens.tables.cell_types import CellType
from specimens.tables.column import Column
from specimens.tables.errors import ProblemCollector, TableError, quoted

CHUNK_ROWS = 10
NAMES = ("mix", "mix design", "mix name", "mix id", "name", "recipe", "code", "mischung")
UNITS = {"density": ("kg/m³", Basis.KG_M3), "mass": ("g", Basis.PARTS)}


class Dose(NamedTuple):
    ingredient: str
    amount: float
    basis: str

    def __str__(self) -> str:
        return f"{self.ingredient} {self.amount:.10g} {MixComponent.BASES[self.basis]}"


class MixRow(NamedTuple):
    row: int
    name: str
    project: str
    instructions: str
    doses: list[Dose]


class MixImporter(RowImporter):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        names = source.take(*NAMES) or self.table.require("mix")
        projects = source.texts("project", "projekt")
        instructions = source.texts("instructions", "how to mix")
        # A manager's mix that names no project is shared with all staff.
        may_stay_open = self.user.is_manager or all(projects)
        rest = source.given("project") if may_stay_open else source.project_for_the_rest()
        names.reject_where(names.cells == "", "The cell is empty.")
        names.codes()  # Refuses what would not fit on a label.
        columns = self.table.rows.tolist(), names.text(), [one or rest for one in projects], instructions
        rows = [MixRow(*row) for row in zip(*columns, self._doses(), strict=True)]
        # A table of results lists a mix again for each age.
        firsts: dict[tuple[str, str], MixRow] = {}
        odd = [firsts.setdefault((fold(row.name), fold(row.project)), row).doses != row.doses for row in rows]
        names.reject_where(np.array(odd), "{} has another recipe further up.")
        if repeats := len(rows) - len(firsts):
            self.table.notes.append(f"Rows left out, as they repeat a mix: {repeats:,}.")
        self.chunks = in_chunks(list(firsts.values()), CHUNK_ROWS)

    def describe(self, row: MixRow) -> str:
        return f"{row.name} ({row.project or 'shared'}): {'; '.join(map(str, row.doses))}"

    def load(self, row: MixRow) -> bool:
        project = self.save(self.source.project(row.project)) if row.project else None
        namesakes = MixDesign.objects.filter(matching("name", row.name), project=project).with_recipes()
        if namesakes:
            if not (same := [mix.pk for mix in namesakes if _has_recipe(mix, row.doses)]):
                newest = list(namesakes)[-1]
                raise RowConflict({"mix": f"{row.name} is there with another recipe: {newest.recipe}."})
            self.made.found[MixDesign] += same
            return False
        components = [
            MixComponent(
                material=self._ingredient(dose.ingredient, project), amount=dose.amount, basis=dose.basis
            )
            for dose in row.doses
        ]
        mix = MixDesign(name=row.name, project=project, instructions=row.instructions)
        mixes.save(user=self.user, mix=mix, components=components)
        return True

    def _doses(self) -> list[list[Dose]]:
        problems = ProblemCollector()
        doses: list[list[Dose]] = [[] for _ in self.table.rows]
        for column in self.table.columns:
            with problems.collect():
                if not (found := self._amounts(column)):
                    continue
                name, amounts, basis = found
                is_unknown = ~column.filled & (np.strings.str_len(column.cells) > 1)  # n/a, but not a dash.
                column.reject_where(is_unknown, "{} is no amount. For none, write 0 or leave the cell empty.")
                column.reject_where(amounts < 0, "{} is below zero.")
                self.source.roles[column.header] = f"ingredient, {MixComponent.BASES[basis]}"
                for at in np.flatnonzero(amounts > 0):
                    doses[at].append(Dose(name.replace("_", " "), float(amounts[at]), basis))
        problems.raise_if_any()
        if not self.source.roles:
            raise TableError("No column holds an ingredient's amounts, as “Cement (kg/m³)” would.")
        return doses

    def _amounts(self, column: Column) -> tuple[str, np.ndarray, str] | None:
        if column.quantity in UNITS:
            unit, basis = UNITS[column.quantity]
            return column.name, column.numbers(unit), basis.value
        if column.quantity not in (None, "ratio") or not (column.cell_types == CellType.NUMBER).any():
            self.table.leave_out(column, "it is not an ingredient's amount")
            return None
        if (column.unit or "").lower() in ("parts", "phr", "pbw"):
            return column.name, column.numbers(), Basis.PARTS.value
        is_share = column.quantity == "ratio" or column.cell_unit == "%"
        choices = [one for one in LABELS["basis"] if not is_share or one.startswith(("pct", "leave"))]
        question = f"What are the amounts of {quoted(column.header)}?"
        choice = self.source.ask("basis", question, choices, subject=column.header)
        if choice not in choices:
            raise TableError(
                f"These are percentages, and not {LABELS['basis'][choice].lower()}.", column=column.header
            )
        if choice == "leave-out":
            self.table.leave_out(column, "it is not an ingredient's amount")
            return None
        name = column.name if is_share else column.header  # “Sand (fine)” has no unit.
        bare = column if is_share else replace(column, unit=None)
        return name, bare.numbers("%", assume="%") if choice.startswith("pct") else bare.numbers(), choice

    def _ingredient(self, name: str, project: Project | None) -> Material:
        known = self.source.usable(Material, project).filter(matching("name", name))
        return known.first() or self.save(Material(name=name, project=project, kind=Material.Kind.INGREDIENT))


def _has_recipe(mix: MixDesign, doses: list[Dose]) -> bool:
    stored = {(fold(one.material.name), one.basis): one.amount for one in mix.used}
    return len(stored) == len(doses) and all(
        isclose(stored.get((fold(dose.ingredient), dose.basis), 0), dose.amount) for dose in doses
    )


IMPORTER = MixImporter

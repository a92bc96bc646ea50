"""What the importers of mixes and of past results share: the columns' roles, and each row's recipe."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from specimens.collation import fold
from specimens.importing.source import Source
from specimens.models.materials import Material
from specimens.models.mixes import MixComponent, MixDesign
from specimens.models.projects import Project
from specimens.models.text_keys import matching
from specimens.services.file_questions import LABELS
from specimens.standards.mixes import Basis
from specimens.tables.cell_types import CellType
from specimens.tables.column import Column
from specimens.tables.column_roles import (
    ColumnRole,
    is_percentage,
    is_water_by_volume,
    propose_roles,
    weighed_in,
    words_of,
)
from specimens.tables.errors import Ambiguous, ProblemCollector, TableError, listed, quoted

MIX_NAMES = (
    *("mix", "mix design", "mix name", "mix id", "mix no", "mix code", "mixture", "mixture id", "name"),
    *("recipe", "code", "trial", "mischung", "rezeptur", "mélange", "formulation", "mezcla", "miscela"),
    *("formule", "formula", "sorte", "betonsorte", "receptura", "traço", "mistura", "mengsel", "mix ref"),
)
BY_ROWS = re.compile(r"(raw )?(ingredient|(mat[eé]ria|componen|constitu|bestandteil|ausgangsstoff)\w*)s?")
AMOUNT = re.compile(r"amount|quantit[ye]|content|dosage|mass|menge|gehalt|cantidad|parts|per m")
UNITS = {"density": ("kg/m³", Basis.KG_M3), "mass": ("g", Basis.PARTS)}
STATED_BASES = {MixComponent.BASES[one]: one.value for one in (Basis.PCT_WHOLE, Basis.PCT_REST)}
NO_BASIS = {"leave-out": ColumnRole.NOTHING, "condition": ColumnRole.CONDITION}

MixConditions = dict[str, float | str]


class Dose(NamedTuple):
    ingredient: str
    amount: float
    basis: str

    def __str__(self) -> str:
        return f"{self.ingredient} {self.amount:.10g} {MixComponent.BASES[self.basis]}"


class Recipe(NamedTuple):
    doses: list[Dose]
    conditions: MixConditions

    @classmethod
    def of(cls, mix: MixDesign) -> "Recipe":
        return cls([Dose(one.material.name, one.amount, one.basis) for one in mix.used], mix.conditions)

    @property
    def amounts(self) -> frozenset[tuple[str, str, str]]:
        """The doses, in a form that is equal whatever their order, capitals or conversion of units."""
        return frozenset((fold(one.ingredient), f"{one.amount:.9g}", one.basis) for one in self.doses)

    @property
    def key(self) -> tuple[frozenset, frozenset]:
        return self.amounts, frozenset(self.conditions.items())

    def components(self, material: Callable[[str], Material]) -> list[MixComponent]:
        return [
            MixComponent(material=material(one.ingredient), amount=one.amount, basis=one.basis)
            for one in self.doses
        ]


def ingredient(source: Source, name: str, project: Project | None) -> Material:
    """Return the material of this name, or else a new one that is not saved."""
    known = source.usable(Material, project).filter(matching("name", name)).first()
    return known or Material(name=name, project=project, kind=Material.Kind.INGREDIENT)


class MixSheet:
    """Gives a role to each column that has no meaning yet: the user's choice, or else the proposed one."""

    def __init__(self, source: Source, *, with_results: bool) -> None:
        self.source, self.table, self.with_results = source, source.table, with_results
        self.roles: dict[str, ColumnRole] = {}
        self.bases: dict[str, str] = {}
        reasons = {}
        for header, proposal in propose_roles(self.table.columns).items():
            self.roles[header], reasons[header] = proposal
            basis = source.given("basis", header)
            implied = basis and NO_BASIS.get(basis, ColumnRole.INGREDIENT)
            if chosen := source.given("role", header) or implied:
                self.roles[header], reasons[header] = ColumnRole(chosen), ""
        # The preview shows these while a question is open.
        source.roles |= {header: one.value for header, one in self.roles.items() if one != ColumnRole.NOTHING}
        self._settle_bases()
        for column in self.table.columns:
            if not with_results and self.roles[column.header] in (ColumnRole.AGE, ColumnRole.RESULT):
                self.leave_out(column, "it belongs to a result. Import the file as past results to keep it")
            elif self.roles[column.header] == ColumnRole.NOTHING:
                self.leave_out(column, reasons[column.header] or "you said so")
            elif self.roles[column.header] == ColumnRole.CONDITION:
                source.roles[column.header] = "condition, for the models"
        if conditions := [quoted(one.header) for one in self.columns(ColumnRole.CONDITION)]:
            self.table.notes.append(f"Taken as conditions, and not as ingredients: {listed(conditions)}.")

    def leave_out(self, column: Column, reason: str) -> None:
        self.source.roles.pop(column.header, None)
        self.table.leave_out(column, reason)

    def columns(self, role: ColumnRole) -> list[Column]:
        return [column for column in self.table.columns if self.roles[column.header] == role]

    def recipes(self) -> list[Recipe]:
        """Return the recipe of each row."""
        recipes, problems = [Recipe([], {}) for _ in self.table.rows], ProblemCollector()
        for column in self.columns(ColumnRole.INGREDIENT):
            with problems.collect():
                name, amounts, basis = self._amounts(column)
                is_unknown = ~column.filled & (np.strings.str_len(column.cells) > 1)  # n/a, but not a dash.
                column.reject_where(is_unknown, "{} is no amount. For none, write 0 or leave the cell empty.")
                column.reject_where(amounts < 0, "{} is below zero.")
                self.source.roles[column.header] = f"ingredient, {MixComponent.BASES[basis]}"
                for at in np.flatnonzero(amounts > 0):
                    recipes[at].doses.append(Dose(name.replace("_", " "), float(amounts[at]), basis))
        for column in self.columns(ColumnRole.CONDITION):
            with problems.collect():
                values = (column.numbers() if column.type == CellType.NUMBER else column.text()).tolist()
                for at in np.flatnonzero(column.filled):
                    if values[at] == values[at]:  # Not NaN.
                        recipes[at].conditions[" ".join(column.header.split())] = values[at]
        problems.raise_if_any()
        if not any(one.doses or one.conditions for one in recipes):
            raise TableError("No column holds an ingredient's amounts, as “Cement (kg/m³)” would.")
        return recipes

    def _settle_bases(self) -> None:
        """Find what the amounts without a unit of mass are. One question covers all such columns."""
        given, ingredients = self.source.given, self.columns(ColumnRole.INGREDIENT)
        for column in ingredients:
            if is_water_by_volume(column) and "/" in (unit := (column.unit or "").lower()) and unit[0] == "l":
                column.unit = "kg/m³"
            if not column.unit and not given("basis"):
                column.unit = column.title.unit(tuple(UNITS), column.name)
        has_weighed = any(weighed_in(one) or not is_percentage(one) for one in ingredients)
        unsettled = []
        for column in (one for one in ingredients if not weighed_in(one)):
            own = given("basis", column.header) or STATED_BASES.get(column.unit or "", "")
            general = given("basis")
            if is_percentage(column) and general in (Basis.PARTS, Basis.KG_M3):
                general = ""
            # Beside weighed amounts, a percentage is of something that the table does not say.
            if (
                is_percentage(column)
                and has_weighed
                and self.with_results
                and not given("role", column.header)
            ):
                general = general or "condition"
            if (choice := own or general) in NO_BASIS:
                self.roles[column.header] = NO_BASIS[choice]
            elif choice:
                self.bases[column.header] = choice
            else:
                unsettled.append(column)
        if unsettled:
            raise self._basis_question(unsettled)

    def _basis_question(self, columns: list[Column]) -> Ambiguous:
        plain = [one for one in columns if not is_percentage(one)]
        # If the answer for all columns did not fit these, each is asked about.
        asked = columns[:1] if self.source.given("basis") else plain or columns
        choices = [one for one in LABELS["basis"] if plain or one not in (Basis.PARTS, Basis.KG_M3)]
        question = f"What are the amounts of {listed([quoted(one.header) for one in asked], 10)}?"
        subject = asked[0].header if self.source.given("basis") else None
        return Ambiguous(question, option="basis", subject=subject, choices=choices)

    def _amounts(self, column: Column) -> tuple[str, np.ndarray, str]:
        if quantity := weighed_in(column):
            unit, basis = UNITS[quantity]
            return column.name, column.numbers(unit if column.quantity else None), basis.value
        choice, is_share = self.bases[column.header], is_percentage(column)
        if is_share and not choice.startswith("pct"):
            message = f"These are percentages, and not {LABELS['basis'][choice].lower()}."
            raise TableError(message, column=column.header)
        name = column.name if is_share else column.header  # “Sand (fine)” has no unit.
        bare = column if column.quantity == "ratio" else replace(column, unit=None)
        return name, bare.numbers("%", assume="%") if choice.startswith("pct") else bare.numbers(), choice


def turn_if_by_rows(source: Source) -> None:
    """Transpose a sheet that has a row for each ingredient, and a column for the amounts of each mix."""
    table = source.table
    texts = [one for one in table.columns if one.type == CellType.TEXT]
    labels = next((one for one in texts if BY_ROWS.fullmatch(words_of(one.header))), None)
    if labels is None:
        return
    numbers = [one for one in table.columns if one.type == CellType.NUMBER]
    proposals = propose_roles(numbers)
    amounts = [one for one in numbers if AMOUNT.match(words_of(one.name)) or one.name == one.unit]
    if labels is not texts[0] or table.find(*MIX_NAMES):
        if amounts:
            raise TableError(
                "This has a row for each mix and ingredient. Give each mix one row, or one column."
            )
        return
    amounts.sort(key=lambda one: one.quantity != "density")
    mixes = amounts[:1] or [one for one in numbers if proposals[one.header].role == ColumnRole.INGREDIENT]
    if not mixes:
        return
    for column in table.columns:
        if column is not labels and column not in mixes:
            table.leave_out(column, "it does not hold the amounts of a mix")
    named = [replace(one, header=_title_of(source) if amounts else one.name) for one in mixes]
    source.replace_table(table.transposed(replace(labels, header="Mix"), named))
    table.notes.append("The sheet has a row for each ingredient, so its rows are shown as columns.")


def _title_of(source: Source) -> str:
    """`Mix sheet: trial 14` names the mix `trial 14`."""
    lines = source.table.title.lines
    return (lines[0].rpartition(":")[2].strip() if lines else "") or PurePath(source.file_name).stem or "Mix"

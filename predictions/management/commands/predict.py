"""`labsys predict`: learn a property from one file and predict it for the rows of another."""

import csv
import re
from collections import defaultdict
from typing import TYPE_CHECKING, Any

import numpy as np
from django.core.management.base import CommandError, CommandParser
from django.template.defaultfilters import pluralize

from predictions import wording
from specimens.management.table_command import TableCommand
from specimens.tables.errors import TableError, quoted
from specimens.tables.escaping import escape_formula

if TYPE_CHECKING:
    import pandas as pd

    from predictions.science.mixes.predictor import MixPredictor, Refusal
    from specimens.tables.column import Column
    from specimens.tables.table import Table

ADDED = ["prediction", "lower", "upper"]
REFUSAL = "do_not_rely"  # A further column, if any row needs it.
ROWS_NAMED = 10
STRENGTH = re.compile(r"strength|festigkeit|mpa|psi|^f_?c", re.IGNORECASE)


class Command(TableCommand):
    help = "Prints NEW's rows with a prediction and its 90% band, learned from TRAIN. Needs no database."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("train", metavar="TRAIN", help="a table of inputs and measured results")
        add("new", metavar="NEW", help="a table with the same inputs")
        add("--target", required=True, metavar="COLUMN", help="the measured property")
        add("--group", metavar="COLUMN", help="names the mix that replicates and ages share (default: mix)")
        add("--ignore", action="append", default=[], metavar="COLUMN", help="a column that is no input")

    def handle(self, *args: Any, **options: Any) -> None:
        import pandas as pd  # Too slow to load for --help.

        from predictions.science.mixes.early_rows import bands_from_early_results
        from predictions.science.mixes.predictor import MixPredictor

        with self.reading(options["train"]) as train:
            target = train[options["target"]]
            group = train[options["group"]] if options["group"] else train.find("mix")
            measured = target.numbers()
            known = ~np.isnan(measured)
            if not known.any():
                raise TableError(f"There are no results in {quoted(target.header)} to learn from.")
            if not known.all():
                train.notes.append(f"Left out {_rows(train.rows[~known])}: no {quoted(target.header)}.")
            if group is target:
                raise TableError("The target cannot also name the mixes.")
            if group:
                group.reject_where(known & (group.cells == ""), "The cell is empty, but must name the mix.")
            columns = _input_columns(train, [target, group, *(train[name] for name in options["ignore"])])
            inputs = pd.DataFrame({column.header: column.values() for column in columns})[known]
            ingredients = _ingredients(columns, inputs)
        with self.reading(options["new"]) as new:
            if taken := [column.header for column in new.columns if column.header in (*ADDED, REFUSAL)]:
                raise TableError(f"It already has a column {quoted(taken[0])}. Rename or remove that.")
            asked = pd.DataFrame({column.header: _like(column, new) for column in columns})
            new.notes += _unlearned(train, new)
            new_group = group and new.with_header(group.header)
        mixes = group.text()[known] if group else None
        try:
            model = MixPredictor().fit(inputs, measured[known], mixes, ingredients=ingredients)
        except ValueError as error:
            raise CommandError(f"{options['train']}: {error}") from None

        bands = model.band(asked)
        reasons = pd.Series([_reason(one) for one in model.refusals(asked)], dtype=str)
        if STRENGTH.search(target.header) and (age := _age_in_days(columns)):
            mix = group.header if group and new_group else None
            if mix and new_group:
                inputs[mix], asked[mix] = mixes, new_group.text()
            early = bands_from_early_results(model, inputs, measured[known], asked, age, mix)
            bands.loc[early.index], reasons.loc[early.index] = early, ""
            if len(early):
                note = f"The early results of the same batch were used for {_rows(new.rows[early.index])}."
                self.stderr.write(note, style_func=str)
        self._warn(model, new, asked, reasons)
        self._print(new, bands, reasons)

    def _print(self, new: "Table", bands: "pd.DataFrame", reasons: "pd.Series") -> None:
        added = bands.map("{:.6g}".format)
        if any(reasons):
            added[REFUSAL] = reasons
        writer = csv.writer(self.stdout, lineterminator="\n")
        writer.writerow([*(escape_formula(column.header) for column in new.columns), *added])
        writer.writerows(zip(*map(_as_given, new.columns), *added.to_numpy().T, strict=True))

    def _warn(self, model: "MixPredictor", new: "Table", asked: "pd.DataFrame", reasons: "pd.Series") -> None:
        lines = [
            f"Learned from {len(model.held_out_):,} results of {model.mix_count_:,} mixes. Typical error on "
            f"held-out mixes: {model.scores_['mae']:.3g} (the mean's: {model.mean_scores_['mae']:.3g})."
        ]
        if count := model.stray_count_:
            lines.append(f"Left out {count} mix{pluralize(count, 'es')} unlike the others.")
        refused, rows = defaultdict(list), defaultdict(list)
        for row, reason, names in zip(new.rows, reasons, model.outside(asked), strict=True):
            if reason:
                refused[reason].append(row)
            for name in names:
                rows[name].append(row)
        lines += [f"Do not rely on {_rows(at)}. {reason}" for reason, at in refused.items()]
        lines += [
            f"{quoted(name)} is empty or outside what was seen in {_rows(at)}." for name, at in rows.items()
        ]
        if (unfamiliar := model.unfamiliar(asked)).any():
            lines.append(f"No tested mix is much like {_rows(new.rows[unfamiliar])}.")
        self.stderr.write("\n".join(lines), style_func=str)


def _reason(refusal: "Refusal | None") -> str:
    if refusal is None:
        return ""
    if refusal.difference is None:
        return wording.NO_BETTER
    return wording.unlike(*([quoted(name) for name in names if name] for names in refusal.difference))


def _ingredients(columns: list["Column"], inputs: "pd.DataFrame") -> dict[str, str]:
    """Return the columns that an import would take for ingredients, if they make up whole recipes."""
    from predictions.science.mixes.recipes import add_up_to_a_recipe
    from specimens.tables.column_roles import ColumnRole, propose_roles

    proposed = [name for name, one in propose_roles(columns).items() if one.role == ColumnRole.INGREDIENT]
    amounts = inputs[proposed].select_dtypes("number")
    return {name: name for name in amounts} if add_up_to_a_recipe(amounts) else {}


def _age_in_days(columns: list["Column"]) -> str | None:
    """Return the header of the column of ages, if there is just one and it is in days."""
    from predictions.science.mixes.validation import AGE_NAME
    from specimens.tables.cell_types import CellType

    ages = [one for one in columns if AGE_NAME.search(one.header) and one.type == CellType.NUMBER]
    return ages[0].header if len(ages) == 1 and (ages[0].unit or ages[0].cell_unit) in (None, "d") else None


def _input_columns(table: "Table", taken: list["Column | None"]) -> list["Column"]:
    from specimens.tables.cell_types import CellType

    columns = []
    for column in table.columns:
        if column in taken:
            continue
        if column.type not in (CellType.NUMBER, CellType.TEXT):
            table.leave_out(column, "it holds neither numbers nor words")
        elif _is_label(column.values()):
            table.leave_out(column, "it only tells the rows apart")
        else:
            columns.append(column)
    if not columns:
        raise TableError("It has no column of inputs to learn from.")
    return columns


def _is_label(values: Any) -> bool:
    """Detect an identifier: a running number, or text that hardly repeats.

    As a feature, it would split up replicates.
    """
    if values.dtype.kind == "f":
        return len(values) >= 20 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())
    filled = [value for value in values if value]
    return len(set(filled)) > 0.9 * len(filled)


def _unlearned(train: "Table", new: "Table") -> list[str]:
    """A note on each column of numbers that only NEW has, since it may be a new ingredient."""
    from specimens.tables.cell_types import CellType

    return [
        f"{quoted(one.header)} is not in TRAIN, so the predictions take no account of it."
        for one in new.columns
        if one.type == CellType.NUMBER
        and not (train.with_header(one.header) or train.find(one.header, one.name))
    ]


def _like(learned: "Column", new: "Table") -> np.ndarray:
    """Return NEW's values of a training column, with the same type and unit."""
    from specimens.tables.cell_types import CellType

    column = new.with_header(learned.header) or new.find(learned.header, learned.name)
    if column is None:
        raise TableError(
            f"There is no column {quoted(learned.header)}. Add it, or leave it out with --ignore."
        )
    if learned.type == CellType.TEXT:
        return column.text()
    unit = learned.unit or learned.cell_unit
    if not unit or (column.unit or column.cell_unit) in (None, unit):
        return column.numbers()
    return column.numbers(unit)


def _as_given(column: "Column") -> list[str]:
    """Return the cells as they were typed, but escape text that a spreadsheet would run as a formula."""
    from specimens.tables.cell_types import CellType

    cells = zip(column.cells.tolist(), column.cell_types, strict=True)
    return [
        escape_formula(cell) if kind == CellType.TEXT and not cell.startswith("'") else cell
        for cell, kind in cells
    ]


def _rows(numbers: Any) -> str:
    named = ", ".join(str(number) for number in numbers[:ROWS_NAMED])
    more = f" and {len(numbers) - ROWS_NAMED:,} more" if len(numbers) > ROWS_NAMED else ""
    return f"row{pluralize(len(numbers))} {named}{more}"

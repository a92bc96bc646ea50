"""Mix designs: a row for each mix, and a column for each ingredient, or the other way round."""

from typing import NamedTuple

import numpy as np

from specimens.collation import fold
from specimens.importing.importer import RowConflict, RowImporter, in_chunks, renamed
from specimens.importing.mix_sheet import MIX_NAMES, MixSheet, Recipe, ingredient, turn_if_by_rows
from specimens.importing.source import Source
from specimens.models.mixes import MixDesign
from specimens.models.text_keys import matching
from specimens.services import mixes

CHUNK_ROWS = 10


class MixRow(NamedTuple):
    row: int
    name: str
    project: str
    instructions: str
    recipe: Recipe


class MixImporter(RowImporter):
    def __init__(self, source: Source) -> None:
        turn_if_by_rows(source)
        super().__init__(source)
        self.renamed = renamed(MixDesign, "name")
        names = source.take(*MIX_NAMES) or self.table.require("mix")
        projects = source.texts("project", "projekt")
        instructions = source.texts("instructions", "how to mix")
        # A manager's mix that names no project is shared with all staff.
        may_stay_open = self.user.is_manager or all(projects)
        rest = source.given("project") if may_stay_open else source.project_for_the_rest()
        names.reject_where(names.cells == "", "The cell is empty.")
        names.codes()  # Refuses what would not fit on a label.
        columns = self.table.rows.tolist(), names.text(), [one or rest for one in projects], instructions
        rows = [
            MixRow(*row) for row in zip(*columns, MixSheet(source, with_results=False).recipes(), strict=True)
        ]
        # A table of results lists a mix again for each age.
        firsts: dict[tuple[str, str], MixRow] = {}
        odd = []
        for row in rows:
            first = firsts.setdefault((fold(row.name), fold(row.project)), row).recipe
            odd.append(first.doses != row.recipe.doses)
            for name, _ in first.conditions.items() - row.recipe.conditions.items():
                del first.conditions[name]  # What differs between its rows is not the mix's own.
        names.reject_where(
            np.array(odd), "{} has another recipe further up. Import it as past results to keep both."
        )
        if repeats := len(rows) - len(firsts):
            self.table.notes.append(f"Rows left out, as they repeat a mix: {repeats:,}.")
        self.chunks = in_chunks(list(firsts.values()), CHUNK_ROWS)

    def describe(self, row: MixRow) -> str:
        return f"{row.name} ({row.project or 'shared'}): {'; '.join(map(str, row.recipe.doses))}"

    def load(self, row: MixRow) -> bool:
        project = self.save(self.source.project(row.project)) if row.project else None
        namesakes = MixDesign.objects.filter(matching("name", row.name), project=project).with_recipes()
        once = MixDesign.objects.filter(pk__in=self.renamed[fold(row.name)], project=project).with_recipes()
        if same := [mix.pk for mix in (*namesakes, *once) if Recipe.of(mix).amounts == row.recipe.amounts]:
            self.made.found[MixDesign] += same
            return False
        if namesakes:
            newest = list(namesakes)[-1]
            raise RowConflict({"mix": f"{row.name} is there with another recipe: {newest.recipe}."})
        components = row.recipe.components(lambda name: self.save(ingredient(self.source, name, project)))
        mix = MixDesign(
            name=row.name, project=project, instructions=row.instructions, conditions=row.recipe.conditions
        )
        mixes.save(user=self.user, mix=mix, components=components)
        return True


IMPORTER = MixImporter

"""The exported list of mix designs. The recipes are read as they were entered, not from their shares."""

from typing import Any, NamedTuple

from specimens.importing.exported.columns import leave_out_computed, take_as_entered
from specimens.importing.importer import RowConflict, RowImporter, in_chunks
from specimens.importing.source import Source
from specimens.models.materials import Material
from specimens.models.mixes import MixComponent, MixDesign
from specimens.models.projects import Project
from specimens.models.text_keys import matching
from specimens.services import mixes
from specimens.services.as_entered import MixDetails

CHUNK_ROWS = 10


class ExportedMixRow(NamedTuple):
    row: int
    name: str
    project: str
    instructions: str
    details: dict[str, Any]


class ExportedMixImporter(RowImporter):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        names = (source.take("mix") or self.table.require("mix")).codes()
        projects = [one or source.given("project") for one in source.texts("project")]
        texts = names, projects, source.texts("how to mix")
        details = take_as_entered(source, MixDetails().run_validation)
        leave_out_computed(source)
        rows = map(ExportedMixRow, self.table.rows.tolist(), *texts, details)
        self.chunks = in_chunks(sorted(rows, key=lambda row: row.details["revision"]), CHUNK_ROWS)

    def describe(self, row: ExportedMixRow) -> str:
        doses = "; ".join(
            f"{one['ingredient']} {one['amount']:.10g} {MixComponent.BASES[one['basis']]}"
            for one in row.details["components"]
        )
        return f"{row.name}, revision {row.details['revision']} ({row.project or 'shared'}): {doses}"

    def load(self, row: ExportedMixRow) -> bool:
        project = self.save(self.source.project(row.project)) if row.project else None
        details = dict(row.details)
        components = [self._component(one, project) for one in details.pop("components")]
        mix = MixDesign(name=row.name, project=project, instructions=row.instructions, **details)
        namesakes = MixDesign.objects.filter(matching("name", row.name), project=project).with_recipes()
        if stored := namesakes.filter(revision=mix.revision).first():
            if _recipe(stored, stored.components.all()) != _recipe(mix, components):
                raise RowConflict({"mix": f"{stored} is there with another recipe: {stored.recipe}."})
            self.made.found[MixDesign].append(stored.pk)
            return False
        if not (newest := namesakes.order_by("revision").last()):
            mixes.save(user=self.user, mix=mix, components=components)
        elif newest.revision < mix.revision:
            mixes.add_revision(user=self.user, to=newest, mix=mix, components=components)
        else:
            raise RowConflict({"mix": f"{newest} is there, so an earlier revision cannot be added."})
        return True

    def _component(self, given: dict[str, Any], project: Project | None) -> MixComponent:
        name = given["ingredient"]
        known = self.source.usable(Material, project).filter(matching("name", name)).first()
        new = Material(
            name=name, project=project, kind=Material.Kind.INGREDIENT, **given.get("properties", {})
        )
        dose = {key: given[key] for key in ("amount", "basis", "is_base")}
        return MixComponent(material=self.save(known or new), **dose)


def _recipe(mix: MixDesign, components: Any) -> tuple[Any, ...]:
    return mix.conditions, [(one.material.name_key, one.amount, one.basis, one.is_base) for one in components]

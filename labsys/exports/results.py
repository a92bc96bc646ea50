"""Test results and mix designs, with a column for each property and each ingredient."""

import json
from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from labsys.exports.lists import Columns, at, sheet_of, verdict_at
from specimens.breaking.listing import ResultLine, for_listing
from specimens.breaking.registry import all_kinds
from specimens.collation import in_order
from specimens.models.materials import Material
from specimens.models.mixes import MixDesign
from specimens.models.properties import Property
from specimens.models.results import Result
from specimens.services import as_entered
from specimens.web.sheets import CHUNK_ROWS, Sheet

RESULT: Columns = {
    "Specimen": at("result__specimen__code"),
    "Set": at("result__specimen__set__code"),
    "Product": at("result__specimen__set__made_of"),
    "Simulated": at("result__specimen__set__simulated"),
    "Past result": at("result__is_past"),
    "Source": at("result__source"),
    "Test": at("kind__label"),
    "Number": at("result__number"),
    "Tested at": at("result__tested_at"),
    "Age (days)": at("result__age_days"),
    "Method": at("result__method_name"),
    "Status": lambda line: line.badge[1],
    "Remarks": lambda line: " ".join([*line.remarks, line.instrument_fault]).strip(),
    "Note": at("result__note"),
    as_entered.HEADING: lambda line: json.dumps(line.result.inputs, ensure_ascii=False),
    "Is a lower bound": at("outcome__lower_bound"),
    "Value as reported": lambda line: line.main_value if line.values else None,
    "Voided": lambda line: not line.result.is_live,
    "Instrument": at("result__instrument__code"),
    "File": at("result__file__name"),
    "Reported property": at("result__reported_property"),
}
MIX: Columns = {
    "Mix": at("name"),
    "Revision": at("revision"),
    "Is a batch": at("is_batch"),
    "Project": at("project__code"),
    "Sets": at("set_count"),
    "Simulated sets": at("simulated"),
    "Recipe": at("recipe"),
    "How to mix": at("instructions"),
    "Density (kg/m³)": at("density_kg_m3"),
    "CO₂ (kg per kg)": at("co2_kg_per_kg"),
    "Cost per kg": at("cost_per_kg"),
}


def results_sheet(results: QuerySet[Result]) -> Sheet:
    """Leave the values of a result that does not count empty, so that no column's mean includes them."""
    kinds, properties = all_kinds(), {one.key: one for one in Property.objects.all()}
    tested = sorted(results.order_by().values_list("kind", flat=True).distinct())
    keys = list(dict.fromkeys(one.key for kind in tested for one in kinds[kind].yields))
    verdict = verdict_at("specimen__set_id", results)
    results = for_listing(results).select_related("specimen__set__material", "specimen__set__mix", "file")

    def rows() -> Iterator[list[Any]]:
        for result in results.iterator(CHUNK_ROWS):
            line = ResultLine(result, kinds[result.kind], properties)
            values = line.outcome.values if line.counts else {}
            cells = [cell(line) for cell in RESULT.values()]
            yield [*cells, *map(values.get, keys), verdict(result)]

    headings = [*RESULT, *(str(properties[key]) for key in keys), "Verdict of the set"]
    return Sheet("results", headings, rows(), results.count())


def mixes_sheet(mixes: QuerySet[MixDesign]) -> Sheet:
    ingredients = Material.objects.filter(components__mix__in=mixes.order_by().values("pk"))
    names = in_order(set(ingredients.values_list("name", flat=True)))

    def share_of(name: str) -> Any:
        return lambda mix: sum(one.share_pct for one in mix.used if one.material.name == name)

    shares = {f"{name} (% of the whole)": share_of(name) for name in names}
    conditions = in_order({name for given in mixes.values_list("conditions", flat=True) for name in given})

    def condition(name: str) -> Any:
        return lambda mix: mix.conditions.get(name)

    columns = MIX | shares | {f"{name} (condition)": condition(name) for name in conditions}
    columns[as_entered.HEADING] = as_entered.of_mix
    return sheet_of("mix designs", mixes.select_related("project"), columns)

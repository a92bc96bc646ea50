"""The report section with the recipe of a set's mix."""

from specimens.formatting import figure
from specimens.models.specimens import SpecimenSet
from specimens.reporting.sections import ReportTable, Section


def recipe_section(specimen_set: SpecimenSet) -> Section | None:
    """Give the recipe, if the set is of a mix and has results."""
    mix = specimen_set.mix
    if mix is None or not specimen_set.specimens.filter(results__isnull=False).exists():
        return None
    shares = [[one.material.name, one.dose, figure(one.share_pct)] for one in mix.used]
    header = ["Ingredient", "Amount", "Share of the whole (%)"]
    return Section("Mix", tables=[ReportTable(f"Recipe of {mix}", header, shares)])

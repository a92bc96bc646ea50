"""The report section with the recipe of a set's mix."""

from specimens.formatting import figure
from specimens.models.specimens import SpecimenSet
from specimens.reporting.sections import Section, Table


def recipe_section(specimen_set: SpecimenSet) -> Section | None:
    """What the broken specimens were made of."""
    mix = specimen_set.mix
    if mix is None or not specimen_set.specimens.filter(results__isnull=False).exists():
        return None
    shares = [[one.material.name, one.dose, figure(one.share_pct)] for one in mix.used]
    header = ["Ingredient", "Amount", "Share of the whole (%)"]
    return Section("Mix", tables=[Table(f"Recipe of {mix}", header, shares)])

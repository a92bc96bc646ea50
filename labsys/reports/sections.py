"""The sections that a report has for each set, in their order.

Each function takes the set, and returns None if the set has no such part. The same data must give the same
section on any day, since a difference is shown as a change of data.
"""

from dataclasses import replace

from predictions.reporting import forecast_opinion
from specimens.models.specimens import SpecimenSet
from specimens.reporting.conditions import conditions
from specimens.reporting.creep import creep_section
from specimens.reporting.recipe import recipe_section
from specimens.reporting.results import results_in_report
from specimens.reporting.sections import Section

SECTIONS = [recipe_section, creep_section, results_in_report, conditions]
OPINIONS = {
    forecast_opinion: "This is a model's advice, not a result of the standard, and it decides no verdict. "
    "“Unchecked” figures lie further ahead than the model has been compared with real readings.",
}
"""A model's advice, with the caveat that is printed above it. It follows the results, and has no verdict."""


def sections_of(specimen_set: SpecimenSet, with_opinion: bool = True) -> list[Section]:
    sections: list[Section] = []
    for build in SECTIONS:
        if built := build(specimen_set):
            sections += built if isinstance(built, list) else [built]
    for build, caveat in OPINIONS.items():
        if with_opinion and (opinion := build(specimen_set)):
            sections.append(replace(opinion, opinion=caveat, verdict=None))
    return sections

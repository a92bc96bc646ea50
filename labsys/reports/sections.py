"""The sections that a report has for each set, in their order.

Each function takes the set, and returns None if the set has no such part. The same data must give the same
section on any day, since a difference is shown as a change of data.
"""

from collections.abc import Sequence

from labsys.models.reports import Report
from labsys.reports import frame
from labsys.reports.findings import Chapter, Findings
from labsys.reports.products import product_chapters
from predictions.reporting import forecast_opinion
from specimens.collation import in_order
from specimens.models.specimens import SpecimenSet
from specimens.reporting.conditions import conditions
from specimens.reporting.creep import creep_section
from specimens.reporting.recipe import recipe_section
from specimens.reporting.results import results_in_report
from specimens.reporting.sections import Section

SECTIONS = [recipe_section, creep_section, results_in_report, conditions]
OPINIONS = [forecast_opinion]
"""A model's advice. It follows the results, and a report may leave it out."""


def sections_of(specimen_set: SpecimenSet, with_opinion: bool = True) -> list[Section]:
    sections: list[Section] = []
    for build in [*SECTIONS, *OPINIONS] if with_opinion else SECTIONS:
        if built := build(specimen_set):
            sections += built if isinstance(built, list) else [built]
    return sections


def chapter_of(specimen_set: SpecimenSet, with_opinion: bool) -> Chapter:
    sections = [frame.specimens(specimen_set), *sections_of(specimen_set, with_opinion)]
    return Chapter(specimen_set.code, f"Set {specimen_set}", [specimen_set], sections)


def set_findings(report: Report, sets: Sequence[SpecimenSet]) -> Findings:
    """The findings of a test report: a chapter for each set, and any on their products."""
    sets = in_order(sets)
    chapters = [chapter_of(one, report.with_opinion) for one in sets] + product_chapters(report, sets)
    return Findings(frame.tested(sets), frame.set_facts(sets), chapters)

"""A test report's optional chapters on whole products. They rest on the report's own sets, and no others."""

from collections import defaultdict
from collections.abc import Sequence

from django.core.exceptions import ValidationError

from labsys.models.reports import Report
from labsys.reports.findings import Chapter
from predictions.reporting import allowable_opinion
from specimens.models.materials import Material
from specimens.models.specimens import SpecimenSet
from specimens.reporting.products import allowable_section, comparison_section
from specimens.services.product_comparisons import compare
from specimens.services.products import Series, series_from


def product_chapters(report: Report, sets: Sequence[SpecimenSet]) -> list[Chapter]:
    if not (report.with_allowable_stress or report.compared_with):
        return []
    of_material = defaultdict(list)
    for one in sets:
        if one.material:
            of_material[one.material].append(one)
    tested = {
        material: found for material, own in of_material.items() if (found := series_from(material, own))
    }
    allowable = _allowable_chapters(report, tested) if report.with_allowable_stress else []
    return allowable + (
        _comparison_chapters(report, report.compared_with, tested) if report.compared_with else []
    )


def _allowable_chapters(report: Report, tested: dict[Material, list[Series]]) -> list[Chapter]:
    limit_pct, life = report.project.deformation_limit_pct, report.project.design_life_years
    if not (limit_pct and life):
        message = "An allowable stress needs the project's deformation limit and design life."
        raise ValidationError({"with_allowable_stress": message})
    if not tested:
        raise ValidationError({"with_allowable_stress": "None of the chosen sets is a product's creep set."})
    chapters = []
    for material, found in tested.items():
        for series in found:
            sections = [allowable_section(series, limit_pct, life)]
            if report.with_opinion:
                sections.append(allowable_opinion(series, limit_pct, life))
            name = f"{material} ({series.conditions})" if len(found) > 1 else material.name
            chapters.append(Chapter(name, f"Product {name}", series.sets, sections))
    return chapters


def _comparison_chapters(
    report: Report, other: Material, tested: dict[Material, list[Series]]
) -> list[Chapter]:
    if not (life := report.project.design_life_years):
        raise ValidationError({"compared_with": "A comparison needs the project's design life."})
    if other not in tested or len(tested) < 2:
        message = f"A comparison needs creep sets of {other}, and of another product. Choose them too."
        raise ValidationError({"compared_with": message})
    chapters = []
    for material, found in tested.items():
        if material != other:
            section = comparison_section(compare(material, found, other, tested[other], life))
            sets = [one for series in found + tested[other] for one in series.sets]
            chapters.append(Chapter(material.name, f"{material} against {other}", sets, [section]))
    return chapters

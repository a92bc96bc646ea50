"""The standard's creep result, on a set's page and in its report."""

from specimens.creep_report import plots, statements
from specimens.models.specimens import SpecimenSet
from specimens.sections import Section, Verdict, section
from specimens.services.creep_results import result_of
from specimens.web.pages import Context, Request, panel


@panel(SpecimenSet, 20, "specimens/panels/creep_result.html")
def creep_result(request: Request, specimen_set: SpecimenSet) -> Context:
    if (result := result_of(specimen_set)) is None:
        return None
    return {
        "result": result,
        "offer": statements.offer(result),
        "outlook": statements.outlook(result),
        "verdicts": statements.verdicts(result),
        "facts": statements.conditions(result) + statements.law(result),
        "validity_rule": statements.validity_rule(result),
        "deviations": statements.deviations(result),
        "plots": {f"creep-plot-{number}": spec for number, spec in enumerate(plots.of(result))},
        "working": [*statements.working(result), statements.specimens(result)],
    }


@section(10)
def creep_section(specimen_set: SpecimenSet) -> Section | None:
    if (result := result_of(specimen_set)) is None:
        return None
    verdicts = statements.verdicts(result)
    return Section(
        title="Compressive creep",
        facts=[
            ("Result", statements.offer(result)),
            *statements.conditions(result),
            *statements.law(result),
            ("Validity", statements.validity_rule(result)),
        ],
        tables=[statements.horizons(result), statements.specimens(result), *statements.working(result)],
        charts=plots.of(result),
        deviations=statements.deviations(result)
        + [void for test in result.tests for void in statements.voids(test)],
        verdict=Verdict("; ".join(one.outcome for one in verdicts), " ".join(one.rule for one in verdicts))
        if verdicts
        else None,
    )

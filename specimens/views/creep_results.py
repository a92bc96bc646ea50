"""The standard's creep result, on a set's page and in its report."""

from specimens.models.specimens import SpecimenSet
from specimens.reporting import creep_plots, creep_statements
from specimens.reporting.sections import Section, Verdict, section
from specimens.services.creep_results import result_of
from specimens.web.pages import Context, Request, panel


@panel(SpecimenSet, 20, "specimens/panels/creep_result.html")
def creep_result(request: Request, specimen_set: SpecimenSet) -> Context:
    if (result := result_of(specimen_set)) is None:
        return None
    return {
        "result": result,
        "offer": creep_statements.offer(result),
        "outlook": creep_statements.outlook(result),
        "verdicts": creep_statements.verdicts(result),
        "facts": creep_statements.conditions(result) + creep_statements.law(result),
        "validity_rule": creep_statements.validity_rule(result),
        "deviations": creep_statements.deviations(result),
        "plots": {f"creep-plot-{number}": spec for number, spec in enumerate(creep_plots.of(result))},
        "working": [*creep_statements.working(result), creep_statements.specimens(result)],
    }


@section(10)
def creep_section(specimen_set: SpecimenSet) -> Section | None:
    if (result := result_of(specimen_set)) is None:
        return None
    verdicts = creep_statements.verdicts(result)
    return Section(
        title="Compressive creep",
        facts=[
            ("Result", creep_statements.offer(result)),
            *creep_statements.conditions(result),
            *creep_statements.law(result),
            ("Validity", creep_statements.validity_rule(result)),
        ],
        tables=[
            creep_statements.horizons(result),
            creep_statements.specimens(result),
            *creep_statements.working(result),
        ],
        charts=creep_plots.of(result),
        deviations=creep_statements.deviations(result)
        + [void for test in result.tests for void in creep_statements.voids(test)],
        verdict=Verdict("; ".join(one.outcome for one in verdicts), " ".join(one.rule for one in verdicts))
        if verdicts
        else None,
    )

"""The standard's creep result on a set's page."""

from specimens.models.specimens import SpecimenSet
from specimens.reporting import creep_plots, creep_statements
from specimens.services.creep_results import result_of
from specimens.web.pages import Context, Request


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

"""The report section with the standard's creep result."""

from specimens.models.specimens import SpecimenSet
from specimens.reporting import creep_plots, creep_statements
from specimens.reporting.sections import PrintedVerdict, Section
from specimens.services.creep_results import result_of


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
        verdict=PrintedVerdict(
            "; ".join(one.outcome for one in verdicts), " ".join(one.rule for one in verdicts)
        )
        if verdicts
        else None,
    )

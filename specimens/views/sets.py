"""A set's page with its creep tests and their result, and the panel with a specimen's details."""

from django.http import HttpResponse

from specimens.access import visible_or_404
from specimens.models.creep import CreepTest
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.reporting import creep_plots, creep_statements
from specimens.services.creep_results import result_of
from specimens.services.creep_stops import stop_of
from specimens.services.events import SHARED_KINDS
from specimens.views.events import ACTIONS
from specimens.web.pages import Context, Panel, Request, render_panels, show


def set_page(request: Request, pk: int, panels: list[Panel]) -> HttpResponse:
    specimen_set = visible_or_404(request.user, SpecimenSet, pk)
    html = render_panels(request, panels, specimen_set)
    return show(request, "specimens/set.html", f"Set {specimen_set}", set=specimen_set, panels=html)


def creep_tests(request: Request, specimen_set: SpecimenSet) -> Context:
    tested = specimen_set.specimens.filter(creep_test__isnull=False).select_related("creep_test__load_level")
    tests = [specimen.creep_test for specimen in tested]
    to_start = not all(test.is_started for test in tests)
    is_open = any(test.next_due_at for test in tests)
    actions = [(kind, ACTIONS[kind][0]) for kind in SHARED_KINDS if is_open]
    return {"set": specimen_set, "tests": tests, "to_start": to_start, "actions": actions} if tests else None


def details(request: Request, specimen: Specimen) -> Context:
    return {"specimen": specimen, "test": getattr(specimen, "creep_test", None)}


def creep_result(request: Request, specimen_set: SpecimenSet) -> Context:
    if (result := result_of(specimen_set)) is None:
        return None
    is_running = any(test.state == CreepTest.State.RUNNING for test in result.tests)
    return {
        "result": result,
        "offer": creep_statements.offer(result),
        "outlook": creep_statements.outlook(result),
        "stop": stop_of(result) if result.design_life_years and is_running else None,
        "verdicts": creep_statements.verdicts(result),
        "facts": creep_statements.conditions(result) + creep_statements.law(result),
        "validity_rule": creep_statements.validity_rule(result),
        "deviations": creep_statements.deviations(result),
        "plots": {f"creep-plot-{number}": spec for number, spec in enumerate(creep_plots.of(result))},
        "working": [*creep_statements.working(result), creep_statements.specimens(result)],
    }

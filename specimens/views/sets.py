"""The page of a set, and what any specimen's page says of the specimen itself."""

from django.http import HttpResponse

from specimens.access import visible_or_404
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.web.pages import Context, Panel, Request, render_panels, show


def set_page(request: Request, pk: int, panels: list[Panel]) -> HttpResponse:
    specimen_set = visible_or_404(request.user, SpecimenSet, pk)
    html = render_panels(request, panels, specimen_set)
    return show(request, "specimens/set.html", f"Set {specimen_set}", set=specimen_set, panels=html)


def creep_tests(request: Request, specimen_set: SpecimenSet) -> Context:
    tested = specimen_set.specimens.filter(creep_test__isnull=False).select_related("creep_test__load_level")
    tests = [specimen.creep_test for specimen in tested]
    to_start = any(test.loaded_at is None for test in tests)
    return {"set": specimen_set, "tests": tests, "to_start": to_start} if tests else None


def details(request: Request, specimen: Specimen) -> Context:
    return {"specimen": specimen, "test": getattr(specimen, "creep_test", None)}

"""The page of a set, and what any specimen's page says of the specimen itself."""

from django.http import HttpResponse

from specimens.access import Role, visible_or_404
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.web.pages import Context, Request, page, panel, panels_of, show


@page("set/<int:pk>/", role=Role.CLIENT)
def set_page(request: Request, pk: int) -> HttpResponse:
    specimen_set = visible_or_404(request.user, SpecimenSet, pk)
    panels = panels_of(request, specimen_set)
    return show(request, "specimens/set.html", f"Set {specimen_set}", set=specimen_set, panels=panels)


@panel(SpecimenSet, 10, "specimens/panels/creep_tests.html")
def creep_tests(request: Request, specimen_set: SpecimenSet) -> Context:
    tested = specimen_set.specimens.filter(creep_test__isnull=False).select_related("creep_test__load_level")
    tests = [specimen.creep_test for specimen in tested]
    to_start = any(test.loaded_at is None for test in tests)
    return {"set": specimen_set, "tests": tests, "to_start": to_start} if tests else None


@panel(Specimen, 80, "specimens/panels/details.html", live=True)
def details(request: Request, specimen: Specimen) -> Context:
    return {"specimen": specimen, "test": getattr(specimen, "creep_test", None)}

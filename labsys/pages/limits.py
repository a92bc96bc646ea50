from labsys.concerns import OUT_OF_LIMIT
from specimens.models.specimens import Specimen
from specimens.web.pages import Context, Request, panel


@panel(Specimen, 5, "labsys/out_of_limit.html", live=True)
def out_of_limit(request: Request, specimen: Specimen) -> Context:
    """Drawn even when empty, so that a new reading has a place to raise it in."""
    if not (specimen.project.deformation_limit_pct and hasattr(specimen, "creep_test")):
        return None
    is_out = Specimen.objects.filter(OUT_OF_LIMIT.condition(), pk=specimen.pk).exists()
    return {"excess": OUT_OF_LIMIT.detail(specimen) if is_out else ""}

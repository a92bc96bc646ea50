from labsys.concerns import DEFORMED_TOO_FAR, excess
from specimens.models.specimens import Specimen
from specimens.web.pages import Context, Request


def out_of_limit(request: Request, specimen: Specimen) -> Context:
    """Show the panel even when it is empty, so that a new reading can fill it."""
    if not (specimen.project.deformation_limit_pct and hasattr(specimen, "creep_test")):
        return None
    is_out = Specimen.objects.filter(DEFORMED_TOO_FAR, pk=specimen.pk).exists()
    return {"excess": excess(specimen) if is_out else ""}

"""The real curves of Koo et al., as tests that are still running."""

from datetime import timedelta
from pathlib import Path

from django.utils import timezone

from specimens.management.direct_import import import_file
from specimens.models.creep import CreepTest
from specimens.models.people import User
from specimens.models.projects import Project
from specimens.models.specimens import SpecimenSet
from specimens.services import records
from specimens.services.file_questions import Answer

FILES = Path(__file__).with_name("koo-2020")
SOURCE = "Koo, Choi and Kim, Materials 13 (2020) 4133, doi:10.3390/ma13184133. The dates are the demo's."
DAYS_UNDER_LOAD = 505


def load(admin: User) -> None:
    project = records.save(user=admin, record=Project(code="FOAM", name="Floor foams", client="Demo client"))
    loaded_at = timezone.now().replace(second=0, microsecond=0) - timedelta(days=DAYS_UNDER_LOAD)
    given = {"project": project.code, "loaded_at": loaded_at.isoformat()}
    answers = [Answer(option=option, subject=None, choice=choice) for option, choice in given.items()]
    import_file(user=admin, kind="specimens", path=FILES / "specimens.csv", answers=answers)
    import_file(user=admin, kind="readings", path=FILES / "readings.csv")
    for specimen_set in SpecimenSet.objects.filter(project=project):
        specimen_set.source = SOURCE
        records.save(user=admin, record=specimen_set, reason="Credit")
    for rig, test in enumerate(CreepTest.objects.filter(specimen__project=project), start=1):
        test.x0_derived, test.rig = True, str(rig)
        records.save(
            user=admin, record=test, reason="The paper gives no X0; it is derived from its ISO column"
        )

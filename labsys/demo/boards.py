"""Two simulated insulation boards, one tested at three stresses: an allowable stress, and a comparison."""

from datetime import timedelta

from django.utils import timezone

from specimens.models.creep import CreepTest, LoadLevel
from specimens.models.creep_methods import CreepMethod
from specimens.models.events import CreepEvent
from specimens.models.materials import Material
from specimens.models.people import User
from specimens.models.projects import Project
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services import events, readings, records, sets

THICKNESS_MM, DAYS_UNDER_LOAD = 50, 130
READ_ON_DAYS = (1, 7, 14, 24, 42, 65, 90, 122)
# By board and stress in kPa: each specimen's total strain at 10 years, in per cent.
STRAINS_PCT = {
    "new": {30: (1.02, 1.07, 1.04), 45: (1.57, 1.66, 1.63), 60: (2.21, 2.34, 2.29)},
    "old": {45: (1.98, 2.11, 2.02)},
}
X0_SHARE, EXPONENT = 0.4, 0.2


def load(admin: User) -> None:
    project = Project(
        code="BOARD",
        name="Simulated boards",
        client="Demo client",
        deformation_limit_pct=2,
        design_life_years=10,
        learn_from=False,
    )
    records.save(user=admin, record=project)
    levels = {
        kpa: records.save(user=admin, record=LoadLevel(project=project, stress_kpa=kpa))
        for kpa in (30, 45, 60)
    }
    entries = []
    for board, by_stress in STRAINS_PCT.items():
        material = Material(project=project, name=f"Simulated {board} board", family="EPS")
        records.save(user=admin, record=material)
        for kpa, strains_pct in by_stress.items():
            made = SpecimenSet(
                code=f"BOARD-{board}-{kpa}", project=project, material=material, simulated=True
            )
            for test, strain_pct in zip(_start(admin, made, levels[kpa]), strains_pct, strict=True):
                entries += _readings(test, strain_pct * THICKNESS_MM / 100)
    readings.log(user=admin, entries=entries)
    for test in CreepTest.objects.filter(specimen__project=project):
        end = CreepEvent(
            test=test,
            kind=CreepEvent.Kind.END,
            happened_at=test.moment_at(24 * 123),
            why="Ten years may be reported",
        )
        events.record(user=admin, event=end)


def _start(admin: User, made: SpecimenSet, level: LoadLevel) -> list[CreepTest]:
    specimens = [Specimen(length_mm=100, width_mm=100, thickness_mm=THICKNESS_MM) for _ in range(3)]
    sets.register(user=admin, specimen_set=made, specimens=specimens)
    loaded_at = timezone.now().replace(second=0, microsecond=0) - timedelta(days=DAYS_UNDER_LOAD)
    method = CreepMethod.default()
    tests = [CreepTest(specimen=one, load_level=level, method=method) for one in specimens]
    return [sets.start(user=admin, test=test, loaded_at=loaded_at) for test in tests]


def _readings(test: CreepTest, ten_years_mm: float) -> list[readings.ReadingEntry]:
    shares = {1 / 1440: X0_SHARE} | {
        day: X0_SHARE + (1 - X0_SHARE) * (day / 3650) ** EXPONENT for day in READ_ON_DAYS
    }
    return [
        readings.ReadingEntry(test.specimen.code, test.moment_at(24 * day), round(share * ten_years_mm, 3))
        for day, share in shares.items()
    ]

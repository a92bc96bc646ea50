"""The epoxy coatings of Moj et al. They publish no single results, so these are simulated."""

from datetime import timedelta
from random import Random

from django.utils import timezone

from specimens.models.materials import Material
from specimens.models.mixes import MixComponent, MixDesign
from specimens.models.people import User
from specimens.models.projects import Project
from specimens.models.properties import Property, Specification
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services import casting, mixes, records, results
from specimens.standards.loads import circle_area_mm2
from specimens.standards.mixes import Basis

SOURCE = (
    "Simulated within the ranges of Moj et al., 2024, doi:10.2478/sgem-2024-0024. "
    "The recipes are theirs; costs and CO₂ are made up."
)
GRANITE_PCT, FIBRE_PCT = [0, 10, 20, 30, 40, 50, 60], [0, 0.5, 1, 1.5]
PULLS, AGE_DAYS = 5, 7
LOWEST_MPA, HIGHEST_MPA, REQUIRED_MPA = 1.95, 3.52, 1.5
CONDITIONS = {
    "disc_mm": 50,
    "rate_mpa_s": 0.05,
    "substrate": "Concrete C25/30",
    "preparation": "Ground, washed and degreased",
    "substrate_pct": 100,
}


def load(admin: User) -> None:
    project = Project(code="EPOXY", name="Epoxy floors (simulated)", client="Demo client")
    records.save(user=admin, record=project)
    cast_at, rng = timezone.now().replace(second=0, microsecond=0) - timedelta(days=30), Random(2)
    strength, entries = Property.objects.get(key="pull_off_strength"), []
    for mix in _series(admin, project):
        made = SpecimenSet(project=project, mix=mix, cast_at=cast_at, source=SOURCE, simulated=True)
        field = Specimen(length_mm=200, width_mm=200, thickness_mm=3)
        casting.register(user=admin, specimen_set=made, specimens=[field], kind="pull_off", age_days=AGE_DAYS)
        records.save(user=admin, record=Specification(set=made, property=strength, min_single=REQUIRED_MPA))
        for pull in range(PULLS):
            tested_at = cast_at + timedelta(days=AGE_DAYS, minutes=5 * pull)
            inputs = {**CONDITIONS, "force_kn": _force_kn(mix, rng)}
            entries.append(results.ResultEntry(field, "pull_off", tested_at, inputs))
    results.record(user=admin, entries=entries)


def _series(admin: User, project: Project) -> list[MixDesign]:
    resin_a, resin_b, granite, fibre = (
        records.save(
            user=admin,
            record=Material(
                name=name,
                project=project,
                kind=Material.Kind.INGREDIENT,
                density_kg_m3=density,
                particle_max_mm=particle_mm,
                cost_per_kg=cost,
                co2_kg_per_kg=co2,
            ),
        )
        for name, density, particle_mm, cost, co2 in [
            ("Resin A", 1100, None, 12, 6),
            ("Hardener B", 1100, None, 14, 6),
            ("Granite powder", 2650, 0.063, 0.1, 0.03),
            ("Linen fibre", 1500, None, 3, 0.5),
        ]
    )
    components = [
        MixComponent(material=resin_a, amount=100, is_base=True),
        MixComponent(material=granite, amount=0, basis=Basis.PCT_OF.value),
        MixComponent(material=fibre, amount=0, basis=Basis.PCT_OF.value),
        MixComponent(material=resin_b, amount=45, is_base=True),
    ]
    instructions = "Stir the powder into A, then the fibres. Wait an hour before adding B."
    return mixes.save_series(
        user=admin,
        mix=MixDesign(name="Epoxy", project=project, instructions=instructions),
        components=components,
        levels={granite: GRANITE_PCT, fibre: FIBRE_PCT},
    )


def _force_kn(mix: MixDesign, rng: Random) -> float:
    """Simulate a pull-off force. In this made-up rule, some granite helps and fibres weaken a little."""
    _, granite_pct, fibre_pct, _ = (one.amount for one in mix.components.all())
    mpa = rng.gauss(2.8 - 0.0004 * (granite_pct - 25) ** 2 - 0.12 * fibre_pct, 0.12)
    return round(min(max(mpa, LOWEST_MPA), HIGHEST_MPA) * circle_area_mm2(50) / 1000, 2)

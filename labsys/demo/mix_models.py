"""A specification for the rubber specimens that are still unbroken, and a study of their strength."""

from predictions.services import versions
from predictions.topics import topic_of
from specimens.models.people import User
from specimens.models.properties import Property, Specification
from specimens.models.specimens import SpecimenSet
from specimens.services import records

AGE_DAYS, REQUIRED_MPA = 28, 4


def load(admin: User) -> None:
    strength = Property.objects.get(key="compressive_strength")
    unbroken = SpecimenSet.objects.filter(
        project__code="RUBBER",
        specimens__planned_tests__done=False,
        specimens__planned_tests__age_days=AGE_DAYS,
    )
    for made in unbroken.distinct():
        limits = {"age_days": AGE_DAYS, "min_single": REQUIRED_MPA}
        records.save(user=admin, record=Specification(set=made, property=strength, **limits))
    # It waits its turn behind the first models, and runs once.
    versions.start(user=admin, topic=topic_of(strength), work="study")

"""Loading the demo lab, part by part."""

from django.db import transaction

from labsys.demo import (
    bench,
    boards,
    conformity,
    deliveries,
    epoxy,
    foam,
    impact,
    mix_models,
    reports,
    rubber,
)
from specimens.models.people import User
from specimens.models.projects import Lab

PARTS = [
    foam.load,
    boards.load,
    bench.load,
    rubber.load,
    epoxy.load,
    impact.load,
    mix_models.load,
    conformity.state_uncertainty,
    deliveries.load,
    reports.load,
    conformity.load,
]
"""In the order of loading. A part may use the records of those before it."""


@transaction.atomic
def load(admin: User) -> None:
    Lab.get()
    Lab.objects.update(is_demo=True, name="Demo lab", address="Made-up Street 1\n00000 Demo Town")
    for load_part in PARTS:
        load_part(admin)

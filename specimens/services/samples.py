"""Booking a sample with its specimens."""

from collections import Counter
from collections.abc import Sequence
from itertools import count

from django.db import transaction

from specimens.access import require_write
from specimens.models.people import User
from specimens.models.samples import Sample, shared_values
from specimens.models.specimens import SpecimenSet
from specimens.services import casting, records, sets


@transaction.atomic
def book(*, user: User, sample: Sample, plans: Sequence[casting.Plan], curing: str = "") -> Sample:
    """Store a new sample, with a set for each test and age.

    The sample P-012 gets the sets P-012-7d and P-012-28d, and the specimens P-012-1, P-012-2 and P-012-3.
    """
    require_write(user, sample)
    casting.require_some_specimens(plans)
    sample.code = sample.code or sets.free_code(sample.project, sample.project.samples.count() + 1)
    records.save(user=user, record=sample)
    numbers, endings = count(1), Counter[str]()
    for kind, age_days, specimens in casting.replicates(plans):
        ending = f"{age_days:g}d" if age_days else kind
        endings[ending] += 1
        code = f"{sample.code}-{ending}" + (f"-{endings[ending]}" if endings[ending] > 1 else "")
        for specimen in specimens:
            specimen.code = f"{sample.code}-{next(numbers)}"
        new = SpecimenSet(code=code, sample=sample, curing=curing, **shared_values(sample))
        casting.register(user=user, specimen_set=new, specimens=specimens, kind=kind, age_days=age_days)
    return sample

"""Whether a set meets its specifications. Every page, list, report, export and request asks here."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from django.db.models import QuerySet

from specimens.breaking.figures import OUTCOMES, Figures, figures_of
from specimens.models.properties import Specification
from specimens.models.specimens import SpecimenSet

CHUNK_SETS = 500


@dataclass(frozen=True)
class SetVerdict:
    passed: bool | None
    statements: tuple[str, ...]
    """For each property and age that has limits: the rule, and why it is missed or undecided."""
    reasons: tuple[str, ...]
    """Those of the statements that keep the set from passing."""

    @property
    def tone(self) -> str:
        return OUTCOMES[self.passed][0]

    @property
    def outcome(self) -> str:
        return OUTCOMES[self.passed][1]


def verdict_from(figures: Iterable[Figures]) -> SetVerdict | None:
    """A set passes if it meets all its limits, and fails if it misses any. None if it has no limits."""
    judged = [
        (verdict.passed, " ".join([f"{one.title}: {verdict.rule}.", *verdict.reasons]))
        for one in figures
        if (verdict := one.verdict)
    ]
    if not judged:
        return None
    worst = min((passed for passed, _ in judged), key=[False, None, True].index)
    reasons = () if worst else tuple(text for passed, text in judged if passed is worst)
    return SetVerdict(worst, tuple(text for _, text in judged), reasons)


def verdicts_of(set_ids: Iterable[int] | QuerySet) -> dict[int, SetVerdict]:
    """Return the verdicts by set id, for the sets that have limits."""
    specified = Specification.objects.filter(set__in=set_ids).values("set")
    sets = iter(SpecimenSet.objects.filter(pk__in=specified).order_by())
    found: dict[int, SetVerdict] = {}
    while chunk := list(islice(sets, CHUNK_SETS)):
        by_set = defaultdict(list)
        for one in figures_of(chunk):
            by_set[one.set.pk].append(one)
        found |= {pk: verdict for pk, figures in by_set.items() if (verdict := verdict_from(figures))}
    return found

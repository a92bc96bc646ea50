"""Whether a set meets its specifications. Every page, list, report, export and request asks here."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from django.db.models import Exists, OuterRef, Q, QuerySet

from specimens.breaking.figures import Figures, figures_of
from specimens.models.project_limits import ProjectSpecification
from specimens.models.properties import Specification
from specimens.models.specimens import SpecimenSet
from specimens.standards.uncertainty import GUARDED, SIMPLE
from specimens.standards.verdicts import Outcome, worst_of

CHUNK_SETS = 500
MAY_HAVE_LIMITS = SpecimenSet.objects.order_by().filter(
    Exists(Specification.objects.filter(set=OuterRef("pk")))
    | ~Q(sample__strength_class="")
    | Q(project__in=ProjectSpecification.objects.values("project"))
)
RULE_TEXTS = {
    None: "Values are compared as reported, without measurement uncertainty.",
    SIMPLE: "Simple acceptance: values are compared as reported, without measurement uncertainty.",
    GUARDED: "Guarded acceptance (ILAC-G8): a value nearer to its limit than the expanded uncertainty U "
    "is a conditional pass or fail.",
}


@dataclass(frozen=True)
class SetVerdict:
    outcome: Outcome
    statements: tuple[str, ...] = ()
    """For each property and age that has limits: the rule, and why it is missed or undecided."""
    reasons: tuple[str, ...] = ()
    """Those of the statements that keep the set from passing."""
    decision_rules: tuple[str, ...] = ()
    """A sentence on each way in which values were compared with their limits."""

    @property
    def passed(self) -> bool | None:
        return self.outcome.passed

    @property
    def tone(self) -> str:
        return self.outcome.tone


def verdict_from(figures: Iterable[Figures]) -> SetVerdict | None:
    """A set has the worst outcome of all its limits. None if it has no limits."""
    judged = [(one, verdict) for one in figures if (verdict := one.verdict)]
    if not judged:
        return None
    findings = [
        (verdict.outcome, " ".join([f"{one.title}: {verdict.rule}.", *verdict.reasons]))
        for one, verdict in judged
    ]
    outcome, reasons = worst_of(findings)
    statements = tuple(text for _, text in findings)
    rules = _decision_rules([one for one, _ in judged])
    return SetVerdict(outcome, statements, () if outcome.passed else reasons, rules)


def _decision_rules(judged: list[Figures]) -> tuple[str, ...]:
    """Where properties are judged by different rules, each sentence names its own."""
    names: dict[str | None, dict[str, None]] = defaultdict(dict)
    for one in [one for one in judged if one.counted] or judged:
        names[one.decision_rule][one.measured.name] = None
    if len(names) == 1:
        return tuple(RULE_TEXTS[rule] for rule in names)
    return tuple(f"{', '.join(named)}. {RULE_TEXTS[rule]}" for rule, named in names.items())


def verdicts_of(set_ids: Iterable[int] | QuerySet) -> dict[int, SetVerdict]:
    """Return the verdicts by set id, for the sets that have limits, of their own or inherited."""
    sets = iter(MAY_HAVE_LIMITS.filter(pk__in=set_ids))
    found: dict[int, SetVerdict] = {}
    while chunk := list(islice(sets, CHUNK_SETS)):
        by_set = defaultdict(list)
        for one in figures_of(chunk):
            by_set[one.set.pk].append(one)
        found |= {pk: verdict for pk, figures in by_set.items() if (verdict := verdict_from(figures))}
    return found

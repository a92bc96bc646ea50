"""How far a sample's tests have come, and what approved reports say of it. It holds no unapproved figure."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import F, OuterRef, QuerySet
from django.utils import timezone

from labsys.models.reports import Basis, Report
from labsys.reports.certificate import CLASS
from specimens.access import visible
from specimens.breaking.registry import all_kinds
from specimens.models.creep import CreepTest
from specimens.models.people import User
from specimens.models.planning import PlannedTest
from specimens.models.results import Result
from specimens.models.samples import Sample
from specimens.standards.verdicts import Outcome

UNDER_LOAD = (CreepTest.State.RUNNING, CreepTest.State.RECOVERING)
TONES = {outcome.value: outcome.tone for outcome in Outcome}
SAMPLE = "specimen__set__sample"


class Step(NamedTuple):
    test: str
    status: str
    age_days: float | None = None
    when: datetime | None = None
    is_overdue: bool = False


class ApprovedVerdict(NamedTuple):
    about: str
    """What it is a verdict on, where that is not the sample as a whole."""
    outcome: str
    tone: str | None
    """None for words that are no pass or fail, such as a declaration."""


@dataclass
class SampleProgress:
    sample: Sample
    steps: list[Step]
    reports: list[Report]
    """Those in force."""
    approved: list[ApprovedVerdict]


def newest_first(samples: QuerySet[Sample]) -> QuerySet[Sample]:
    return samples.select_related("material", "mix").order_by(F("cast_at").desc(nulls_last=True), "-pk")


def progress_of(user: User, samples: Iterable[Sample]) -> list[SampleProgress]:
    rows = {one.pk: SampleProgress(one, [], [], []) for one in samples}
    for pk, step in [*_creep_steps(list(rows)), *_breaking_steps(list(rows))]:
        rows[pk].steps.append(step)
    _add_reports(user, rows)
    return list(rows.values())


def _breaking_steps(sample_ids: list[int]) -> Iterator[tuple[int, Step]]:
    """One for each test and planned age."""
    labels, now = {key: kind.label for key, kind in all_kinds().items()}, timezone.now()
    same_test = {"specimen": OuterRef("specimen"), "kind": OuterRef("kind")}
    results = Result.objects.live().filter(specimen__set__sample__in=sample_ids).order_by()
    plans = PlannedTest.objects.filter(specimen__set__sample__in=sample_ids).order_by()
    aged = results.annotate(
        planned_days=PlannedTest.objects.filter(**same_test).order_by().values("age_days")
    )
    tested: dict[tuple[int, str, float | None], list[datetime | None]] = defaultdict(list)
    for pk, kind, age_days, tested_at in aged.values_list(SAMPLE, "kind", "planned_days", "tested_at"):
        tested[pk, kind, age_days].append(tested_at)
    waiting = {
        (pk, kind, age_days): (due_at, closes_at)
        for pk, kind, age_days, due_at, closes_at in plans.waiting().values_list(
            SAMPLE, "kind", "age_days", "due_at", "closes_at"
        )
    }
    for key in sorted(tested.keys() | waiting.keys(), key=lambda key: (key[1], key[2] or 0)):
        pk, kind, age_days = key
        name = labels.get(kind, kind)
        if key in waiting:
            due_at, closes_at = waiting[key]
            status = "Partly tested" if key in tested else "Planned"
            yield pk, Step(name, status, age_days, due_at, bool(closes_at and closes_at < now))
        else:
            yield pk, Step(name, "Tested", age_days, max(filter(None, tested[key]), default=None))


def _creep_steps(sample_ids: list[int]) -> Iterator[tuple[int, Step]]:
    """A collapse is a result, so it is shown only as an ended test."""
    states: dict[int, set[str]] = defaultdict(set)
    for pk, state in CreepTest.objects.filter(specimen__set__sample__in=sample_ids).values_list(
        SAMPLE, "state"
    ):
        states[pk].add(state)
    for pk, found in states.items():
        is_running, is_planned = found.intersection(UNDER_LOAD), CreepTest.State.PLANNED in found
        yield pk, Step("Creep", "Running" if is_running else "Planned" if is_planned else "Ended")


def _add_reports(user: User, rows: dict[int, SampleProgress]) -> None:
    """A verdict is quoted from the report's frozen content, never from today's records."""
    covered = Basis.objects.filter(set__sample__in=rows, report__state=Report.State.APPROVED)
    set_codes: dict[tuple[int, int], set[str]] = defaultdict(set)
    for report_id, pk, code in covered.order_by("report").values_list("report", "set__sample", "set__code"):
        set_codes[report_id, pk].add(code)
    reports = with_verdicts(visible(user, Report)).annotate(facts=F("content__facts"))
    by_id = reports.in_bulk({report_id for report_id, _ in set_codes})
    for (report_id, pk), codes in set_codes.items():
        report, is_whole = by_id[report_id], by_id[report_id].sample_id == pk
        rows[pk].reports.append(report)
        printed = [one for one in report.printed if is_whole or one["set"] in codes]
        # The row shows today's class, which the verdict may never have been about.
        its_class = dict(report.facts).get(CLASS, "")
        is_reclassed = is_whole and its_class != rows[pk].sample.strength_class
        judged_as = (f"As {its_class}" if its_class else "With no class") * is_reclassed
        for one in printed:
            about = one["test"] * (len(printed) > 1) if is_whole else f"Set {one['set']}"
            rows[pk].approved.append(quoted(", ".join(filter(None, [about, judged_as])), one))


def with_verdicts(reports: QuerySet[Report]) -> QuerySet[Any]:
    """Give each report the verdicts that it has `printed`, without loading the rest of its content."""
    return reports.defer("content").annotate(printed=F("content__verdicts"))


def quoted(about: str, printed: dict[str, str]) -> ApprovedVerdict:
    return ApprovedVerdict(about, printed["outcome"], TONES.get(printed["outcome"]))

"""Which samples are ready for a certificate, and drawing it up: first, final, or afresh."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce
from django.utils import timezone

from labsys.models.reports import Basis, Report
from labsys.reports import content, together, workflow
from labsys.reports.certificate import awaited_tests
from specimens.access import visible
from specimens.breaking.figures import figures_of
from specimens.breaking.sample_summaries import sample_verdict
from specimens.breaking.set_verdicts import SetVerdict
from specimens.models.people import User
from specimens.models.results import Result
from specimens.models.samples import Sample
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.reporting.results import headlines_of
from specimens.reporting.sections import Headline
from specimens.services import records

OFFERED_FOR = timedelta(days=30)
LONG_AGO = datetime(1900, 1, 1, tzinfo=UTC)
FINAL = "All planned tests are over. This is the final certificate."
FURTHER = "Further results have been added."
SAMPLE_OF: dict[Any, str] = {Sample: "id", Specimen: "set__sample", Result: "specimen__set__sample"}
LISTED = ("number", "revision", "sample__code", "sample__reference", "sample__project__code")
PREVIEWED = [
    *("code", "reference", "strength_class", "simulated", "project__code", "project__client"),
    *("material__name", "mix__name", "mix__revision", "mix__is_batch"),
]
State = Report.State


def ready(user: User, *, interim: bool = False) -> QuerySet[Sample]:
    """Return the samples with recent results that no report gives yet.

    By default they are those that are complete. An interim certificate is offered once an age is complete.
    """
    unfinished = Report.objects.filter(state=State.APPROVED, interim=True).values("sample")
    # Asked of each that is left, or SQLite would look for every recent sample in every project.
    is_visible = Exists(visible(user, Sample).filter(pk=OuterRef("pk")))
    return _unreported(interim).filter(is_visible, pk__in=_lately_tested().union(unfinished.order_by()))


@cache  # It is slow to build. Callers filter it, so it never holds rows.
def _unreported(interim: bool) -> QuerySet[Sample]:
    results = Result.objects.live().filter(reported_property="", specimen__set__sample=OuterRef("pk"))
    if interim:
        awaited = awaited_tests().filter(specimen__set=OuterRef("specimen__set"))
        since = Coalesce(OuterRef("interim_at"), Value(LONG_AGO))
        results = results.exclude(Exists(awaited)).filter(entered_at__gt=since)
    taken = Basis.objects.filter(set__sample=OuterRef("pk")).exclude(
        Q(report__state=State.SUPERSEDED)
        | Q(report__state=State.APPROVED, report__interim=True)
        | Q(report__state=State.DRAFT, report__sample__isnull=False)
    )
    return (
        _with_progress()
        .exclude(Exists(taken))
        .filter(is_complete=not interim)
        .exclude(pk__in=Result.objects.live().filter(unread=True).values(SAMPLE_OF[Result]))
        .filter(Exists(results))
    )


@cache
def _with_progress() -> QuerySet[Any]:
    interim = Report.objects.filter(sample=OuterRef("pk"), state=State.APPROVED, interim=True)
    return Sample.objects.annotate(
        is_complete=~Exists(awaited_tests().filter(specimen__set__sample=OuterRef("pk"))),
        interim_at=Subquery(interim.values("drawn_up_at")[:1]),
    )


def outdated(user: User) -> list[Report]:
    """Return the certificates that await approval, and whose data have changed."""
    submitted = Report.objects.filter(state=State.SUBMITTED, sample__isnull=False).values("pk")
    waiting = visible(user, Report).filter(pk__in=submitted)
    reports = list(waiting.select_related("sample__project").only(*LISTED)[: together.AT_ONCE])
    changed = together.outdated(reports)
    return [one for one in reports if one.pk in changed]


def overtaken(user: User) -> QuerySet[Report]:
    """Return the final certificates whose sample, specimens or results have lately been changed."""
    since = timezone.now() - OFFERED_FOR
    edited = (
        model.history.filter(history_date__gt=since, history_type__in=["~", "-"]).order_by().values_list(path)
        for model, path in SAMPLE_OF.items()
        if model is not Result
    )
    retested = _lately_tested().filter(history_date__gt=F(f"{SAMPLE_OF[Result]}__certificates__drawn_up_at"))
    recent = visible(user, Report).filter(sample__in=retested.union(*edited))
    return overtaken_among(recent).select_related("sample__project").only(*LISTED)


def overtaken_among(reports: QuerySet[Report]) -> QuerySet[Report]:
    return _overtaken().filter(pk__in=reports.order_by().values("pk"))


@cache
def _overtaken() -> QuerySet[Report]:
    later = (
        Exists(model.history.filter(**{path: OuterRef("sample")}, history_date__gt=OuterRef("drawn_up_at")))
        for model, path in SAMPLE_OF.items()
    )
    issued = Report.objects.filter(state=State.APPROVED, interim=False, replaced_by=None)
    return issued.filter(Q(*later, _connector=Q.OR))


def _lately_tested() -> QuerySet[Any]:
    """Return the ids of the samples of which a result has lately been entered, corrected or voided."""
    changes = Result.history.filter(history_date__gt=timezone.now() - OFFERED_FOR, reported_property="")
    return changes.order_by().values_list("specimen__set__sample", flat=True)


@dataclass
class CertificatePreview:
    """A sample in a list, with what its certificate would lead with."""

    sample: Sample
    headlines: list[Headline]
    verdict: SetVerdict | None


def previews(sample_ids: Sequence[int]) -> list[CertificatePreview]:
    """Return the newest first."""
    rows = _with_progress().filter(pk__in=sample_ids).order_by("-pk")
    samples = list(rows.select_related("project", "material", "mix").only(*PREVIEWED))
    figures = defaultdict(list)
    for one in figures_of(list(SpecimenSet.objects.filter(sample__in=sample_ids))):
        figures[one.set.sample_id].append(one)
    return [
        CertificatePreview(
            one, headlines_of(figures[one.pk]), sample_verdict(one.strength_class, figures[one.pk])
        )
        for one in samples
    ]


def draw_up(*, user: User, sample: Sample) -> Report:
    """Draft the certificate that the sample needs now, or return the one that is under way, up to date.

    The one that follows an interim certificate is its next revision, so the sample never has two in force.
    """
    if under_way := _under_way(sample):
        is_stale = under_way.state != State.REJECTED and content.changes_since(under_way)
        return _redraw(user, under_way) if is_stale else under_way
    in_force = sample.certificates.filter(state=State.APPROVED).first()
    try:
        if in_force is None:
            report = Report(kind="certificate", project=sample.project, sample=sample, with_opinion=False)
            return workflow.draft(user=user, report=report)
        if in_force.interim:
            if not content.changes_since(in_force):
                raise ValidationError(f"Nothing has changed since the interim certificate {in_force}.")
            return workflow.revise(user=user, report=in_force, reason=_reason(sample))
    except records.Conflict:
        if under_way := _under_way(sample):  # A second click, or a second person, was quicker.
            return under_way
        raise
    raise records.Conflict(f"It has the certificate {in_force}. Draft a revision of that, with your reason.")


def draw_up_and_submit(*, user: User, sample: Sample) -> Report:
    report = draw_up(user=user, sample=sample)
    if report.state == State.SUBMITTED:
        return report
    try:
        return workflow.submit(user=user, report=report)
    except records.Conflict:
        if submitted := sample.certificates.filter(state=State.SUBMITTED).first():
            return submitted
        raise


def _under_way(sample: Sample) -> Report | None:
    return sample.certificates.filter(approved_at=None).first()


def _redraw(user: User, report: Report) -> Report:
    if report.sample and report.correction in (FINAL, FURTHER):
        report.correction = _reason(report.sample)
    return workflow.redraw(user=user, report=report)


def _reason(sample: Sample) -> str:
    return FURTHER if awaited_tests().filter(specimen__set__sample=sample).exists() else FINAL

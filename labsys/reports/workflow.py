"""A report's workflow from draft to approval.

Each step checks the version that the user saw. The records are read before a step's transaction begins, since
on SQLite a transaction blocks every other writer. So each step stores the idempotency key of its form
(`form_key`) itself, and refuses a repeated one.
"""

from collections.abc import Sequence

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Q
from django.db.models.functions import Coalesce
from django.urls import reverse
from django.utils import timezone

from labsys.models.reports import Basis, Report
from labsys.reports import content, frame, mailing, printing
from labsys.reports.findings import Findings
from labsys.reports.kinds import KINDS
from labsys.tasks import failure_of
from specimens.access import Role, require_role, require_write
from specimens.collation import in_order
from specimens.models.creep import CreepTest
from specimens.models.files import StoredFile
from specimens.models.idempotency import IdempotencyKey
from specimens.models.people import User
from specimens.models.projects import Lab
from specimens.models.results import Result
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services import records
from specimens.services.authorisations import Authority

MAX_SETS = 100
KEPT_IN_REVISION = (
    *("project", "kind", "subject", "sample", "number", "title", "deviations"),
    *("with_opinion", "with_allowable_stress", "compared_with"),
)
OWN_WORK = "You drafted, edited or submitted this report, so another manager must approve it."
State = Report.State


def draft(*, user: User, report: Report, sets: Sequence[SpecimenSet] = (), form_key: str = "") -> Report:
    """Number a new report, and draw it up. Unless its sets are chosen, it comes with its project."""
    if KINDS[report.kind].sets_are_chosen:
        if not sets:
            raise ValidationError({"sets": "Choose at least one set."})
        report.project = sets[0].project
    findings = _findings(user, report, sets)
    with transaction.atomic():
        report.number = _next_number()
        if report.sample and (other := report.sample.certificates.exclude(state=State.SUPERSEDED).first()):
            raise records.Conflict(f"This sample has the certificate {other} already.")
        return _once(form_key, _draw_up(user, report, findings, "Drafted"))


def redraw(*, user: User, report: Report, sets: Sequence[SpecimenSet] = (), form_key: str = "") -> Report:
    """Draw it up afresh from the records. It is then a draft, even if it had been submitted."""
    findings = _findings(user, report, sets)
    with transaction.atomic():
        _require_state(report, "changed", State.DRAFT, State.SUBMITTED, State.REJECTED)
        report.state = State.DRAFT
        return _once(form_key, _draw_up(user, report, findings, "Drawn up afresh"))


@transaction.atomic
def submit(*, user: User, report: Report, form_key: str = "") -> Report:
    require_write(user, report)
    _require_state(report, "submitted", State.DRAFT)
    if obstacle := obstacle_to(report):
        raise records.Conflict(obstacle)
    report.state, report.submitted_by, report.submitted_at = State.SUBMITTED, user, timezone.now()
    report.rejection = ""
    return _once(form_key, records.save(user=user, record=report, reason="Submitted"))


@transaction.atomic
def reject(*, user: User, report: Report, reason: str, form_key: str = "") -> Report:
    require_role(user, Role.MANAGER)
    _require_state(report, "rejected", State.SUBMITTED)
    if not reason.strip():
        raise ValidationError({"reason": "Say what must change."})
    report.state, report.rejection = State.REJECTED, reason
    return _once(form_key, records.save(user=user, record=report, reason=f"Rejected: {reason}"))


def approve(*, user: User, report: Report, despite_changes: str = "", form_key: str = "") -> Report:
    """Approve the content as it was drawn up. `despite_changes` is the digest of those that were shown."""
    require_role(user, Role.MANAGER)
    printing.check_printable(report, approver=user)
    changes = content.changes_since(report)
    parts = "; ".join(changes.parts)
    with transaction.atomic():
        _lock_lab()
        _require_state(report, "approved", State.SUBMITTED)
        if objection := objection_to(user, report):
            raise PermissionDenied(objection)
        if obstacle := obstacle_to(report, changes):
            raise records.Conflict(obstacle)
        if changes and despite_changes != changes.digest:
            since = "again since you opened it" if despite_changes else "since it was drawn up"
            raise records.Conflict(
                f"This report's data have changed {since} ({parts}). "
                "Have it drawn up afresh, or confirm that you approve it as it stands."
            )
        reason = f"Approved as drawn up, knowing of later changes: {parts}" if changes else "Approved"
        return _once(form_key, _issue(user, report, reason))


def _issue(user: User, report: Report, reason: str) -> Report:
    report.state, report.approved_by, report.approved_at = State.APPROVED, user, timezone.now()
    report.approver_title = user.title
    records.save(user=user, record=report, reason=reason)
    _discard_pdf(report)
    mailing.send(user=user, report=report, addresses=report.project.contact_list)
    if earlier := report.replaces:
        earlier.state = State.SUPERSEDED
        records.save(user=user, record=earlier, reason=f"Superseded by revision {report.revision}")
    for other in report.overlapping():
        other.state, other.merged_into = State.SUPERSEDED, report
        records.save(user=user, record=other, reason=f"Superseded by report {report}")
    return report


def obstacle_to(report: Report, changes: content.Changes | None = None) -> str:
    """Return why it cannot be submitted or approved, or an empty string. A set has one report in force."""
    if changes and changes.unsupported:
        return f"{' '.join(changes.unsupported)} Draw it up afresh."
    if failure_of(report):
        return "Its PDF could not be made. Mend the cause, then try again or draw it up afresh."
    if Report.objects.filter(replaced_by=report, state=State.SUPERSEDED).exists():
        return "The report that it revises has been merged into another. Discard it, and revise that one."
    sets = list(report.sets.all())
    if overlap := _overlap(report, sets):
        return overlap
    if report.content["replaces"] != frame.replaces(report, sets):
        return "Its sets' other reports have changed, so its first page is out of date. Draw it up afresh."
    return ""


def _overlap(report: Report, sets: Sequence[SpecimenSet]) -> str:
    """Describe any overlap with an approved report.

    A revision may supersede another report, but only by covering all of its sets.
    """
    if not KINDS[report.kind].covers_sets:
        alike = report.project.reports.filter(kind=report.kind, state=State.APPROVED).defer("content")
        same = [one for one in alike.exclude(number=report.number) if one.subject == report.subject]
        return f"The approved report {same[0]} has this subject. Draft a revision of it." if same else ""
    for other in report.overlapping(sets):
        theirs = set(other.sets.all())
        covers = f"The approved report {other} covers {_listed(theirs.intersection(sets))}"
        if report.replaces_id is None:
            return f"{covers} already. Draft a revision of that report, so that the two cannot disagree."
        if rest := theirs.difference(sets):
            return f"{covers} too. Leave that out, or add {_listed(rest)} so as to replace both reports."
    return ""


def _listed(sets: set[SpecimenSet]) -> str:
    return f"set{'s' * (len(sets) > 1)} {', '.join(map(str, in_order(sets)))}"


def objection_to(user: User, report: Report) -> str:
    """Return why this user may not approve it, or an empty string."""
    if not user.is_manager:
        return "A manager approves reports."
    return objections_to(user, [report]).get(report.pk, "")


def objections_to(user: User, reports: Sequence[Report]) -> dict[int, str]:
    """Return, by the report's id, why this manager may not approve it."""
    ids = [one.pk for one in reports]
    # A conformity report covers no set, and rests on its specimens all the same.
    bases = Basis.objects.filter(report__in=ids).annotate(of_set=Coalesce("set", "specimen__set"))
    covered = set(bases.exclude(of_set=None).values_list("report", "of_set"))
    by_set = Authority(user).objections_to_approving(pk for _, pk in covered)
    steps = Report.history.filter(id__in=ids, history_user=user, state__in=[State.DRAFT, State.SUBMITTED])
    own = () if Lab.get().one_person else steps.values_list("id", flat=True)
    return {report: by_set[pk] for report, pk in covered if pk in by_set} | dict.fromkeys(own, OWN_WORK)


def revise(*, user: User, report: Report, reason: str, form_key: str = "") -> Report:
    """Draft the next revision. This one stays in force until that is approved."""
    kept = {name: getattr(report, name) for name in KEPT_IN_REVISION}
    revision = Report(**kept, revision=report.revision + 1, replaces=report, correction=reason)
    findings = _findings(user, revision, list(report.sets.all()))
    with transaction.atomic():
        _require_state(report, "revised", State.APPROVED)
        if Report.objects.filter(replaces=report).exists():
            raise records.Conflict(f"Revision {revision.revision} has been drafted already.")
        return _once(form_key, _draw_up(user, revision, findings, "Drafted"))


@transaction.atomic
def discard(*, user: User, report: Report, form_key: str = "") -> None:
    """Delete a draft or a rejected report. Its history stays, and its number is not used again."""
    stored = _require_state(report, "discarded", State.DRAFT, State.REJECTED)
    _store_idempotency_key(form_key, reverse("admin:labsys_report_changelist"))
    records.delete(user=user, record=report, reason="Discarded")
    if stored.file_id:
        StoredFile.objects.filter(pk=stored.file_id).delete()


def _once(form_key: str, report: Report) -> Report:
    _store_idempotency_key(form_key, report.get_absolute_url())
    return report


def _store_idempotency_key(form_key: str, url: str) -> None:
    if form_key and not IdempotencyKey.objects.get_or_create(digest=form_key, defaults={"response": url})[1]:
        raise records.Conflict("This form has been sent already.")


def _require_state(report: Report, done: str, *states: State) -> Report:
    stored = records.lock_unchanged(report)
    if stored.state not in states:
        raise records.Conflict(f"This report cannot be {done}: its status is “{stored.get_state_display()}”.")
    return stored


def _lock_lab() -> None:
    """Lock the lab's row, so that concurrent drafts and approvals run one after the other."""
    Lab.objects.select_for_update().get(pk=Lab.get().pk)


def _next_number() -> str:
    _lock_lab()
    year = f"{timezone.localdate().year}-"
    used = Report.history.filter(number__startswith=year).order_by().values("number").distinct().count()
    return f"{year}{used + 1:04}"


def _findings(user: User, report: Report, sets: Sequence[SpecimenSet]) -> Findings:
    require_write(user, report)
    kind, sets = KINDS[report.kind], list(dict.fromkeys(sets))
    if report.replaces_id and not report.correction.strip():
        raise ValidationError({"correction": "Say why the report is revised."})
    if kind.sets_are_chosen:
        _check_choice(report, sets)
    findings = kind.find(report, sets)
    # The project's clients will read it.
    if any(one.project_id != report.project_id for one in findings.sets):
        raise ValidationError("A report can rest only on sets of its own project.")
    if not kind.sets_are_chosen:
        _require_no_overlap(report, findings.sets)
    return findings


def _require_no_overlap(report: Report, sets: Sequence[SpecimenSet]) -> None:
    # A revision is drafted in any case, so that its author can then choose its sets.
    if report.replaces_id is None and (overlap := _overlap(report, sets)):
        raise records.Conflict(overlap)


def _check_choice(report: Report, sets: Sequence[SpecimenSet]) -> None:
    if not 1 <= len(sets) <= MAX_SETS:
        raise ValidationError({"sets": f"Choose between 1 and {MAX_SETS} sets."})
    if any(one.project_id != report.project_id for one in sets):
        raise ValidationError({"sets": "All sets of a report must belong to one project."})
    _require_no_overlap(report, sets)
    if untested := _untested(sets).difference(report.replaces.sets.all() if report.replaces else ()):
        raise ValidationError(
            {"sets": f"There are no results or readings to report for {_listed(untested)}."}
        )


def _untested(sets: Sequence[SpecimenSet]) -> set[SpecimenSet]:
    """Return the sets with no result or reading. A collapse counts as a result, even before any reading."""
    read = CreepTest.objects.filter(Q(reading_count__gt=0) | Q(state=CreepTest.State.COLLAPSED))
    tested = {
        pk
        for rows in (read, Result.objects.live())
        for pk in rows.filter(specimen__set__in=sets).values_list("specimen__set", flat=True)
    }
    return {one for one in sets if one.pk not in tested}


def _draw_up(user: User, report: Report, findings: Findings, reason: str) -> Report:
    sets, report.author, report.interim = findings.sets, user, findings.interim
    if report.sample_id or not report.title:  # A certificate's follows its sample.
        report.title = findings.title[:200]
    report.simulated, report.drawn_up_at = any(one.simulated for one in sets), timezone.now()
    records.save(user=user, record=report, reason=reason)
    report.content = content.worded(report, findings)
    Report.objects.filter(pk=report.pk).update(content=report.content)
    _discard_pdf(report)
    _keep_basis(report, findings)
    return report


def _keep_basis(report: Report, findings: Findings) -> None:
    report.bases.all().delete()
    covered = findings.sets if KINDS[report.kind].covers_sets else []
    specimen_ids = Specimen.objects.filter(set__in=findings.sets).values_list("pk", flat=True)
    Basis.objects.bulk_create(
        [
            *(Basis(report=report, set=one) for one in covered),
            *(Basis(report=report, specimen_id=pk) for pk in specimen_ids),
            *(Basis(report=report, instrument_id=pk) for pk in findings.instrument_ids),
            *(Basis(report=report, model_id=pk) for pk in findings.model_ids),
        ]
    )


def _discard_pdf(report: Report) -> None:
    """Drop the PDF of the draft. A worker makes one for every report that has none."""
    outdated, report.file = report.file_id, None
    Report.objects.filter(pk=report.pk).update(file=None)
    if outdated:
        StoredFile.objects.filter(pk=outdated).delete()

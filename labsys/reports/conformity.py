"""What a conformity report says: each concrete of a project, under one rule and for one period."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from django.core.exceptions import ValidationError
from django.utils.formats import date_format

from labsys.models.reports import Report
from labsys.reports.findings import Chapter, Findings
from specimens.breaking.conformity import Conformity, Period, conformity_of
from specimens.breaking.control_chart import chart_note, control_chart
from specimens.breaking.sample_strengths import results_near
from specimens.formatting import NO_VALUE, day, figure, shortened
from specimens.models.results import Result
from specimens.models.specimens import SpecimenSet
from specimens.reporting.sections import PrintedVerdict, ReportTable, Section
from specimens.standards.conformity import RULES, running_mean

KIND = "conformity"
MAX_SAMPLES = 1000
DECISION_RULE = "Simple acceptance: values are compared as reported, without measurement uncertainty."


def subject_of(rule: str, period: Period) -> dict[str, str]:
    return {"rule": rule} | {name: end.isoformat() for name, end in period._asdict().items() if end}


def conformity_findings(report: Report, _: Sequence[SpecimenSet]) -> Findings:
    """The period has an end, so the same records give the same report on any day."""
    subject = report.subject
    since, until = (
        subject.get("since") and date.fromisoformat(subject["since"]),
        date.fromisoformat(subject["until"]),
    )
    found = conformity_of(report.project, subject["rule"], Period(since, until))
    # A revision must be possible in any case, since it is the way to withdraw a verdict.
    if not any(one.entries for one in found) and not report.replaces_id:
        raise ValidationError("No sample with a class was taken in this period.")
    sample_ids = {row.pk for one in found for row, _ in one.entries}
    if len(sample_ids) > MAX_SAMPLES and not report.pk:
        raise ValidationError(
            f"A report holds up to {MAX_SAMPLES} samples, not {len(sample_ids)}. Shorten the period."
        )
    sets: dict[int, list[SpecimenSet]] = defaultdict(list)
    for one in SpecimenSet.objects.filter(sample__in=sample_ids):
        sets[one.sample_id].append(one)
    rule = RULES[subject["rule"]].label
    period = f"{date_format(since)} to {date_format(until)}" if since else f"up to {date_format(until)}"
    chapters = [
        Chapter(
            one.title, one.title, [its for row, _ in one.entries for its in sets[row.pk]], [_section(one)]
        )
        for one in found
    ]
    return Findings(f"{rule}, {period}", [("Rule", rule), ("Sampled", period)], chapters)


def _section(found: Conformity) -> Section:
    chart, results = control_chart(found), _results(found)
    facts = {
        "Characteristic strength": f"{found.fck_mpa:g} MPa on {found.shape}" if found.fck_mpa else NO_VALUE,
        "Results": f"{found.count}, each a sample's mean at {found.strength_class.age_days:g} d",
        "Method": "; ".join(sorted({one.method_name for one in results} - {""})) or NO_VALUE,
        "Mean (MPa)": figure(found.mean_mpa, 1),
        "Lowest (MPa)": figure(found.lowest_mpa, 1),
    }
    header = ["Sample", "No.", "Reference", "Sampled", "Result (MPa)", "Mean of three (MPa)"]
    rows = [
        [
            row.code + " (past result)" * strength.is_past + " (late or early)" * bool(strength.off_age),
            str(place + 1),
            row.reference or NO_VALUE,
            day(row.taken_at) if row.taken_at else NO_VALUE,
            figure(found.samples[place].mpa, 1),
            figure(running_mean(found.samples, place), 1),
        ]
        for place, (row, strength) in enumerate(found.entries)
    ]
    rule = " ".join(filter(None, [found.criteria, *shortened(found.reasons, 3), DECISION_RULE]))
    faults = [
        one.instrument.calibration_fault(one.tested_at) for one in results if one.instrument and one.tested_at
    ]
    return Section(
        "Conformity",
        facts=list(facts.items()),
        tables=[ReportTable("Results, in the order of sampling", header, rows)],
        charts=[chart] if chart else [],
        notes=[*found.reasons[3:], *found.workings, *filter(None, [chart_note(found) if chart else ""])],
        deviations=[*found.departures, *dict.fromkeys(filter(None, faults))],
        instrument_ids=sorted({one.instrument_id for one in results if one.instrument_id}),
        verdict=PrintedVerdict(found.outcome, rule),
    )


def _results(found: Conformity) -> list[Result]:
    sample_ids = [row.pk for row, _ in found.entries]
    results = results_near(sample_ids, found.strength_class.age_days).live().order_by("tested_at", "pk")
    named = results.only("method_name", "instrument", "tested_at")
    return list(named.prefetch_related("instrument__calibrations"))

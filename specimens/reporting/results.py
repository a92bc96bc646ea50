"""The report sections with a set's results, one for each kind of breaking test."""

from itertools import pairwise
from math import ceil

from django.utils import timezone
from django.utils.formats import date_format

from specimens.breaking.age_charts import age_charts
from specimens.breaking.figures import HEADER, Figures
from specimens.breaking.kind import observed_in
from specimens.breaking.listing import ResultLine
from specimens.breaking.series import ResultSeries, series_of
from specimens.breaking.set_verdicts import verdict_from
from specimens.charts import Spec
from specimens.formatting import first_sentence
from specimens.models.specimens import SpecimenSet
from specimens.reporting.sections import NotReady, ReportTable, Section, Verdict

PRINTED_COLUMNS = 6


def results_in_report(specimen_set: SpecimenSet) -> list[Section]:
    found = series_of(specimen_set)
    return [section_of(specimen_set, one) for one in found] if any(one.lines for one in found) else []


def section_of(specimen_set: SpecimenSet, series: ResultSeries) -> Section:
    lines = series.lines
    for line in lines:
        if line.result.is_live and (line.result.unread or line.result.question):
            raise NotReady(f"The file of {line.name} has not been read yet. Open its result.")
    tables = [
        *_tables(series),
        ReportTable("The set", ["Property", *HEADER], [[one.title, *one.cells] for one in series.figures]),
    ]
    casting = {"Curing": specimen_set.curing}
    if specimen_set.cast_at:
        casting["Cast or made on"] = date_format(timezone.localdate(specimen_set.cast_at))
    return Section(
        title=series.kind.label + " (simulated)" * specimen_set.simulated,
        facts=series.facts + [fact for fact in casting.items() if fact[1]],
        tables=[table for table in tables if table.rows],
        charts=age_charts(series.figures) + _charts(series),
        deviations=[
            *(f"{line.name}: {remark}" for line in lines for remark in _findings(line)),
            *(f"{line.name}: {line.result.note}" for line in lines if line.result.note),
            *(f"{one.title}: {flag}" for one in series.figures for flag in one.flags),
            *series.left_out,
            *series.instrument_faults,
        ],
        verdict=_verdict(series.figures),
        instrument_ids=sorted({pk for line in lines if line.counts and (pk := line.result.instrument_id)}),
    )


def _findings(line: ResultLine) -> list[str]:
    """Return the result's remarks, without the advice to staff that follows a problem with its file."""
    problem = line.outcome.problem
    return [remark.replace(problem, first_sentence(problem)) for remark in line.remarks]


def _tables(series: ResultSeries) -> list[ReportTable]:
    """Split the results into as many tables as the width of a printed page needs."""
    header, rows = series.table
    parts = max(1, ceil(len(header) / PRINTED_COLUMNS))
    edges = [len(header) * part // parts for part in range(parts + 1)]
    return [
        ReportTable(
            "Results, continued" if start else "Results",
            ["Specimen", "Age", *header[start:end]],
            [[_marked_name(line), line.age, *cells[start:end]] for line, cells in rows],
        )
        for start, end in pairwise(edges)
    ]


def _marked_name(line: ResultLine) -> str:
    return line.name + " (past result)" * line.result.is_past + " (void)" * line.is_struck_out


def _charts(series: ResultSeries) -> list[Spec]:
    """Return the last chart of each result that has a file, which is the test's main curve."""
    draw, results = series.kind.charts, [line.result for line in series.lines if line.counts]
    drawn = [list(draw(observed_in(result)).values()) for result in results if draw and result.file_id]
    return [specs[-1] for specs in drawn if specs]


def _verdict(figures: list[Figures]) -> Verdict | None:
    verdict = verdict_from(figures)
    return verdict and Verdict(verdict.outcome, " ".join(verdict.statements + verdict.decision_rules))

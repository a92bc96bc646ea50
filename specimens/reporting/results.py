"""The report sections with a set's results, one for each kind of breaking test."""

from itertools import pairwise
from math import ceil

from specimens.breaking.age_charts import age_charts
from specimens.breaking.figures import HEADER, Figures
from specimens.breaking.kind import observed_in
from specimens.breaking.listing import ResultLine
from specimens.breaking.series import ResultSeries, series_of
from specimens.breaking.set_verdicts import SetVerdict, verdict_from
from specimens.charts import Spec
from specimens.formatting import day, first_sentence
from specimens.models.specimens import SpecimenSet
from specimens.reporting.sections import Headline, NotReady, PrintedVerdict, ReportTable, Section
from specimens.standards.reporting import reported_mean

PRINTED_COLUMNS = 6


def results_in_report(specimen_set: SpecimenSet) -> list[Section]:
    found = series_of(specimen_set)
    return [section_of(specimen_set, one) for one in found] if any(one.lines for one in found) else []


def section_of(specimen_set: SpecimenSet, series: ResultSeries) -> Section:
    tables = [
        *_tables(series),
        ReportTable("The set", ["Property", *HEADER], [[one.title, *one.cells] for one in series.figures]),
    ]
    casting = {"Curing": specimen_set.curing}
    if specimen_set.cast_at:
        casting["Cast or made on"] = day(specimen_set.cast_at)
    section = findings_of(series)
    section.title += " (simulated)" * specimen_set.simulated
    section.facts += [fact for fact in casting.items() if fact[1]]
    section.tables = [table for table in tables if table.rows]
    section.charts = age_charts(series.figures) + _charts(series)
    return section


def findings_of(series: ResultSeries) -> Section:
    """What both a report and a certificate say of a test. Each adds its own tables."""
    lines = series.lines
    for line in lines:
        if line.result.is_live and (line.result.unread or line.result.question):
            raise NotReady(f"The file of {line.name} has not been read yet. Open its result.")
    return Section(
        title=series.kind.label,
        facts=series.facts,
        deviations=[
            *(f"{line.name}: {remark}" for line in lines for remark in _findings(line)),
            *(f"{line.name}: {line.result.note}" for line in lines if line.result.note),
            *(f"{one.title}: {flag}" for one in series.figures for flag in one.flags),
            *series.left_out,
            *series.instrument_faults,
        ],
        verdict=printed(verdict_from(series.figures)),
        instrument_ids=sorted({pk for line in lines if line.counts and (pk := line.result.instrument_id)}),
        headlines=headlines_of(series.figures),
    )


def headlines_of(figures: list[Figures]) -> list[Headline]:
    """Return the mean of each test's main property, at each age that has a value."""
    return [_headline(one) for one in figures if one.values and one.measured.key == one.kind.yields[0].key]


def _headline(figures: Figures) -> Headline:
    count, age = len(figures.values), "" if figures.age_days is None else f" at {figures.age_days:g} d"
    notes = [
        f"Mean of {count}" if count > 1 else "One result",
        f"{figures.untested} to come" if figures.untested else "",
        figures.uncertainty_text and f"U = {figures.uncertainty_text}",
    ]
    mean = reported_mean(figures.values, figures.step, figures.lower_bound)
    value = f"{mean} {figures.measured.unit}".rstrip()
    return Headline(figures.measured.name + age, value, "; ".join(filter(None, notes)))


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
            [[line.marked_name, line.age, *cells[start:end]] for line, cells in rows],
        )
        for start, end in pairwise(edges)
    ]


def _charts(series: ResultSeries) -> list[Spec]:
    """Return the last chart of each result that has a file, which is the test's main curve."""
    draw, results = series.kind.charts, [line.result for line in series.lines if line.counts]
    drawn = [list(draw(observed_in(result)).values()) for result in results if draw and result.file_id]
    return [specs[-1] for specs in drawn if specs]


def printed(verdict: SetVerdict | None) -> PrintedVerdict | None:
    return (
        PrintedVerdict(verdict.outcome, " ".join(verdict.statements + verdict.decision_rules))
        if verdict
        else None
    )

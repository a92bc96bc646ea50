"""All that one kind of test says of a set, for its page and its report."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from math import ceil

from django.utils import timezone
from django.utils.formats import date_format

from specimens.breaking.age_charts import age_charts
from specimens.breaking.evidence import left_out_of
from specimens.breaking.figures import HEADER, Figures, figures_of
from specimens.breaking.kind import Kind
from specimens.breaking.listing import Listed, for_listing, listed, tabulated
from specimens.breaking.registry import all_kinds
from specimens.breaking.set_verdicts import verdict_from
from specimens.charts import Spec
from specimens.models.results import Result
from specimens.models.specimens import SpecimenSet
from specimens.reporting import sections
from specimens.services.outcomes import observed_in
from specimens.wording import finding_of

PRINTED_COLUMNS = 6


@dataclass
class Series:
    kind: Kind
    lines: list[Listed]
    figures: list[Figures]
    left_out: list[str]
    """The specimens that were planned for the test and have no result."""

    @property
    def table(self) -> tuple[list[str], list[tuple[Listed, list[str]]]]:
        header, rows = tabulated(self.lines)
        return header, list(zip(self.lines, rows, strict=True))

    @property
    def instrument_faults(self) -> list[str]:
        return _distinct(line.instrument_fault for line in self.lines if line.counts)

    @property
    def facts(self) -> list[tuple[str, str]]:
        """Where results differ in a condition, each of its values is named."""
        live = [line for line in self.lines if line.result.is_live]
        stated = [{"Method": line.result.method_name} | line.conditions for line in live]
        facts = {label: _distinct(one.get(label, "") for one in stated) for row in stated for label in row}
        days = sorted({timezone.localdate(line.result.tested_at) for line in live})
        facts["Tested on"] = [date_format(day) for day in days]
        if any(one.lower_bound for one in self.figures):
            facts["Values marked ≥"] = ["lower bounds, since something else failed first"]
        return [(label, "; ".join(values)) for label, values in facts.items() if values]


def series_of(specimen_set: SpecimenSet) -> list[Series]:
    results = for_listing(Result.objects.listed().filter(specimen__set=specimen_set))
    lines, figures = listed(results.order_by("specimen", "number", "pk")), figures_of([specimen_set])
    kinds = {one.kind.key: one.kind for one in lines} | {one.kind.key: one.kind for one in figures}
    left_out = left_out_of(specimen_set) if lines else {}
    kinds |= {key: kind for key, kind in all_kinds().items() if key in left_out} if left_out else {}
    return [
        Series(
            kind,
            [line for line in lines if line.kind.key == key],
            [one for one in figures if one.kind.key == key],
            left_out.get(key, []),
        )
        for key, kind in sorted(kinds.items())
    ]


def section_of(specimen_set: SpecimenSet, series: Series) -> sections.Section:
    lines = series.lines
    for line in lines:
        if line.result.is_live and (line.result.unread or line.result.question):
            raise sections.NotReady(f"The file of {line.name} has not been read yet. Open its result.")
    tables = [
        *_tables(series),
        sections.Table("The set", ["Property", *HEADER], [[one.title, *one.cells] for one in series.figures]),
    ]
    casting = {"Curing": specimen_set.curing}
    if specimen_set.cast_at:
        casting["Cast or made on"] = date_format(timezone.localdate(specimen_set.cast_at))
    return sections.Section(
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


def _findings(line: Listed) -> list[str]:
    """What keeps a file from giving a result comes with advice, which is not for the client."""
    problem = line.outcome.problem
    return [remark.replace(problem, finding_of(problem)) for remark in line.remarks]


def _tables(series: Series) -> list[sections.Table]:
    """The results, in as many parts as a printed page's width needs."""
    header, rows = series.table
    parts = max(1, ceil(len(header) / PRINTED_COLUMNS))
    edges = [len(header) * part // parts for part in range(parts + 1)]
    return [
        sections.Table(
            "Results, continued" if start else "Results",
            ["Specimen", "Age", *header[start:end]],
            [
                [line.name + " (void)" * line.is_struck_out, line.age, *cells[start:end]]
                for line, cells in rows
            ],
        )
        for start, end in pairwise(edges)
    ]


def _charts(series: Series) -> list[Spec]:
    """Of each result with a file, the last chart: the curve that the test is made for."""
    draw, results = series.kind.charts, [line.result for line in series.lines if line.counts]
    drawn = [list(draw(observed_in(result)).values()) for result in results if draw and result.file_id]
    return [specs[-1] for specs in drawn if specs]


def _verdict(figures: list[Figures]) -> sections.Verdict | None:
    basis = "Values are compared as reported, without measurement uncertainty."
    verdict = verdict_from(figures)
    return sections.Verdict(verdict.outcome, " ".join([*verdict.statements, basis])) if verdict else None


def _distinct(texts: Iterable[str]) -> list[str]:
    return [text for text in dict.fromkeys(texts) if text]

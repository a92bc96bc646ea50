"""The results and statistics of one kind of test on a set, for the set's page and its report."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.utils import timezone
from django.utils.formats import date_format

from specimens.breaking.evidence import left_out_of
from specimens.breaking.figures import Figures, figures_of
from specimens.breaking.kind import BreakingKind
from specimens.breaking.listing import ResultLine, for_listing, result_lines
from specimens.breaking.registry import all_kinds
from specimens.formatting import NO_VALUE
from specimens.models.results import Result
from specimens.models.specimens import SpecimenSet


@dataclass
class ResultSeries:
    kind: BreakingKind
    lines: list[ResultLine]
    figures: list[Figures]
    left_out: list[str]
    """The specimens that were planned for the test and have no result."""

    @property
    def table(self) -> tuple[list[str], list[tuple[ResultLine, list[str]]]]:
        """The header, and each result with its cells. Columns that no result fills are left out."""
        typed = [str(field.label) for field in self.kind.inputs.values()]
        details = [label for line in self.lines for label in line.details]
        details.sort(key=lambda label: typed.index(label) if label in typed else len(typed))
        header = list(dict.fromkeys([*details, *(label for line in self.lines for label in line.values)]))
        rows = [(line, line.details | line.values) for line in self.lines]
        return header, [(line, [cells.get(label, NO_VALUE) for label in header]) for line, cells in rows]

    @property
    def instrument_faults(self) -> list[str]:
        return _distinct(line.instrument_fault for line in self.lines if line.counts)

    @property
    def facts(self) -> list[tuple[str, str]]:
        """The test conditions as labels and texts. Where results differ, all their values are named."""
        live = [line for line in self.lines if line.result.is_live]
        stated = [{"Method": line.method} | line.conditions for line in live]
        facts = {label: _distinct(one.get(label, "") for one in stated) for row in stated for label in row}
        days = sorted({timezone.localdate(line.result.tested_at) for line in live if line.result.tested_at})
        facts["Tested on"] = [date_format(day) for day in days]
        facts["Past results, as reported in"] = _distinct(line.result.source for line in live)
        facts["Expanded uncertainty"] = self._uncertainties
        if any(one.lower_bound for one in self.figures):
            facts["Values marked ≥"] = ["lower bounds, since something else failed first"]
        return [(label, "; ".join(values)) for label, values in facts.items() if values]

    @property
    def _uncertainties(self) -> list[str]:
        """U of each mean, or only once if all have the same."""
        texts = {one.title: one.uncertainty_text for one in self.figures if one.counted}
        if len(set(texts.values())) == 1:
            return _distinct(texts.values())
        return [f"{title}: {text}" for title, text in texts.items() if text]


def series_of(specimen_set: SpecimenSet) -> list[ResultSeries]:
    results = for_listing(Result.objects.listed().filter(specimen__set=specimen_set))
    lines, figures = result_lines(results.order_by("specimen", "number", "pk")), figures_of([specimen_set])
    kinds = {one.kind.key: one.kind for one in lines} | {one.kind.key: one.kind for one in figures}
    left_out = left_out_of(specimen_set) if lines else {}
    kinds |= {key: kind for key, kind in all_kinds().items() if key in left_out} if left_out else {}
    return [
        ResultSeries(
            kind,
            [line for line in lines if line.kind.key == key],
            [one for one in figures if one.kind.key == key],
            left_out.get(key, []),
        )
        for key, kind in sorted(kinds.items())
    ]


def _distinct(texts: Iterable[str]) -> list[str]:
    return [text for text in dict.fromkeys(texts) if text]

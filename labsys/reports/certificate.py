"""What a sample's certificate says: its measured values first, then what ISO/IEC 17025 7.8.2 asks for."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.formats import date_format

from labsys.models.reports import Report
from labsys.reports import frame
from labsys.reports.findings import Chapter, Findings
from specimens.breaking.listing import ResultLine
from specimens.breaking.registry import all_kinds, calculated_kinds
from specimens.breaking.sample_strengths import KIND as CRUSHING
from specimens.breaking.sample_summaries import sample_verdict
from specimens.breaking.series import ResultSeries, series_of
from specimens.collation import sort_key
from specimens.formatting import NO_VALUE, date_or_moment, day, figure
from specimens.models.planning import PlannedTest
from specimens.models.results import Result
from specimens.models.samples import Sample
from specimens.models.specimens import SpecimenSet
from specimens.reporting.results import findings_of, printed
from specimens.reporting.sections import ReportTable, Section

CLASS = "Class †"
NOT_STATED = "Not stated"
NOT_TESTED = "Not tested yet"
FRESH = {"slump_mm": "slump {:g} mm", "air_pct": "air {:g} %", "temperature_c": "{:g} °C"}
Row = dict[str, str]


def awaited_tests() -> QuerySet[PlannedTest]:
    """Return the tests that keep a certificate interim. A specimen with a void result is used up."""
    # The tests that a lab defines may all be repeated, so this needs no query, and callers may cache it.
    once = [key for key, kind in calculated_kinds().items() if not kind.repeat]
    void = Result.objects.filter(specimen=OuterRef("specimen"), kind=OuterRef("kind"), kind__in=once)
    return PlannedTest.objects.waiting().exclude(Exists(void.filter(state=Result.State.VOID)))


def certificate_findings(report: Report, _: Sequence[SpecimenSet]) -> Findings:
    """It covers the sample's sets as they are now, also those that are still to be tested."""
    sample = Sample.objects.select_related("material", "mix").get(pk=report.sample_id or 0)
    found = {one: tests for one in sample.sets.all() if (tests := series_of(one))}
    awaited = list(awaited_tests().filter(specimen__set__sample=sample).select_related("specimen__set"))
    by_kind: dict[str, list[ResultSeries]] = {}
    for series in (one for of_set in found.values() for one in of_set):
        by_kind.setdefault(series.kind.key, []).append(series)
    for plan in awaited:
        by_kind.setdefault(plan.kind, [ResultSeries(all_kinds()[plan.kind], [], [], [])])
    joined = [_joined(parts) for parts in by_kind.values()]
    if not any(line.result.is_live or report.replaces_id for one in joined for line in one.lines):
        raise ValidationError("This sample has no result to certify yet.")
    sections = [
        _section(sample, one, [plan for plan in awaited if plan.kind == one.kind.key]) for one in joined
    ]
    sets = list(dict.fromkeys([*found, *(plan.specimen.set for plan in awaited)]))
    facts = _facts(sample, sets)
    if report.replaces and (changed := _changed_since(report.replaces.content, facts, sections)):
        sections[0].deviations.insert(0, f"Changed since revision {report.replaces.revision}: {changed}.")
    chapter = Chapter(sample.code, f"Sample {sample}", sets, sections)
    title = " · ".join(filter(None, [chapter.title, sample.reference, sample.place]))
    return Findings(title, facts, [chapter], interim=bool(awaited))


def _joined(parts: list[ResultSeries]) -> ResultSeries:
    """Join one kind of test over the sample's sets, the earliest age first."""
    parts = sorted(parts, key=lambda one: min((each.age_days or 0 for each in one.figures), default=0))
    return ResultSeries(
        parts[0].kind,
        [line for one in parts for line in one.lines],
        [figures for one in parts for figures in one.figures],
        [sentence for one in parts for sentence in one.left_out],
    )


def _facts(sample: Sample, sets: Sequence[SpecimenSet]) -> frame.Facts:
    """† marks what the lab was told. What the standard requires is there even if it is not known."""
    fresh = [
        words.format(value) for name, words in FRESH.items() if (value := getattr(sample, name)) is not None
    ]
    return frame.given(
        ("Sample", sample.code),
        ("Reference †", sample.reference),
        ("Material †" if sample.material else "Mix †", str(sample.made_of)),
        (CLASS, sample.strength_class),
        ("Place †", sample.place),
        ("Cast or made †", date_or_moment(sample.cast_at) if sample.cast_at else ""),
        ("Sampled †", date_or_moment(sample.sampled_at) if sample.sampled_at else ""),
        ("Sampled by †", sample.sampled_by or NOT_STATED),
        ("When fresh †", ", ".join(fresh)),
        ("Received", date_format(sample.received_on) if sample.received_on else NOT_STATED),
        ("State on receipt", sample.condition or NOT_STATED),
        ("Curing", "; ".join(dict.fromkeys(one.curing for one in sets if one.curing))),
        ("Source of the data", "; ".join(dict.fromkeys(one.source for one in sets if one.source))),
    )


def _section(sample: Sample, series: ResultSeries, awaited: list[PlannedTest]) -> Section:
    section = findings_of(series)
    if series.kind.key == CRUSHING:
        section.verdict = printed(sample_verdict(sample.strength_class, series.figures))
    section.facts = [fact for fact in section.facts if fact[0] != "Tested on"]  # Each row has its date.
    section.tables = [_table(series, awaited)]
    in_table = {f"{plan.specimen}: {NOT_TESTED}." for plan in awaited}
    section.deviations = [one for one in section.deviations if one not in in_table] + [
        f"{specimen}: the density is outside the range expected of its material."
        for specimen in dict.fromkeys(line.result.specimen for line in series.lines)
        if specimen.density_warning
    ]
    return section


def _table(series: ResultSeries, awaited: list[PlannedTest]) -> ReportTable:
    """A row for each result and each awaited test. The main result is last, and no column is empty."""
    header, results = series.table
    rows = [_specimen_cells(line) | dict(zip(header, cells, strict=True)) for line, cells in results]
    rows += map(
        _awaited_cells, sorted(awaited, key=lambda one: (one.age_days or 0, sort_key(one.specimen.code)))
    )
    labels = dict.fromkeys(label for row in rows for label in row)
    filled = [label for label in labels if any(row.get(label, NO_VALUE) != NO_VALUE for row in rows)]
    main = {label for line in series.lines for label in list(line.values)[:1]}
    filled.sort(key=lambda label: label in main)
    return ReportTable("Results", filled, [[row.get(label, NO_VALUE) for label in filled] for row in rows])


def _specimen_cells(line: ResultLine) -> Row:
    specimen, tested_at = line.result.specimen, line.result.tested_at
    return {
        "Specimen": line.marked_name,
        "Tested on": day(tested_at) if tested_at else NO_VALUE,
        "Age": line.age,
        "Size (mm)": (specimen.size or NO_VALUE) + " (nominal)" * specimen.size_is_nominal,
        "Mass (g)": f"{specimen.mass_g:g}" if specimen.mass_g else NO_VALUE,
        "Density (kg/m³)": _density(specimen.density_kg_m3),
    }


def _density(kg_m3: float | None) -> str:
    """To three significant digits for concrete and for foam: 2350, and 18.4."""
    if kg_m3 is None or kg_m3 < 100:
        return figure(kg_m3, 1)
    return figure(round(kg_m3, -1 if kg_m3 >= 1000 else 0), 0)


def _awaited_cells(plan: PlannedTest) -> Row:
    return {
        "Specimen": plan.specimen.code,
        "Tested on": f"Due {day(plan.due_at)}" if plan.due_at else NOT_TESTED,
        "Age": f"{plan.age_days:g} d" if plan.age_days else NO_VALUE,
    }


def _changed_since(earlier: dict[str, Any], facts: frame.Facts, sections: list[Section]) -> str:
    """Name what a revision changes of the certificate before it, as ISO/IEC 17025 7.8.8 asks."""
    before, after = dict(earlier["facts"]), dict(facts)
    labels = (before | after).keys() - {"Client", "Project"}
    changed = sorted(label.rstrip(" †").lower() for label in labels if before.get(label) != after.get(label))
    now = {
        (one.title, row[0]): dict(zip(table.header, row, strict=True))
        for one in sections
        for table in one.tables
        for row in table.rows
    }
    for test, row in _printed_results(earlier):
        cells = now.get((test, row["Specimen"]), {})
        if any(cells.get(label, NO_VALUE) != text for label, text in row.items()):
            changed.append(f"the result of {row['Specimen']}")
    return ", ".join(changed)


def _printed_results(content: dict[str, Any]) -> Iterator[tuple[str, Row]]:
    for section in content["chapters"][0]["sections"]:
        for table in section["tables"]:
            for row in table["rows"]:
                cells = {label: text for (label, _), (text, _) in zip(table["header"], row, strict=True)}
                if not cells.get("Tested on", "").startswith(("Due ", NOT_TESTED)):
                    yield section["title"], cells

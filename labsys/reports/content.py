"""Building a report's content as JSON. The page and the PDF both show this, and nothing else."""

import hashlib
import json
import re
from collections import defaultdict
from copy import copy
from dataclasses import asdict, dataclass
from typing import Any

from django.core.exceptions import ValidationError

from labsys.models.reports import Report
from labsys.reports import frame
from labsys.reports.findings import Chapter, Findings
from labsys.reports.kinds import KINDS
from predictions.models.versions import ModelVersion
from specimens.formatting import NO_VALUE
from specimens.models.projects import Lab
from specimens.reporting.sections import PrintedVerdict, ReportTable, Section

NUMERIC = re.compile(r"[-−+≥≤<>± ]*\d[\d.,e+ %-]*|[–—]?")
BULLET = re.compile(r"^[•\uf0b7\uf0a7]\s*")  # The list of deviations has its own.
NO_VERDICT = "No verdict"

Content = dict[str, Any]


def worded(report: Report, findings: Findings) -> Content:
    lab, chapters, sets = Lab.get(), findings.chapters, findings.sets
    closing = [frame.instruments(findings.instrument_ids, report.drawn_up_at), _deviations(report, chapters)]
    content = {
        "lab": _letterhead(lab),
        "title": report.title,
        "facts": frame.client_facts(report.project) + findings.facts,
        "replaces": frame.replaces(report, sets if KINDS[report.kind].covers_sets else []),
        "simulated": frame.simulated(sets),
        "headlines": [
            asdict(headline) | {"chapter": chapter.name if len(chapters) > 1 else ""}
            for chapter in chapters
            for one in chapter.sections
            for headline in one.headlines
        ],
        "verdicts": _summary(chapters),
        "chapters": [_chapter(chapter) for chapter in chapters],
        "closing": [_section(one) for one in closing],
    }
    return json.loads(json.dumps(content, allow_nan=False))  # As it will come back from the database.


def _letterhead(lab: Lab) -> Content:
    own = {
        "email": lab.email,
        "accreditation": lab.accreditation,
        "text": lab.report_text,
        "logo": lab.logo_id,
    }
    return {"name": lab.name, "address": lab.address} | {key: value for key, value in own.items() if value}


@dataclass
class Changes:
    parts: list[str]
    digest: str
    """A hash of those parts' new content, so that an approval does not cover any later change."""
    unsupported: list[str]
    """A sentence on each verdict that the records no longer give, or on why that cannot be told."""

    @classmethod
    def of(cls, parts: dict[str, Any], unsupported: list[str]) -> "Changes":
        digest = hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
        return cls(list(parts), digest, unsupported)

    def __bool__(self) -> bool:
        return bool(self.parts)


def changes_since(report: Report) -> Changes:
    """The parts that would read differently if the report were drawn up now.

    Opinions are left out: each names its model, and a newer model is no change of data.
    """
    plain, sets = copy(report), list(report.sets.all())
    plain.with_opinion = False
    try:
        now = worded(plain, KINDS[report.kind].find(plain, sets))
    except ValidationError as error:
        return Changes.of(dict.fromkeys(error.messages), error.messages)
    before, after = _parts(report.content), _parts(now)
    parts = {name: after.get(name) for name in before | after if before.get(name) != after.get(name)}
    set_codes = {one.code for one in sets} if KINDS[report.kind].sets_are_chosen else set()
    return Changes.of(parts, _overturned(report.content, now, set_codes))


def _overturned(printed: Content, now: Content, set_codes: set[str]) -> list[str]:
    before, after = (
        defaultdict(
            lambda: NO_VERDICT, {(one["set"], one["test"]): one["outcome"] for one in said["verdicts"]}
        )
        for said in (printed, now)
    )
    return [
        f"{'Set ' * (name in set_codes)}{name}, {test}: it says “{said}”, and the records now give “{given}”."
        for name, test in before | after
        if (said := before[name, test]) != (given := after[name, test])
    ]


def _parts(content: Content) -> dict[str, Any]:
    parts: dict[str, Any] = {"Lab, client and project": [content["lab"], content["facts"]]}
    for chapter in content["chapters"]:
        for one in chapter["sections"]:
            if not one["opinion"]:
                parts.setdefault(f"{chapter['title']}: {one['title']}", []).append(one)
    return parts | {one["title"]: one for one in content["closing"]}


def _summary(chapters: list[Chapter]) -> list[Content]:
    """List the verdicts.

    If any set has one, every set gets a row, so that one set's pass is not read as that of all.
    """
    judged = [[one for one in chapter.sections if one.verdict] for chapter in chapters]
    if not any(judged):
        return []
    unjudged = Section(NO_VALUE, verdict=PrintedVerdict(NO_VERDICT, "See this set's results."))
    return [
        {"set": chapter.name, "test": one.title, **asdict(one.verdict)}
        for chapter, sections in zip(chapters, judged, strict=True)
        for one in sections or [unjudged]
        if one.verdict
    ]


def _chapter(chapter: Chapter) -> Content:
    return {
        "title": chapter.title,
        "simulated": any(one.simulated for one in chapter.sets),
        "sections": [_section(one) for one in chapter.sections],
    }


def _deviations(report: Report, chapters: list[Chapter]) -> Section:
    found = [
        (chapter.title, text)
        for chapter in chapters
        for one in chapter.sections
        if not one.opinion
        for text in one.deviations
    ]
    listed = [f"{part}: {text}" if len(chapters) > 1 else text for part, text in dict.fromkeys(found)]
    listed += filter(None, (BULLET.sub("", line.strip()) for line in report.deviations.splitlines()))
    return Section("Deviations and remarks", notes=listed or ["No deviation from the method was recorded."])


def _section(section: Section) -> Content:
    model = (
        [("Model version", str(ModelVersion.objects.get(pk=section.model_id).number))]
        if section.model_id
        else []
    )
    return {
        "title": section.title,
        "opinion": section.opinion,
        "facts": section.facts + [fact for fact in model if fact[0] not in dict(section.facts)],
        "tables": [_table(table) for table in section.tables if table.rows],
        "charts": section.charts,
        # What limits an opinion stays with it, and is no deviation of the test.
        "notes": section.notes + (section.deviations if section.opinion else []),
        "verdict": asdict(section.verdict) if section.verdict else None,
    }


def _table(table: ReportTable) -> Content:
    """Columns of numbers are set flush right."""
    numeric = [all(map(NUMERIC.fullmatch, column)) for column in zip(*table.rows, strict=True)]
    numeric[0] = False
    return {
        "caption": table.caption,
        "header": list(zip(table.header, numeric, strict=True)),
        "rows": [list(zip(row, numeric, strict=True)) for row in table.rows],
    }

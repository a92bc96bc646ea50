"""The parts that every report has: the client and project, the specimens, and the instruments."""

from collections.abc import Collection, Sequence
from datetime import datetime

from django.utils import timezone
from django.utils.formats import date_format

from labsys.models.reports import Report
from specimens.collation import in_order
from specimens.formatting import NO_VALUE, figure, moment
from specimens.models.instruments import Instrument
from specimens.models.projects import Project
from specimens.models.specimens import SpecimenSet
from specimens.reporting.sections import ReportTable, Section

Facts = list[tuple[str, str]]


def client_facts(project: Project) -> Facts:
    return given(
        ("Client", "\n".join(filter(None, [project.client, *project.client_address.splitlines()]))),
        ("Project", str(project)),
    )


def set_facts(sets: Sequence[SpecimenSet]) -> Facts:
    return given(
        ("Tested", tested(sets)),
        ("Sets", ", ".join(one.code for one in sets)),
        ("Source of the data", "\n".join(in_order({one.source for one in sets} - {""}))),
    )


def tested(sets: Sequence[SpecimenSet]) -> str:
    return ", ".join(in_order({str(one.made_of) for one in sets}))


def replaces(report: Report, sets: Sequence[SpecimenSet]) -> str:
    if report.replaces is None:
        return ""
    earlier = [
        f"revision {one.revision} of report {one.number}, approved on {moment(one.approved_at)}"
        for one in (report.replaces, *report.overlapping(sets))
        if one.approved_at
    ]
    return f"This replaces {', and '.join(earlier)}.\nReason: {report.correction}"


def simulated(sets: Sequence[SpecimenSet]) -> str:
    made_up = [one.code for one in sets if one.simulated]
    codes = ", ".join(made_up) if len(made_up) <= 6 else f"{made_up[0]} and {len(made_up) - 1} other sets"
    return codes and f"The results of {codes} were not measured. They say nothing of any real product."


def specimens(specimen_set: SpecimenSet) -> Section:
    material, members = specimen_set.material, list(specimen_set.specimens.all())
    facts = given(
        ("Material" if material else "Mix design", str(specimen_set.made_of)),
        ("Family", material.family if material else ""),
        ("Cast", moment(specimen_set.cast_at) if specimen_set.cast_at else ""),
        ("Curing", specimen_set.curing),
    )
    rows = [
        [
            one.code,
            (one.size or NO_VALUE) + " (nominal)" * one.size_is_nominal,
            figure(one.mass_g, 1),
            figure(one.density_kg_m3, 1),
        ]
        for one in members
    ]
    return Section(
        "Specimens",
        facts=facts,
        tables=[
            ReportTable("Size and density", ["Specimen", "Size (mm)", "Mass (g)", "Density (kg/m³)"], rows)
        ],
        deviations=[
            f"{one}: the density is outside the range expected of its material."
            for one in members
            if one.density_warning
        ],
    )


def instruments(ids: Collection[int], drawn_up_at: datetime) -> Section:
    """List the instruments with their calibration at that time.

    A later calibration then does not count as a change of data.
    """
    day, rows = timezone.localdate(drawn_up_at), []
    for one in Instrument.objects.filter(pk__in=ids).prefetch_related("calibrations"):
        known = [calibration for calibration in one.calibrations.all() if calibration.calibrated_on <= day]
        last = known[-1] if known else None
        rows.append(
            [
                one.code,
                ", ".join(filter(None, [one.get_kind_display(), one.description, one.serial_number])),
                f"{date_format(last.calibrated_on)}, {last.outcome}" if last else "None on record",
                date_format(last.valid_until) if last and last.valid_until else NO_VALUE,
                (last and last.certificate) or NO_VALUE,
            ]
        )
    header = ["Code", "Instrument", "Last calibration", "Valid until", "Certificate"]
    return Section(
        "Instruments",
        tables=[ReportTable("Instruments used", header, rows)],
        notes=[] if rows else ["The records name no instrument."],
    )


def given(*facts: tuple[str, str]) -> Facts:
    return [(label, value) for label, value in facts if value]

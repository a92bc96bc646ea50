"""A result's page, and the results on the page of a specimen, set, mix or instrument."""

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect

from specimens.access import visible, visible_or_404
from specimens.breaking import figures
from specimens.breaking.age_charts import age_charts
from specimens.breaking.fields import labelled
from specimens.breaking.kind import BreakingKind, observed_in
from specimens.breaking.kinds import hopkinson
from specimens.breaking.listing import for_listing, result_lines
from specimens.breaking.offers import offered_kinds
from specimens.breaking.registry import all_kinds
from specimens.breaking.series import series_of
from specimens.breaking.set_verdicts import verdicts_of
from specimens.formatting import NO_VALUE
from specimens.models.bars import BarSetup
from specimens.models.instruments import Instrument
from specimens.models.jobs import Job
from specimens.models.mixes import MixDesign
from specimens.models.people import User
from specimens.models.planning import PlannedTest
from specimens.models.results import Result
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services import history, results
from specimens.services.history import Change, FieldChange
from specimens.tasks import read_result
from specimens.views.mixes import sheet_of_sets
from specimens.web.downloads import download
from specimens.web.forms import QuestionForm, errors_on
from specimens.web.pages import Context, Request, paginate, show


def result_page(request: Request, pk: int) -> HttpResponse:
    result = visible_or_404(request.user, Result, pk)
    [line] = result_lines([result])
    question = None
    if result.question and result.is_live and request.user.is_technician:
        question = QuestionForm(request.POST or None, question=result.question)
        if question.is_valid():
            with errors_on(question):
                results.answer(user=request.user, result=result, given=question.answer())
                return redirect(result)
    job = read_result.latest(result.pk) if result.unread else None
    return show(
        request,
        "specimens/results/result.html",
        f"{line.kind.label}: {line.name}",
        result=result,
        line=line,
        question=question,
        failure=job.error if job and job.state == Job.State.FAILED else "",
        charts=line.kind.charts(observed_in(result)) if line.kind.charts else {},
        changes=_changes(result, line.kind, request.user) if request.user.is_technician else None,
    )


def result_file(request: Request, pk: int) -> HttpResponseBase:
    return download(visible_or_404(request.user, Result, pk).file)


def _changes(result: Result, kind: BreakingKind, reader: User) -> list[Change]:
    """Return the history of this result and of those that it corrects, newest first."""
    changes = []
    if result.state == Result.State.VOID:
        changes.append(history.changes_of(result, reader)[0]._replace(what="Voided", fields=[]))
    while earlier := result.corrects:
        old, new = _stated(earlier, kind), _stated(result, kind)
        fields = [
            FieldChange(label, old.get(label, NO_VALUE), new.get(label, NO_VALUE))
            for label in old | new
            if old.get(label) != new.get(label)
        ]
        changes.append(Change(result.entered_at, result.entered_by, "Corrected", earlier.retired_for, fields))
        result = earlier
    return [*changes, Change(result.entered_at, result.entered_by, "Entered", "", [])]


def _stated(result: Result, kind: BreakingKind) -> dict[str, str]:
    more = {
        "Method": result.method_name,
        "Instrument": result.instrument,
        "File": result.file,
        "Note": result.note,
    }
    return (
        {"Tested at": result.tested_text}
        | labelled(kind.fields, result.inputs)
        | {label: str(value) for label, value in more.items() if value}
        | labelled(kind.limits, result.limits)
        | labelled(kind.setup_fields, result.setup)
    )


def _tests_on_offer(
    request: Request, of_set: SpecimenSet, **planned_for: object
) -> dict[str, list[BreakingKind]]:
    if not request.user.is_technician:
        return {}
    waiting = {*PlannedTest.objects.waiting().filter(**planned_for).values_list("kind", flat=True)}
    return {
        "planned": [kind for key, kind in all_kinds().items() if key in waiting] if waiting else [],
        "others": [kind for key, kind in offered_kinds(of_set.sample).items() if key not in waiting],
    }


def set_results(request: Request, specimen_set: SpecimenSet) -> Context:
    series = series_of(specimen_set)
    tests = _tests_on_offer(request, specimen_set, specimen__set=specimen_set)
    reading = any(line.result.unread for one in series for line in one.lines)
    context = {"set": specimen_set, "series": series, "header": figures.HEADER, "reading": reading, **tests}
    return context if series or any(tests.values()) else None


def specimen_results(request: Request, specimen: Specimen) -> Context:
    found = Result.objects.listed().filter(specimen=specimen).order_by("kind", "number", "pk")
    lines = result_lines(for_listing(found))
    if not lines and hasattr(specimen, "creep_test"):
        return None
    verdict = verdicts_of([specimen.set_id]).get(specimen.set_id)
    return {
        "specimen": specimen,
        "lines": lines,
        "verdict": verdict,
        **_tests_on_offer(request, specimen.set, specimen=specimen),
    }


def mix_results(request: Request, mix: MixDesign) -> Context:
    found = figures.figures_of(list(sheet := sheet_of_sets(request, mix)))
    charts = {spec["description"]: spec for spec in age_charts(found)}
    return {"figures": found, "header": figures.HEADER, "charts": charts, "sheet": sheet} if found else None


def bar_setup(request: Request, instrument: Instrument) -> Context:
    if instrument.kind != Instrument.Kind.HOPKINSON_BAR:
        return None
    setup = BarSetup.objects.filter(instrument=instrument).first()
    facts = labelled(hopkinson.KIND.setup_fields, setup.constants if setup else {})
    return {"instrument": instrument, "setup": setup, "facts": facts}


def instrument_results(request: Request, instrument: Instrument) -> Context:
    found = visible(request.user, Result).filter(
        instrument.period.covers("tested_at"), instrument=instrument, state=Result.State.LIVE
    )
    sheet = paginate(request, for_listing(found).order_by("-tested_at", "-pk"), 100, "results")
    return {"sheet": sheet, "lines": result_lines(sheet)} if sheet else None

"""What-if, and proposals for the next mix. For managers only: the models know every project."""

from django.core.exceptions import ValidationError
from django.db.models import Count
from django.forms import ModelChoiceField
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from predictions import tasks, wording
from predictions.forms.mix_advice import (
    ConditionsForm,
    MixChoiceForm,
    MixConditionsForm,
    ProjectChoiceForm,
    ProposalForms,
)
from predictions.models.versions import ModelVersion
from predictions.services import mix_advice
from predictions.staleness.properties import versions_in_use
from specimens.access import visible
from specimens.forms.mixes import ComponentForm, RecipeRows
from specimens.models.jobs import Job
from specimens.models.mixes import MixDesign
from specimens.models.projects import Project
from specimens.models.properties import Property
from specimens.standards.reporting import reported
from specimens.web.forms import errors_as_message, errors_on
from specimens.web.pages import Context, Request, show


def what_if(request: Request) -> HttpResponse:
    choice = MixChoiceForm(request.GET, user=request.user)
    start = choice.cleaned_data["mix"] if choice.is_valid() else None
    form, of_mix = ConditionsForm(request.POST or None), MixConditionsForm(request.POST or None, start)
    rows = RecipeRows(ComponentForm, request.POST, request.user, start)
    job = None
    if "more" not in request.POST and all([form.is_valid(), of_mix.is_valid(), rows.is_valid()]):
        with errors_on(form):
            job = mix_advice.what_if(
                user=request.user,
                components=rows.components(),
                conditions=form.conditions(),
                mix_conditions=of_mix.conditions(),
            )
    return show(
        request,
        "predictions/mixes/what_if.html",
        "What-if",
        choice=choice,
        form=form,
        of_mix=of_mix,
        recipe=rows,
        job=job,
        has_models=bool(versions_in_use()),
    )


def propose(request: Request) -> HttpResponse:
    """An answer has its own address, so that going back to it shows the same proposals."""
    properties, choice = _predictable(), ProjectChoiceForm(request.GET, user=request.user)
    project = choice.cleaned_data["project"] if choice.is_valid() else _busiest_project(request)
    forms, job = None, None
    if project and properties:
        job = _earlier_proposals(request, project)
        forms = ProposalForms(request.POST or None, project, properties, job)
        if forms.is_valid():
            with errors_on(forms.goal):
                asked = mix_advice.propose(user=request.user, project=project, **forms.question())
                return redirect(_address_of(asked))
    return show(
        request,
        "predictions/mixes/propose.html",
        "Propose a mix",
        choice=ProjectChoiceForm(user=request.user, initial={"project": project}),
        forms=forms,
        job=None if request.POST else job,
    )


def mix_answer(request: Request, pk: int) -> HttpResponse:
    """Render the answer or its progress. The page polls this until the job is done."""
    job = _job_or_404(request, pk)
    answer = job.result or {}
    return render(
        request,
        "predictions/mixes/answer.html",
        {
            "job": job,
            "lines": [*map(wording.worded, answer.get("properties", []))],
            "proposals": [
                one
                | {
                    "chance": wording.chance(one["chance"]),
                    "objective": reported(one["objective"] or 0, wording.step_for(one["objective"] or 0)),
                    "properties": [*map(wording.worded, one["properties"])],
                }
                for one in answer.get("proposals", [])
            ],
        },
    )


def make_proposed_mix(request: Request, pk: int, number: int) -> HttpResponse:
    job = get_object_or_404(visible(request.user, Job), pk=pk, kind=tasks.propose.name)
    with errors_as_message(request):
        return redirect(mix_advice.make_mix(user=request.user, job=job, number=number))
    return redirect(_address_of(job))


def mix_what_if(request: Request, mix: MixDesign) -> Context:
    return {"mix": mix} if request.user.is_manager and versions_in_use() else None


def _job_or_404(request: Request, pk: int) -> Job:
    return get_object_or_404(
        visible(request.user, Job), pk=pk, kind__in=[tasks.what_if.name, tasks.propose.name]
    )


def _address_of(proposals: Job) -> str:
    return reverse("admin:propose", query={"project": proposals.payload["project"], "answer": proposals.pk})


def _earlier_proposals(request: Request, project: Project) -> Job | None:
    """The job that the address names. Old jobs are tidied away, and the page then starts afresh."""
    jobs = visible(request.user, Job).filter(kind=tasks.propose.name, payload__project=project.pk)
    try:
        return ModelChoiceField(jobs).clean(request.GET.get("answer"))
    except ValidationError:
        return None


def _predictable() -> list[Property]:
    in_use = versions_in_use()
    useful = ModelVersion.objects.filter(scores__beats_mean=True).in_bulk(in_use.values())
    return [measured for measured, pk in in_use.items() if pk in useful]


def _busiest_project(request: Request) -> Project | None:
    casting = visible(request.user, Project).filter(sets__mix__isnull=False)
    return casting.annotate(count=Count("sets")).order_by("-count", "pk").first()

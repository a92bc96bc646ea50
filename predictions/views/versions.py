"""The views that all model pages share: jobs, versions and decisions."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from predictions.models.versions import ModelDecision, ModelVersion
from predictions.services import versions
from predictions.topics import Topic, all_topics
from specimens.access import visible
from specimens.jobqueue.kinds import KINDS, cancel
from specimens.web.forms import errors_as_message
from specimens.web.pages import Request

ACTIONS = {
    "pin": (versions.pin, "Model {} is pinned: it stays in use whatever is trained."),
    "unpin": (versions.unpin, "Model {} is no longer pinned."),
    "roll_back": (
        versions.roll_back,
        "Model {} is in use until the next training, which takes its settings.",
    ),
    "rebuild": (versions.rebuild, "Model {} is being rebuilt from its stored data."),
}
SHOWN_DECISIONS = 10


def model_page_context(request: Request, topic: Topic) -> dict[str, Any]:
    """Return the context of `predictions/model_page.html`."""
    jobs = versions.jobs_of(topic)
    decisions = visible(request.user, ModelDecision).filter(topic=topic.name).order_by("-pk")
    return {
        "topic": topic,
        "current": ModelVersion.current(topic.name),
        "versions": visible(request.user, ModelVersion).filter(topic=topic.name).order_by("-pk"),
        "jobs": [(KINDS[job.kind].label, job) for job in jobs],
        "busy": any(job.is_open for job in jobs),
        "decisions": decisions.select_related("made_by")[:SHOWN_DECISIONS],
        "search": decisions.filter(kind__in=[ModelDecision.Kind.PROMOTE, ModelDecision.Kind.KEEP]).first(),
    }


def steer_version(request: Request, pk: int) -> HttpResponse:
    version = get_object_or_404(visible(request.user, ModelVersion), pk=pk)
    if request.POST.get("action") not in ACTIONS:
        raise Http404
    act, done = ACTIONS[request.POST["action"]]
    with errors_as_message(request):
        act(user=request.user, version=version)
        messages.success(request, done.format(version.number))
    return redirect(str(all_topics()[version.topic].page))


def steer_work(request: Request, name: str) -> HttpResponse:
    if (topic := all_topics().get(name)) is None:
        raise Http404
    if (work := request.POST.get("start", "")) in topic.work:
        versions.start(user=request.user, topic=topic, work=work)
    for job in versions.jobs_of(topic):
        if str(job.pk) == request.POST.get("cancel"):
            cancel(job)
    return redirect(str(topic.page))

"""Enqueuing a manager's studies of one specimen. A worker answers, and the page polls."""

from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Max, Q, Sum
from django.utils import timezone

from predictions import tasks
from predictions.models.forecasts import Forecast
from predictions.models.versions import CREEP, CreepComparison, ModelVersion
from specimens.access import Role, require_role
from specimens.jobqueue.kinds import JobKind
from specimens.models.jobs import Job
from specimens.models.people import User
from specimens.models.readings import Amendment

PAPER_DAY = 90
# A logger adds readings faster than a study can follow, so they leave an answer good for this long.
FRESH_FOR = timedelta(minutes=1)


def as_of(*, user: User, forecast: Forecast, day: float) -> Job:
    """Request the forecast that each method would have made on that day."""
    require_role(user, Role.MANAGER)
    days = forecast.curve["days"]
    if len(days) < 2:
        raise ValidationError({"day": "This needs two readings or more."})
    # A reading some hours late is still that day's.
    known_until = day + min(0.5, day / 100)
    if not days[0] <= known_until < days[-1]:
        span = f"the first reading (day {days[0]:.3g}) to before the last (day {days[-1]:.4g})"
        raise ValidationError({"day": f"Choose a day from {span}."})
    return _ask(user, tasks.creep_as_of, forecast, known_until=known_until)


def paper_curves(*, user: User, forecast: Forecast) -> Job:
    """Request the curves of the paper's three models, trained on all of the lab's readings."""
    require_role(user, Role.MANAGER)
    if not forecast.points:
        raise ValidationError("This needs a reading under constant load.")
    searched_in = CreepComparison.objects.values_list("pk", flat=True).last() or 0
    return _ask(user, tasks.creep_paper_curves, forecast, comparison=searched_in)


def _ask(user: User, kind: JobKind, forecast: Forecast, **details: Any) -> Job:
    """Return a job that has the answer or is computing it, or else enqueue a new one."""
    # Studies learn from the whole lab, so any correction or void makes a new question.
    last_amendment = Amendment.objects.values_list("pk", flat=True).last() or 0
    question = {"specimen": forecast.pk, "last_amendment": last_amendment, **details}
    # The newest model, since a pinned one does not follow the data.
    last_trained = ModelVersion.objects.filter(topic=CREEP).aggregate(last=Max("pk"))["last"]
    # Of the whole set, since that decides what may be reported.
    data_version = forecast.specimen.set.specimens.aggregate(total=Sum("data_version"))["total"]
    state = f"set {data_version}:{forecast.model_id}:{last_trained}"
    reading_count = forecast.specimen.creep_test.reading_count
    asked = Job.objects.filter(kind=kind.name, **{f"payload__{name}": one for name, one in question.items()})
    is_fresh = Q(finished_at__gt=timezone.now() - FRESH_FOR)
    good = (
        Q(state__in=Job.OPEN)
        | Q(payload__state=state) & (Q(state=Job.State.DONE) | is_fresh)
        | Q(payload__reading_count__lt=reading_count) & is_fresh
    )
    payload = question | {"state": state, "reading_count": reading_count}
    return asked.filter(good).order_by("pk").last() or kind.enqueue(user=user, payload=payload)

"""When forecasts and the creep model are out of date."""

from django.db.models import Count, Max, QuerySet, Sum
from django.urls import reverse_lazy

from predictions.models.forecasts import Forecast, awaiting_forecast
from predictions.models.versions import CREEP, ModelVersion
from predictions.topics import RETRAIN, SOURCES, Topic
from specimens.models.jobs import Queue
from specimens.models.specimens import Specimen
from specimens.work.kinds import JobKind, Owed
from specimens.work.leases import Lease
from specimens.work.sweeps import daily

# Small enough that a new reading never waits long behind a lab-wide refresh.
BATCH = 40
THE_MODEL = 0


def under_test() -> QuerySet[Specimen]:
    return Specimen.objects.filter(creep_test__loaded_at__isnull=False).order_by()


def to_learn_from() -> QuerySet[Specimen]:
    return under_test().filter(
        creep_test__reading_count__gt=0, project__learn_from=True, set__simulated=False
    )


def training_data() -> Owed:
    """Versions only rise, so their count and sum change whenever anything that the model sees does."""
    data = to_learn_from().aggregate(count=Count("pk"), total=Sum("data_version"), last=Max("changed_at"))
    return Owed(THE_MODEL, f"{data['count']}:{data['total'] or 0}", data["last"])


def outdated_by_data() -> list[Owed]:
    return [Owed(pk, str(version)) for pk, version in awaiting_forecast().values_list("pk", "data_version")]


def outdated_by_model() -> list[Owed]:
    model = ModelVersion.current_id(CREEP)
    outdated = Forecast.objects.exclude(model=model)
    return [Owed(pk, str(model)) for pk in outdated.values_list("pk", flat=True)]


def outdated_model() -> list[Owed]:
    return TOPIC.owed_training(training_data())


def unscored_models() -> list[Owed]:
    unscored = ModelVersion.objects.filter(topic=CREEP, scores__isnull=True)
    return [Owed(pk, "") for pk in unscored.order_by("-pk").values_list("pk", flat=True)]


def start_nightly(lease: Lease) -> None:
    if to_learn_from().exists():
        for kind in TOPIC.work.values():
            kind.request(THE_MODEL)


FORECAST = JobKind(
    "forecast",
    "Forecast after a change",
    Queue.QUICK,
    "predictions.workers.forecasts.after_change",
    find=outdated_by_data,
    priority=0,
    batch=BATCH,
)
REFRESH = JobKind(
    "refresh",
    "Forecast with a new model",
    Queue.QUICK,
    "predictions.workers.forecasts.after_training",
    find=outdated_by_model,
    priority=9,
    batch=BATCH,
)
TRAIN = JobKind(
    "train_creep",
    "Train the creep model",
    Queue.LONG,
    "predictions.workers.creep_training.train",
    find=outdated_model,
    priority=2,
)
BACKTEST = JobKind(
    "backtest_creep",
    "Backtest the creep model",
    Queue.LONG,
    "predictions.workers.creep_training.score",
    find=unscored_models,
    priority=4,
)
SEARCH = JobKind(
    "search_creep",
    "Search the creep model's settings",
    Queue.LONG,
    "predictions.workers.creep_training.search",
    priority=7,
)
COMPARE = JobKind(
    "compare_creep",
    "Compare with the paper's creep models",
    Queue.LONG,
    "predictions.workers.creep_training.compare",
    priority=8,
)
# Someone is waiting for these, but they train models, so they keep off the queue of the forecasts.
AS_OF = JobKind(
    "creep_as_of",
    "Forecast as of an earlier day",
    Queue.LONG,
    "predictions.workers.creep_studies.as_of",
    priority=1,
)
PAPER_CURVES = JobKind(
    "creep_paper_curves",
    "Draw the paper's creep models",
    Queue.LONG,
    "predictions.workers.creep_studies.paper_curves",
    priority=1,
)
NIGHTLY = JobKind(
    "nightly_creep",
    "Start the nightly training",
    Queue.LONG,
    f"{__name__}.start_nightly",
    daily("nightly_creep"),
)

TOPIC = Topic(
    CREEP,
    refit="predictions.workers.creep_training.refit",
    work={RETRAIN: TRAIN, "search": SEARCH, "compare": COMPARE},
    subject=THE_MODEL,
    page=reverse_lazy("admin:creep_model"),
)
SOURCES.append(lambda: [TOPIC])

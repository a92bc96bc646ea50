"""When forecasts and the creep model are out of date."""

from django.db.models import Count, Max, QuerySet, Sum

from predictions.models.forecasts import Forecast, awaiting_forecast
from predictions.models.versions import CREEP, ModelVersion
from predictions.staleness.versions import owed_training
from specimens.jobqueue.kinds import Owed
from specimens.models.specimens import Specimen

THE_MODEL = 0


def to_learn_from() -> QuerySet[Specimen]:
    read = Specimen.objects.filter(creep_test__reading_count__gt=0).order_by()
    return read.filter(project__learn_from=True, set__simulated=False)


def training_data() -> Owed:
    """Return the training data's version.

    Specimens' versions only rise, so their count and sum change whenever any of the data do.
    """
    data = to_learn_from().aggregate(count=Count("pk"), total=Sum("data_version"), last=Max("changed_at"))
    return Owed(THE_MODEL, f"{data['count']}:{data['total'] or 0}", data["last"])


def outdated_by_data() -> list[Owed]:
    return [Owed(pk, str(version)) for pk, version in awaiting_forecast().values_list("pk", "data_version")]


def outdated_by_model() -> list[Owed]:
    model = ModelVersion.current_id(CREEP)
    outdated = Forecast.objects.exclude(model=model)
    return [Owed(pk, str(model)) for pk in outdated.values_list("pk", flat=True)]


def outdated_model() -> list[Owed]:
    return owed_training(CREEP, training_data())


def unscored_models() -> list[Owed]:
    unscored = ModelVersion.objects.filter(topic=CREEP, scores__isnull=True)
    return [Owed(pk, "") for pk in unscored.order_by("-pk").values_list("pk", flat=True)]

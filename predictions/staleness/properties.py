"""When the models of measured properties, and the predictions that they made, are out of date."""

from hashlib import blake2b
from typing import Any

from django.db.models import Count, Exists, F, Max, OuterRef, Q, QuerySet, Sum

from predictions.models.versions import ModelVersion
from predictions.science.mixes.limits import MIN_MIXES
from predictions.staleness.versions import owed_training
from specimens.jobqueue.kinds import Owed
from specimens.models.materials import Material
from specimens.models.mixes import MixComponent
from specimens.models.planning import PlannedTest
from specimens.models.projects import Lab
from specimens.models.properties import Property
from specimens.models.results import Measurement
from specimens.models.specimens import Specimen
from specimens.services.mix_inputs import CONDITION

# What `mix_inputs.recipe_inputs` reads. A new price changes no model.
INGREDIENT_FEATURES = ("name", "family", "particle_min_mm", "particle_max_mm")
# A model of more results than this is costly, so it waits until they or their mixes have grown by this share.
FEW_RESULTS, GROWTH = 500, 0.05


def topic_name(measured: Property) -> str:
    return f"property:{measured.key}"


def has_few_results(measured: Property) -> bool:
    """Whether the property has under FEW_RESULTS results of its own tests on mixes.

    While it has, the next model may well know better, and checking them all again costs little.
    """
    results = Measurement.objects.filter(property=measured, past=False, specimen__set__mix__isnull=False)
    return results.order_by()[:FEW_RESULTS].count() < FEW_RESULTS


def to_learn_from() -> QuerySet[Measurement]:
    return may_learn_from(Measurement.objects.filter(specimen__set__mix__isnull=False))


def may_learn_from(measurements: QuerySet[Measurement]) -> QuerySet[Measurement]:
    """Keep the results of projects that allow learning. Only the demo learns from simulated ones."""
    agreed = measurements.filter(specimen__project__learn_from=True)
    return agreed.filter(Q(specimen__set__simulated=False) | Exists(Lab.objects.filter(is_demo=True)))


class TrainingData:
    """The state of all that the models would learn from now.

    A measurement is never edited, but replaced under a higher id. Creep readings change none of this.
    """

    def __init__(self) -> None:
        found: Any = to_learn_from().values("property")
        found = found.annotate(
            count=Count("pk"),
            total=Sum("pk"),
            newest=Max("pk"),
            mixes=Count("specimen__set__mix", distinct=True),
            last=Max("specimen__changed_at"),
        )
        self.found = {one["property"]: one for one in found}

    def of(self, measured: Property) -> Owed:
        if (found := self.found.get(measured.pk)) is None:
            return Owed(measured.pk, "0")
        mixes = to_learn_from().filter(property=measured).values("specimen__set__mix")
        used = Material.objects.filter(pk__in=MixComponent.objects.filter(mix__in=mixes).values("material"))
        ingredients = digest(list(used.order_by("pk").values_list(*INGREDIENT_FEATURES)))
        version = f"{found['count']}:{found['total']}:{ingredients}:{found['newest']}:{found['mixes']}"
        return Owed(measured.pk, version, found["last"])

    def can_wait(self, measured: Property, learned: str, now: str) -> bool:
        """Whether all that separates two versions is a few more results, which the night's training takes.

        A model that holds a result which was voided, corrected or withdrawn cannot wait.
        """
        if not learned.count(":") == now.count(":") == 4:
            return False
        count, total, ingredients, newest, mixes = learned.split(":")
        found = self.found[measured.pk]
        if int(count) < FEW_RESULTS or ingredients != now.split(":")[2]:
            return False
        if max(found["count"] / int(count), found["mixes"] / int(mixes)) >= 1 + GROWTH:
            return False
        kept = to_learn_from().filter(property=measured, pk__lte=newest)
        return kept.aggregate(count=Count("pk"), total=Sum("pk")) == {
            "count": int(count),
            "total": int(total),
        }

    def mix_count(self, measured: Property) -> int:
        return self.found[measured.pk]["mixes"] if measured.pk in self.found else 0


def versions_in_use() -> dict[Property, int]:
    """Return the id of each property's current version, for the properties that have one."""
    properties = {topic_name(one): one for one in Property.objects.all()}
    ids = ModelVersion.current_ids(properties)
    return {one: ids[topic] for topic, one in properties.items() if topic in ids}


def conditions_in_use() -> dict[str, dict[str, Any]]:
    """Return the conditions of mixes that the current models learned from, each with the values seen."""
    trained = ModelVersion.objects.filter(pk__in=versions_in_use().values())
    return {
        name.removesuffix(CONDITION): seen
        for scores in filter(None, trained.order_by("pk").values_list("scores", flat=True))
        for name, seen in sorted(scores["inputs"].items())
        if name.endswith(CONDITION)
    }


def digest_of(in_use: dict[Property, int]) -> str:
    return digest(sorted(in_use.values()))


def digest(values: list[Any]) -> str:
    return blake2b(str(values).encode(), digest_size=8).hexdigest()


def to_predict() -> QuerySet[Specimen]:
    """A past result is not checked against the models, since nobody can look at its specimen any more."""
    return Specimen.objects.filter(
        Exists(PlannedTest.objects.filter(specimen=OuterRef("pk")))
        | Exists(Measurement.objects.filter(specimen=OuterRef("pk"), past=False)),
        set__mix__isnull=False,
    ).order_by()


def outdated(specimens: QuerySet[Specimen], models_used: str) -> QuerySet[Specimen]:
    is_of_these_models = Q(prediction__models_used=models_used) | Q(prediction__final=True)
    fresh = Q(prediction__data_version=F("data_version")) & is_of_these_models
    return specimens.filter(Q(prediction=None) | ~fresh)


def outdated_predictions() -> list[Owed]:
    if not (in_use := versions_in_use()):
        return []
    models_used = digest_of(in_use)
    owed = outdated(to_predict(), models_used).values_list("pk", "data_version")
    return [Owed(pk, f"{version}:{models_used}") for pk, version in owed]


def outdated_models() -> list[Owed]:
    data, owed = TrainingData(), []
    newest = dict(ModelVersion.objects.order_by("pk").values_list("topic", "data_version"))
    for measured in Property.objects.all():
        topic = topic_name(measured)
        # A model whose results are withdrawn is replaced too, by one that says that it has too few.
        if data.mix_count(measured) >= MIN_MIXES or topic in newest:
            owed += [
                one
                for one in owed_training(topic, data.of(measured))
                # One that is not debounced is owed for want of a usable model, and never waits.
                if not (one.changed_at and data.can_wait(measured, newest[topic], one.version))
            ]
    return owed

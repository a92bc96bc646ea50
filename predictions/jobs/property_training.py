"""Training a measured property's model on the whole lab's results, and studying it."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any

import pandas as pd
from django.core.exceptions import ValidationError

from predictions import tasks
from predictions.conditions import Conditions
from predictions.jobs import versions
from predictions.models.properties import PropertyStudy
from predictions.science.mixes.limits import MIN_MIXES
from predictions.science.mixes.predictor import MixPredictor, TooFewMixesError
from predictions.science.mixes.recipes import Ingredients
from predictions.staleness.properties import TrainingData, to_learn_from
from predictions.staleness.versions import chosen_settings
from predictions.topics import topic_of
from specimens.jobqueue.leases import Lease
from specimens.jobqueue.runner import run_urgent
from specimens.models.materials import Material
from specimens.models.properties import Property
from specimens.progress import Progress, no_progress, part_of, throttled
from specimens.services.mix_inputs import FAMILY_SHARE, SHARE, Inputs, family_of, input_names, inputs_of

CANDIDATES = ({"tree_share": 0.15}, {"tree_share": 0.6})
GIVE_WAY_EVERY_S = 2


@dataclass
class TrainingSet:
    """One property's training data, in the form that is stored with its model."""

    recipes: dict[str, Inputs]
    mixes: list[int]
    lineages: list[int]
    conditions: list[Any]
    values: list[float]
    summary: dict[str, int]
    materials: list[tuple[int, str, str]] = field(default_factory=list)
    """Each ingredient's id, and its name and family at the time."""

    @classmethod
    def of(cls, measured: Property) -> "TrainingSet":
        chosen = to_learn_from().filter(property=measured)
        found: list[Any] = list(chosen.select_related("specimen__set__mix").order_by("result"))
        mixes = [one.specimen.set.mix for one in found]
        used = Material.objects.filter(components__mix__in=chosen.values("specimen__set__mix"))
        used = used.distinct().order_by("pk")
        names = input_names(used)
        counts = {
            "results": len(found),
            "mixes": len({mix.lineage for mix in mixes}),
            "simulated": sum(one.specimen.set.simulated for one in found),
            "past results": sum(one.past for one in found),
            "lower bounds": sum(one.lower_bound for one in found),
        }
        return cls(
            recipes={str(pk): inputs for pk, inputs in inputs_of({mix.pk for mix in mixes}).items()},
            mixes=[mix.pk for mix in mixes],
            lineages=[mix.lineage for mix in mixes],
            conditions=[Conditions.of(one.specimen, one.nominal_age_days) for one in found],
            values=[one.value for one in found],
            summary={name: count for name, count in counts.items() if count or name in ("results", "mixes")},
            materials=[(one.pk, names[one.pk], family_of(one)) for one in used],
        )

    @property
    def is_enough(self) -> bool:
        return len(set(self.lineages)) >= MIN_MIXES

    def inputs(self) -> pd.DataFrame:
        rows = zip(self.mixes, self.conditions, strict=True)
        return pd.DataFrame([self.recipes[str(mix)] | Conditions(*own).as_inputs() for mix, own in rows])

    def ingredients(self) -> Ingredients:
        """Return the input of each ingredient's share, with that of its family if it has one."""
        names = next(iter(self.recipes.values()), {})
        shares = {name: name for name in names if name.endswith(SHARE) and not name.endswith(FAMILY_SHARE)}
        return shares | {
            name + SHARE: family + FAMILY_SHARE
            for _, name, family in self.materials
            if name + SHARE in names and family + FAMILY_SHARE in names
        }

    def fit(self, settings: versions.Settings, progress: Progress = no_progress) -> MixPredictor:
        """Fit a predictor, or return it unfitted if there are too few mixes."""
        estimator = MixPredictor(**settings)
        return (
            estimator.fit(self.inputs(), self.values, self.lineages, progress, self.ingredients())
            if self.is_enough
            else estimator
        )

    def scores(self, estimator: MixPredictor) -> dict[str, Any] | None:
        if not self.is_enough:
            return None
        [(commonest, _)] = Counter(map(Conditions._make, self.conditions)).most_common(1)
        return estimator.summary() | {"usual": commonest._asdict()}


def train(lease: Lease) -> None:
    measured, data_version, results = _read(lease)
    topic = topic_of(measured)
    estimator = results.fit(chosen_settings(topic.name), part_of(lease.progress, 0.05, 0.95))
    versions.publish(
        lease,
        topic=topic.name,
        estimator=estimator,
        data_version=data_version,
        training_data=asdict(results),
        summary=results.summary,
        scores=results.scores(estimator),
    )


def refit(settings: versions.Settings, stored: dict[str, Any]) -> tuple[MixPredictor, Any]:
    results = TrainingSet(**stored)
    estimator = results.fit(settings)
    return estimator, results.scores(estimator)


def search(lease: Lease) -> None:
    measured, _, results = _read(lease)
    topic = topic_of(measured)
    current = MixPredictor(**chosen_settings(topic.name)).get_params()
    if not results.is_enough:
        raise ValidationError(f"{measured.name} needs results of {MIN_MIXES} mixes first.")
    decision = versions.choose_settings(
        lease,
        topic=topic.name,
        current=current,
        candidates=[MixPredictor().get_params(), *(current | change for change in CANDIDATES)],
        score=lambda settings, progress: results.fit(settings, progress).scores_,
        is_no_worse=lambda new, old: new["rmse"] <= old["rmse"],
        summarise=lambda scores: scores,
    )
    with lease.finishing():
        decision.save()
        tasks.train_property.enqueue(measured.pk)


def study(lease: Lease) -> None:
    # Loading shap takes seconds and much memory, which a training need not pay.
    from predictions.science.mixes.study import run_study

    measured, data_version, results = _read(lease)
    give_way = throttled(lambda *_: run_urgent(lease.kind), GIVE_WAY_EVERY_S)

    def progress(share: float, message: str) -> None:
        lease.progress(share, message)
        give_way(share, message)

    values = pd.Series(results.values, name=str(measured), dtype=float)
    try:
        content = run_study(
            results.inputs(), values, results.lineages, progress, measured.unit, results.ingredients()
        )
    except TooFewMixesError as error:
        raise ValidationError(str(error)) from error
    with lease.finishing():
        PropertyStudy(measured.pk, data_version=data_version, summary=results.summary, content=content).save()


def _read(lease: Lease) -> tuple[Property, str, TrainingSet]:
    """Read the training data.

    Their version is read first, so a result that arrives meanwhile makes the model out of date.
    """
    lease.progress(0, "Reading the results")
    measured = Property.objects.get(pk=lease.subjects[0])
    return measured, TrainingData().of(measured).version, TrainingSet.of(measured)

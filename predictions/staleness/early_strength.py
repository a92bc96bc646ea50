"""Which samples have an estimate of their 28-day strength, and when it is out of date."""

from math import floor, log1p
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery, Sum, TextField, Value
from django.db.models.functions import Concat

from predictions.models.early_strength import LIKELY, EarlyEstimate
from predictions.models.versions import ModelVersion
from predictions.staleness.properties import digest, may_learn_from, topic_name
from specimens.breaking.limits import STRENGTH
from specimens.jobqueue.kinds import Owed
from specimens.models.materials import Material
from specimens.models.mixes import MixComponent
from specimens.models.planning import PlannedTest
from specimens.models.projects import Project
from specimens.models.properties import Property
from specimens.models.results import Measurement, Result
from specimens.models.samples import Sample
from specimens.models.specimens import Specimen
from specimens.standards.strength_gain import EARLY_DAYS, FINAL_DAYS

TEST = "compression"
EARLY = Q(age_days__range=EARLY_DAYS, value__gt=0)
LATE = Q(age_days__gt=EARLY_DAYS[1])
FINAL = Q(age_days__range=FINAL_DAYS)
RESINS, MAX_RESIN_SHARE = ("resin", "epoxy"), 0.05  # less may be an admixture
GROWTH = 0.1  # of the history, after which the estimates are renewed


def strengths() -> QuerySet[Measurement]:
    """The compressive strengths of all but resins, which do not harden as cement does."""
    words = [(f"{field}__icontains", word) for field in ("name", "family") for word in RESINS]
    resins = Material.objects.filter(Q(*words, _connector=Q.OR))
    mixes = MixComponent.objects.filter(material__in=resins, fraction__gt=MAX_RESIN_SHARE).values("mix")
    is_resin = Q(specimen__set__mix__in=mixes) | Q(specimen__set__material__in=resins)
    # Given a join, SQLite would go through all the lab's strengths once for each sample.
    key = Subquery(Property.objects.filter(pk=OuterRef("property")).order_by().values("key"))
    return Measurement.objects.alias(key=key).filter(key=STRENGTH).exclude(is_resin)


def history() -> QuerySet[Measurement]:
    return may_learn_from(strengths()).filter(EARLY | FINAL)


def to_estimate() -> QuerySet[Any]:
    """The samples that have an early result and no late one, each with the `present_version` of its data."""
    own = Q(specimen__set__sample=OuterRef("pk"))
    has_early = Exists(strengths().filter(own, EARLY, past=False))
    has_late = Exists(strengths().filter(own, LATE))
    samples = Sample.objects.filter(~has_late).filter(has_early).order_by()
    return samples.annotate(present_version=_present_version())


def _present_version() -> Subquery:
    """For a query of samples, or of estimates, which have their sample's id."""
    specimens = Specimen.objects.filter(set__sample=OuterRef("pk")).order_by().values("set__sample")
    # A project that opts out must leave every estimate, also those that no growth of the history renews.
    opted_out = digest(list(Project.objects.filter(learn_from=False).order_by("pk").values_list("pk")))
    version = Concat(
        Count("pk"), Value(":"), Sum("data_version"), Value(f":{opted_out}"), output_field=TextField()
    )
    return Subquery(specimens.values(version=version))


def warnings() -> QuerySet[EarlyEstimate]:
    """The estimates of sets that will probably miss a limit. One ends as soon as its sample changes."""
    return EarlyEstimate.objects.filter(chance__lt=LIKELY, data_version=_present_version())


def history_version() -> str:
    """It changes when the history has grown by a tenth, with a void or a correction, and with a new model."""
    size = floor(log1p(history().filter(FINAL).count()) / log1p(GROWTH))
    withdrawn = Result.objects.filter(kind=TEST).exclude(state=Result.State.LIVE).count()
    return f"{size}:{withdrawn}:{ModelVersion.current_id(topic_name(Property(key=STRENGTH)))}"


def outdated_by_data() -> list[Owed]:
    """Return the samples whose data have changed, and those whose estimate is to be deleted."""
    rows = to_estimate().values_list("pk", "present_version", "early_estimate__data_version")
    present = {pk: version if stored != version else None for pk, version, stored in rows}
    ended = {*EarlyEstimate.objects.values_list("pk", flat=True)} - present.keys()
    return [Owed(pk, version) for pk, version in (present | dict.fromkeys(ended, "ended")).items() if version]


def outdated_by_history() -> list[Owed]:
    """Return the samples that still await a test, and whose estimate rests on an older history."""
    waiting = PlannedTest.objects.waiting().filter(specimen__set__sample=OuterRef("pk"), kind=TEST)
    stored = dict(EarlyEstimate.objects.filter(Exists(waiting)).values_list("pk", "history_version"))
    version = history_version() if stored else ""
    return [Owed(pk, version) for pk, own in stored.items() if own != version]

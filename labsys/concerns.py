"""The reasons why a specimen needs attention. The board, the list and the daily mail all use these."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NamedTuple

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from labsys.models.reports import Basis, Report
from predictions.models.early_strength import EarlyEstimate
from predictions.models.forecasts import Forecast
from predictions.staleness import early_strength
from predictions.wording import chance, limits_text
from specimens.access import visible
from specimens.breaking.set_verdicts import SetVerdict, verdicts_of
from specimens.formatting import figure, moment
from specimens.models.creep import CreepTest, reading_due, reading_overdue
from specimens.models.people import User
from specimens.models.planning import PlannedTest
from specimens.models.project_limits import ProjectSpecification
from specimens.models.properties import Specification
from specimens.models.results import Result
from specimens.models.samples import Sample
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services import screening
from specimens.standards.verdicts import Outcome

UNDER_LOAD = Q(creep_test__state=CreepTest.State.RUNNING)
# A value that equals the limit is within it, whatever binary fractions make of the two.
LIMIT_MM = F("thickness_mm") * F("project__deformation_limit_pct") / 100 + 1e-9
DEFORMED_TOO_FAR = UNDER_LOAD & (
    Q(creep_test__last_deformation_mm__gt=LIMIT_MM)
    | Q(creep_test__last_strain_pct__gt=F("project__deformation_limit_pct"))
)
ALARMING = {Outcome.FAILS: "Its set fails.", Outcome.CONDITIONAL_FAIL: "Its set is a conditional fail."}
CREEPS_TOO_FAR = UNDER_LOAD & Q(forecast__within_limit=False)
BEYOND_LIMIT = Specimen.objects.filter(
    DEFORMED_TOO_FAR | CREEPS_TOO_FAR, pk__in=CreepTest.objects.values("specimen")
).values("pk")
FAILURE_SHOWN_FOR = timedelta(days=30)
BULKY = [f"forecast__{name}" for name in Forecast.BULKY]
DETAILS = [
    *("code", "set", "thickness_mm", "project__code", "project__name", "project__deformation_limit_pct"),
    *("creep_test__next_due_at", "creep_test__overdue_at"),
    *("creep_test__last_deformation_mm", "creep_test__last_strain_pct"),
    *("forecast__within_limit", "forecast__limit_outcome", "forecast__warnings"),
]


class Found(NamedTuple):
    condition: Q
    """Its joins must not duplicate rows."""
    detail: Callable[[Specimen], str] = str
    """Words the reason for a specimen that was loaded `with_details`. It makes no query."""


@dataclass(frozen=True)
class Concern:
    key: str
    label: str
    meaning: str
    tone: str
    find: Callable[[], Found]
    """It is a function because most conditions depend on the time."""

    @property
    def url(self) -> str:
        """Written out, since `reverse` would load every view into the worker that sends the daily mail."""
        return f"/admin/specimens/specimen/?show={self.key}"

    def specimens(self, user: User) -> QuerySet[Specimen]:
        return visible(user, Specimen).filter(self.find().condition)


def with_details(specimens: QuerySet[Specimen]) -> QuerySet[Specimen]:
    """Load what any `Found.detail` reads."""
    rows = specimens.select_related("creep_test", "forecast", "project").only(*DETAILS)
    return rows.annotate(deformed_too_far=DEFORMED_TOO_FAR).prefetch_related("planned_tests")


def _planned(tests: QuerySet[PlannedTest]) -> Q:
    return Q(pk__in=tests.values("specimen"))


def _in_creep(condition: Q) -> Q:
    """As a subquery, since a join within an OR makes the database go through every specimen."""
    return Q(pk__in=Specimen.objects.filter(condition).values("pk"))


def _due() -> Found:
    return Found(_in_creep(reading_due("creep_test__")) | _planned(PlannedTest.objects.due(timezone.now())))


def _overdue() -> Found:
    tests = PlannedTest.objects.overdue(timezone.now())
    return Found(_in_creep(reading_overdue("creep_test__")) | _planned(tests), _late)


def _out_of_limit() -> Found:
    """Match specimens that are deformed too far or whose set fails, even conditionally.

    A failure is permanent, so it is shown only until a report states it or it gets old.
    """
    verdicts = verdicts_of(_recently_judged(SpecimenSet.objects.filter(pk__in=screening.suspects())))
    failures = {pk: verdict for pk, verdict in verdicts.items() if verdict.outcome.misses_limit}
    covered = Basis.objects.filter(set__in=list(failures), report__state=Report.State.APPROVED)
    reported = {
        (pk, reason)
        for pk, printed in covered.values_list("set", "report__content__verdicts")
        for reason in failures[pk].reasons
        if any(reason in one["rule"] for one in printed)
    }
    news = [pk for pk, one in failures.items() if any((pk, why) not in reported for why in one.reasons)]
    condition = Q(pk__in=BEYOND_LIMIT) | Q(set__in=news)
    return Found(condition, lambda specimen: limit_missed(specimen, failures.get(specimen.set_id)))


def _recently_judged(sets: QuerySet[SpecimenSet]) -> QuerySet[Any]:
    """Return the ids of those in which something that the verdict depends on has changed recently."""
    since, own = timezone.now() - FAILURE_SHOWN_FOR, OuterRef("pk")
    about: dict[Any, Q] = {
        Result: Q(specimen__set=own),
        PlannedTest: Q(specimen__set=own),
        Specimen: Q(set=own),
        Specification: Q(set=own),
        SpecimenSet: Q(id=own),
        ProjectSpecification: Q(project=OuterRef("project")),
        Sample: Q(id=OuterRef("sample"), history_type="~"),
    }
    changes = [Exists(model.history.filter(its, history_date__gt=since)) for model, its in about.items()]
    return sets.filter(Q(*changes, _connector=Q.OR)).values("pk")


def _warned() -> Found:
    return Found(UNDER_LOAD & Q(pk__in=Forecast.objects.filter(has_warnings=True).values("pk")), _warnings)


def _will_probably_miss() -> Found:
    estimates = {one.set_id: one for one in early_strength.warnings()}
    tests = PlannedTest.objects.waiting().filter(specimen__set__in=list(estimates))
    return Found(_planned(tests), lambda specimen: _expectation(estimates[specimen.set_id]))


def _expectation(found: EarlyEstimate) -> str:
    return (
        f"{found.expected_mpa:.1f} MPa expected at {found.limit_age_days:g} d, "
        f"from {found.early_mpa:.1f} at {found.age_days:g} d. "
        f"The chance of {limits_text(found.at_least_mpa, found.at_most_mpa)} MPa is {chance(found.chance)}."
    )


def _late(specimen: Specimen) -> str:
    test = getattr(specimen, "creep_test", None)
    if test and test.is_overdue:
        return f"A reading was due on {moment(test.next_due_at)}"
    times = [one.due_at for one in specimen.planned_tests.all() if one.due_at and not one.done]
    return f"Its test was due on {moment(min(times))}" if times else ""


def limit_missed(specimen: Any, verdict: SetVerdict | None) -> str:
    """Describe the limit that was missed.

    The specimen must be annotated with `deformed_too_far`, and the verdict is that of its set.
    """
    if specimen.deformed_too_far:
        return excess(specimen)
    if hasattr(specimen, "forecast") and specimen.forecast.within_limit is False:
        return f"Its set: {specimen.forecast.limit_outcome}"
    if verdict is None or verdict.outcome not in ALARMING:
        return ""
    return " ".join([ALARMING[verdict.outcome], *verdict.reasons])


def excess(specimen: Specimen) -> str:
    test, limit_pct = specimen.creep_test, specimen.project.deformation_limit_pct
    if test.is_strain:
        return f"{test.last_value_text}, against a limit of {limit_pct:g} %"
    limit_mm = specimen.thickness_mm * limit_pct / 100
    return f"{test.last_value_text} mm, against a limit of {figure(limit_mm)} mm ({limit_pct:g} %)"


def _warnings(specimen: Specimen) -> str:
    return "; ".join(title for title, _ in specimen.forecast.titled_warnings)


OVERDUE = Concern("overdue", "Overdue", "a reading or a test is late", "bad", _overdue)
OUT_OF_LIMIT = Concern("limit", "Out of limit", "or failing a specification", "bad", _out_of_limit)
WARNED = Concern("warned", "Forecast warnings", "on tests under load", "warn", _warned)
EARLY_WARNING = Concern("early", "Likely to miss", "by their early results", "warn", _will_probably_miss)
DUE = Concern("due", "Due", "now, the overdue included", "info", _due)
RUNNING = Concern("running", "Running", "creep tests under load", "info", lambda: Found(UNDER_LOAD))
CONCERNS = {one.key: one for one in (OVERDUE, OUT_OF_LIMIT, WARNED, EARLY_WARNING, DUE, RUNNING)}

"""When a set's creep tests can stop: once the figure for its project's design life may be reported."""

from dataclasses import dataclass, replace
from datetime import datetime

from specimens.formatting import years
from specimens.models.creep import CreepTest, StopStatus
from specimens.services.creep_results import CreepResult
from specimens.standards import findley


@dataclass(frozen=True)
class Stop:
    status: StopStatus
    reason: str
    at: datetime | None = None
    """From when a reading of each specimen makes the test long enough. Only with the status `LATER`."""


def stop_of(result: CreepResult) -> Stop:
    life = result.design_life_years
    if life is None:
        return Stop(StopStatus.UNKNOWN, "The project states no design life.")
    if not (reasons := result.horizon(life).reasons):
        return Stop(StopStatus.NOW, f"The figure for {years(life)} may be reported.")
    never = f"The figure for {years(life)} will never be reportable"
    # A test that has only just been loaded is not in the mean yet.
    tests = result.averaged or [one for one in result.tests if one.state not in CreepTest.WITHOUT_RESULT]
    if not tests:
        return Stop(StopStatus.NEVER, f"{never}: every specimen has collapsed or is void.")
    waiting = f"Waiting alone will not make the figure for {years(life)} reportable."
    if not result.averaged and any(test.last_value is not None for test in tests):
        return Stop(StopStatus.BLOCKED, " ".join([waiting, *result.mean.notes]))
    days = findley.days_needed(life, result.rules)
    is_long_enough, possible_at = result.fit.has_run(days), result.possible_at(days, tests)
    if not is_long_enough and possible_at is None:
        reached = f"it needs {days} days, and the mean ends on day {int(result.fit.test_days)}"
        return Stop(StopStatus.NEVER, f"{never}: {reached}, since a specimen's constant load has ended.")
    if is_long_enough and any(test.constant_until or test.is_past for test in tests):
        return Stop(StopStatus.NEVER, f"{never} as the records stand. {' '.join(reasons)}")
    if obstacles := _obstacles(result, life, days):
        return Stop(StopStatus.BLOCKED, " ".join([waiting, *obstacles]))
    needed = f"The figure for {years(life)} needs a reading of each specimen on or after day {days}."
    if result.within_limit is False:
        needed += " The set exceeds the limit already, at a shorter horizon."
    return Stop(StopStatus.LATER, needed, possible_at)


def _obstacles(result: CreepResult, life: int, days: int) -> list[str]:
    """List what would still be against the figure if the test were long enough.

    Until the method's shortest test has run, a poor fit is no obstacle: it rests on few readings.
    """
    if not result.fit.has_run(result.rules.min_test_days):
        return result.record_faults
    return replace(result.fit, test_days=max(days, result.fit.test_days)).reasons(life, result.unit)

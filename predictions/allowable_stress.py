"""A product's allowable stress by the stored ML forecasts. It is made like the standard's, and is advice."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from django.db.models import F

from predictions.models.forecasts import Forecast
from specimens.models.creep import CreepTest
from specimens.services.creep_results import CreepResult
from specimens.services.products import Series
from specimens.standards.allowable_stress import Allowable, Point, allowable, by_stress
from specimens.standards.findley import DAYS_PER_YEAR


class Band(NamedTuple):
    """A set's strain: the means of its specimens' forecasts, and of their bands' limits."""

    stress_kpa: float
    strain_pct: float
    lower_pct: float
    upper_pct: float


class Advice(NamedTuple):
    likely: Allowable
    lower: Allowable = Allowable()
    """Where the bands' upper limits reach the deformation limit."""
    upper: Allowable = Allowable()


@dataclass(frozen=True)
class SeriesForecast:
    series: Series
    forecasts: dict[int, Forecast]
    """By specimen, and only those that are of its present data."""

    @classmethod
    def of(cls, series: Series) -> "SeriesForecast":
        versions = {
            test.specimen_id: test.specimen.data_version for one in series.results for test in _members(one)
        }
        rows = Forecast.objects.filter(pk__in=versions).defer("curve", "drawn", "fit", "iso_reasons")
        current = [
            one
            for one in rows.annotate(is_erased=F("model__erased"))
            if one.data_version == versions[one.pk] and not one.is_erased
        ]
        return cls(series, {one.pk: one for one in current})

    @property
    def awaited(self) -> list[CreepResult]:
        """The sets with a forecast that is missing or stale. Without them the advice could be too high."""
        usable = (one for one in self.series.results if not _why_unusable(one))
        return [
            one for one in usable if any(test.specimen_id not in self.forecasts for test in _members(one))
        ]

    def band(self, result: CreepResult, years: int) -> Band | None:
        if _why_unusable(result) or not (stress_kpa := result.nominal_stress_kpa):
            return None
        strains = [self._strains_pct(test, years) for test in _members(result)]
        mean = np.mean(strains, axis=0)
        return Band(stress_kpa, *mean.tolist()) if np.isfinite(mean).all() else None

    def bands(self, years: int) -> list[Band]:
        return [band for result in self.series.results if (band := self.band(result, years))]

    def allowable(self, limit_pct: float, years: int) -> Advice:
        if awaited := ", ".join(one.specimen_set.code for one in self.awaited):
            return Advice(Allowable(reasons=(f"The forecasts of {awaited} are not up to date.",)))
        bands, failed_kpa = self.bands(years), min(self.series.collapsed_kpa, default=None)
        likely, lower, upper = (
            allowable([Point(one.stress_kpa, getattr(one, name)) for one in bands], limit_pct, failed_kpa)
            for name in ("strain_pct", "upper_pct", "lower_pct")
        )
        return Advice(likely.noting(*self._caveats(years)), lower, upper)

    def _caveats(self, years: int) -> list[str]:
        results, forecasts = self.series.results, self.forecasts.values()
        notes = [
            f"Set {one.specimen_set} is left out. {why}" for one in results if (why := _why_unusable(one))
        ]
        used = [one for one in results if self.band(one, years)]
        if early := ", ".join(one.specimen_set.code for one in used if one.horizon(years).reasons):
            notes.append(f"It also rests on sets with no valid ISO figure this far: {early}.")
        if used and not all(one.learned for one in forecasts):
            notes.append(
                "It is not learned: the lab has too few curves, so each curve's own trend is continued."
            )
        if used and any((one.checked_until_days or 0) < years * DAYS_PER_YEAR for one in forecasts):
            notes.append("It is unchecked: the forecasts have been compared with no readings this far ahead.")
        return notes

    def _strains_pct(self, test: CreepTest, years: int) -> list[float]:
        """The forecast and its band's limits, interpolated in log time; NaN where there is none."""
        forecast = self.forecasts.get(test.specimen_id)
        if not (forecast and forecast.points):
            return [np.nan] * 3
        scale = 1 if test.is_strain else 100 / test.specimen.thickness_mm
        log_days, at = np.log(forecast.points["elapsed_days"]), np.log(years * DAYS_PER_YEAR)
        columns = (np.array(forecast.points[name], dtype=float) for name in ("ml", "ml_lower", "ml_upper"))
        return [scale * float(np.interp(at, log_days, column, right=np.nan)) for column in columns]


def _members(result: CreepResult) -> list[CreepTest]:
    return [test for test in result.tests if test.state != CreepTest.State.VOID]


def _why_unusable(result: CreepResult) -> str:
    """A forecast needs neither X0 nor a test of the standard's length, but a whole set of alike specimens."""
    if not (tests := _members(result)):
        return "Its tests are void."
    for test in tests:
        if test.state == CreepTest.State.COLLAPSED:
            return f"{test.specimen} collapsed."
        needs = {
            "readings": test.last_value is not None,
            "thickness": test.is_strain or test.specimen.thickness_mm,
            "stress": test.stress_kpa,
        }
        if missing := [name for name, is_there in needs.items() if not is_there]:
            return f"{test.specimen} has no {' or '.join(missing)}."
    if len(by_stress(tests, lambda test: test.stress_kpa or 0)) > 1:
        return "Its specimens' stresses differ."
    return " ".join(result.record_faults)

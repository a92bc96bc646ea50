"""Curves from the rows of a specimens file and a readings file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from predictions.science.creep.curves import MATERIAL_DESCRIPTORS, Curve, Floats
from predictions.science.creep.warnings import Notice, fell
from specimens.collation import as_listed
from specimens.standards import findley, loads
from specimens.tables.creep import SpecimenRow
from specimens.tables.errors import TableError, quoted


@dataclass(frozen=True)
class FittedCurve:
    """A specimen's curve, with the standard's fit of all its readings and a warning if any of them fell."""

    curve: Curve
    fit: findley.Fit
    unit: str
    fall: Notice | None
    mm_per_unit: float | None
    """The fit is in mm, in which the standard sets its limits, unless the strains come with no thickness."""

    def iso(self, days: Floats) -> Floats:
        return self.fit.at(24 * days) / (self.mm_per_unit or 1)

    def reasons(self, years: float) -> list[str]:
        """Why the ISO figure is not valid."""
        unchecked = [] if self.fit.thickness_mm else ["There is no thickness to check the curve against."]
        return self.fit.reasons(years, "mm" if self.mm_per_unit else "%") + unchecked


def fit_curves(specimens: Sequence[SpecimenRow], readings: pd.DataFrame) -> Iterator[FittedCurve]:
    """In the order of the specimens; one with no reading after loading is passed over."""
    quantity = readings["quantity"].iloc[0]
    if quantity == "gauge_mm":
        raise TableError("These are gauge values. A forecast needs the deformation since before loading.")
    codes = [specimen.code for specimen in specimens]
    readings = readings.assign(specimen=as_listed(readings["specimen"], codes))
    unlisted = readings[~readings["specimen"].isin(codes)]
    if len(unlisted):
        first = unlisted.iloc[0]
        raise TableError(f"{quoted(first['specimen'])} is not in the specimens file.", row=int(first["row"]))
    rows_of, values = readings.groupby("specimen").indices, readings["value"].to_numpy()
    days = _elapsed_days(specimens, readings)
    for specimen in specimens:
        rows = rows_of.get(specimen.code, [])
        fitted = _fit_curve(specimen, days[rows], values[rows], in_percent=quantity == "strain_pct")
        if len(fitted.curve.days):
            yield fitted


def _elapsed_days(specimens: Sequence[SpecimenRow], readings: pd.DataFrame) -> Floats:
    days = readings.get("elapsed_days", pd.Series(index=readings.index, dtype=float))
    if "observed_at" in readings:
        loaded_at = pd.to_datetime(
            readings["specimen"].map({s.code: s.loaded_at for s in specimens}), utc=True
        )
        days = days.fillna((readings["observed_at"] - loaded_at) / pd.Timedelta(days=1))
    for wrong, message in (
        (
            days.isna(),
            "A date says nothing of the time under load without “loaded_at” in the specimens file.",
        ),
        (days < 0, "This reading is dated before its specimen was loaded."),
    ):
        if wrong.any():
            raise TableError(message, row=int(readings["row"][wrong].iloc[0]))
    return days.to_numpy()


def _fit_curve(specimen: SpecimenRow, days: Floats, values: Floats, in_percent: bool) -> FittedCurve:
    mm_per_unit = (specimen.thickness_mm and specimen.thickness_mm / 100) if in_percent else 1

    def in_unit(mm: float | None) -> float | None:
        return mm / mm_per_unit if mm is not None and mm_per_unit else None

    x0 = in_unit(specimen.x0_mm)
    described = {name: getattr(specimen, name) for name in MATERIAL_DESCRIPTORS if getattr(specimen, name)}
    curve = Curve(
        code=specimen.code,
        product=specimen.product or specimen.set or specimen.code,
        days=days,
        values=values,
        limit=in_unit(specimen.limit_mm),
        thickness=in_unit(specimen.thickness_mm),
        x0=findley.x0_from(24 * days, values) if x0 is None else x0,
        load=_load(specimen),
        descriptors=described | specimen.descriptors,
    )
    scale, thickness = (mm_per_unit, specimen.thickness_mm) if mm_per_unit else (1, 100)
    fit = findley.fit(24 * days, scale * values, curve.x0 and scale * curve.x0, thickness_mm=thickness)
    unit, division = "%" if in_percent else "mm", findley.Rules.gauge_division_mm
    fall = fell(*findley.readings(days, values), in_unit(division) or division, unit)
    return FittedCurve(curve, fit, unit, fall, mm_per_unit)


def _load(specimen: SpecimenRow) -> float | None:
    """The stress in kPa; the force, where the file gives no area."""
    if specimen.stress_kpa is not None or specimen.load_n is None:
        return specimen.stress_kpa
    if specimen.length_mm and specimen.width_mm:
        return loads.stress_kpa(specimen.load_n, specimen.length_mm * specimen.width_mm)
    if specimen.diameter_mm:
        return loads.stress_kpa(specimen.load_n, loads.circle_area_mm2(specimen.diameter_mm))
    return specimen.load_n

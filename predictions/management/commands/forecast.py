"""`labsys forecast`: creep forecasts from two files, with no database."""

import csv
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from django.core.management.base import CommandError, CommandParser

from specimens.collation import as_listed
from specimens.management.table_command import TableCommand
from specimens.standards.findley import DAYS_PER_YEAR, HORIZON_YEARS
from specimens.tables.errors import quoted
from specimens.tables.escaping import escape_formula

if TYPE_CHECKING:
    from predictions.science.creep.curves import Prediction
    from predictions.science.creep.files import FittedCurve

MAX_DAYS = 1000 * DAYS_PER_YEAR


class Command(TableCommand):
    help = "Forecast creep by the standard and by machine learning, learning from these two files alone."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("specimens", help="a row for each specimen: specimen, product, thickness_mm, ...")
        parser.add_argument("readings", help="specimen, elapsed_days, and deformation_mm or strain_pct")
        parser.add_argument(
            "--days", metavar="D,...", help="days under load (default: 1, 10, 25 and 50 years)"
        )
        parser.add_argument("--only", metavar="CODE,...", help="the specimens to forecast (default: all)")

    def handle(self, *args: Any, **options: Any) -> None:
        days = _days(options["days"])
        # Imported here, since pandas and scikit-learn are too slow to load for --help.
        from predictions.science.creep.files import fit_curves
        from predictions.science.creep.forecaster import CreepForecaster
        from specimens.tables.creep import parse_readings, parse_specimens

        with self.reading(options["specimens"]) as table:
            specimens = parse_specimens(table)
        with self.reading(options["readings"]) as table:
            known = {fitted.curve.code: fitted for fitted in fit_curves(specimens, parse_readings(table))}
        codes = _codes(options["only"], [specimen.code for specimen in specimens])
        wanted = [known[code] for code in codes if code in known]
        if unread := [code for code in codes if code not in known]:
            message = f"No reading after loading, and so no forecast, for {', '.join(map(quoted, unread))}."
            if options["only"] or not wanted:
                raise CommandError(message)
            self._warn(message)

        model = CreepForecaster().fit([fitted.curve for fitted in known.values()])
        predictions = model.predict([fitted.curve for fitted in wanted], days)
        self._write(wanted, predictions)
        self._caution(wanted, predictions)

    def _write(self, curves: Sequence["FittedCurve"], predictions: Sequence["Prediction"]) -> None:
        writer = csv.writer(self.stdout, lineterminator="\n")
        writer.writerow(["specimen", "elapsed_days", "iso", "ml", "ml_lower", "ml_upper"])
        for fitted, p in zip(curves, predictions, strict=True):
            code = escape_formula(fitted.curve.code)
            for row in zip(p.days, fitted.iso(p.days), p.ml, p.lower, p.upper, strict=True):
                writer.writerow([code, *("" if math.isnan(v) else f"{v:.8g}" for v in row)])

    def _caution(self, curves: Sequence["FittedCurve"], predictions: Sequence["Prediction"]) -> None:
        from predictions.science.creep.warnings import notices

        for fitted, prediction in zip(curves, predictions, strict=True):
            iso = fitted.iso(prediction.days)
            found = [fitted.fall, *notices(fitted.curve, prediction, iso, unit=fitted.unit)]
            for notice in filter(None, found):
                self._warn(f"{fitted.curve.code}: {notice.message}")
            if fitted.fit.m is None:
                self._warn(f"{fitted.curve.code}: No ISO figure. {' '.join(fitted.fit.flags)}")
                continue
            for reason in fitted.reasons(prediction.days.max() / DAYS_PER_YEAR):
                self._warn(f"{fitted.curve.code}: ISO figure not valid. {reason}")
        if not predictions[0].learned:
            self._warn("There are too few curves to learn from: ml continues each curve's own trend.")
        elif any(prediction.approximate for prediction in predictions):
            self._warn("Some bands are approximate: few products have been tested for longer.")
        if unchecked := [p.checked_until_days for p in predictions if p.days.max() > p.checked_until_days]:
            self._warn(f"Past day {min(unchecked):g}, ml has not been checked against readings.")

    def _warn(self, message: str) -> None:
        self.stderr.write(message, style_func=str)


def _days(text: str | None) -> list[float]:
    if text is None:
        return [DAYS_PER_YEAR * years for years in HORIZON_YEARS]
    days: list[float] = []
    for part in text.split(","):
        try:
            days.append(float(part))
        except ValueError:
            days.append(math.nan)
        if not 0 < days[-1] <= MAX_DAYS:
            raise CommandError(f"--days: {quoted(part)} is not a number above 0 and up to {MAX_DAYS}.")
    return days


def _codes(only: str | None, listed: list[str]) -> list[str]:
    if only is None:
        return listed
    known = set(listed)
    whole, *parts = as_listed([only, *map(str.strip, only.split(","))], listed)
    codes = [whole] if whole in known else parts
    if unknown := [code for code in codes if code not in known]:
        raise CommandError(f"--only: the specimens file has no {', '.join(map(quoted, unknown))}.")
    return list(dict.fromkeys(codes))

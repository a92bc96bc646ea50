"""The result's facts, tables, deviations and verdict."""

from django.db.models import Count, Max, Min

from specimens.breaking.set_verdicts import RULE_TEXTS
from specimens.formatting import NO_VALUE, day, elapsed, figure, millimetres, moment, readings_between, years
from specimens.models.creep import CreepTest
from specimens.models.readings import Amendment
from specimens.reporting.sections import PrintedVerdict, ReportTable
from specimens.services.creep_results import CreepResult
from specimens.services.curves import division_of
from specimens.standards import findley, plausibility
from specimens.standards.allowable_stress import meets

# By whether a figure is within the limit, and whether that is conditional.
LIMIT_WORDS = {
    (True, False): "Within",
    (None, True): "Conditional pass of",
    (False, True): "Conditional fail of",
    (False, False): "Exceeds",
}


def conditions(result: CreepResult) -> list[tuple[str, str]]:
    stated = result.method.uncertainty
    uncertainty = stated and f"± {stated.text(100, '%')} of each deformation (k = {stated.coverage_factor:g})"
    return [
        ("Method", result.method.name),
        *([("Expanded uncertainty", uncertainty)] if uncertainty else []),
        ("Mean stress (kPa)", figure(result.stress_kpa, 1)),
        ("Mean thickness (mm)", figure(result.thickness_mm, 1)),
        ("Days of readings", f"{result.fit.test_days:.0f}"),
    ]


def law(result: CreepResult) -> list[tuple[str, str]]:
    fit = result.fit
    return [
        ("Law", "Xt = X0 + m·t^b, t in hours"),
        (f"X0 ({result.unit})", figure(fit.x0_mm, 4)),
        ("m", NO_VALUE if fit.m is None else f"{fit.m:.6g}"),
        ("b", figure(fit.b, 6)),
        ("r²", figure(fit.r2, 4)),
    ]


def offer(result: CreepResult) -> str:
    """State the longest horizon that may be reported today."""
    horizon = result.on_offer
    if horizon is None:
        return "No figure may be reported yet."
    if result.unit == "%":
        return f"Up to {years(horizon.years)} may be reported: a strain of {horizon.total_pct:.2f} %."
    share = f" ({horizon.total_pct:.2f} % of the thickness)"
    return f"Up to {years(horizon.years)} may be reported: {figure(horizon.total_mm)} mm{share}."


def outlook(result: CreepResult) -> str:
    """State when a longer horizon may be reported."""
    if (ahead := result.next_horizon) is None:
        return ""
    if ahead.possible_at is None:
        return f"{years(ahead.years)} would need {ahead.test_days} days, but the constant load has ended."
    when = f"{day(ahead.possible_at)} (day {ahead.test_days})"
    return f"{years(ahead.years)} becomes possible with a reading of each specimen on or after {when}."


def verdicts(result: CreepResult) -> list[PrintedVerdict]:
    found = []
    if declared := result.declared:
        rule = (
            f"Total deformation ({declared.total_pct:.2f} %) and creep ({declared.creep_pct:.2f} %) at "
            f"{years(declared.years)}, each rounded up to 0.5 %, with the stress in kPa."
        )
        found.append(PrintedVerdict(declared.code, rule))
    if result.limit_pct:
        found.append(against_limit(result))
    return found


def against_limit(result: CreepResult) -> PrintedVerdict:
    life, judgement = result.design_life_years, result.judgement
    within, horizon = judgement.within, judgement.horizon
    when = f"the design life of {years(life)}" if life else "the longest valid horizon"
    rule = f"The ISO figure at {when} must be at most {result.limit_pct:g} % of the thickness"
    if horizon is None:
        why = f"that figure is not valid. {' '.join(result.horizon(life).reasons)}" if life else ""
        return PrintedVerdict("Deformation limit not judged", f"{rule}; {why or 'there is no valid figure.'}")
    if within is None and not judgement.is_conditional:
        lacking = f"the mean lacks {', '.join(result.lacking)}, which may have deformed the most"
        return PrintedVerdict("Deformation limit not judged", f"{rule}; {lacking}.")
    earlier = f" at {years(horizon.years)} already" if life and horizon.years < life else ""
    later = _later_excess(result) if within is not False and not life else ""
    found, decided = f"{horizon.total_pct:.2f} %", ""
    if (stated := result.method.uncertainty) and horizon.total_pct:
        found += f" ± {stated.text(horizon.total_pct, '%')}"
        decided = f" {RULE_TEXTS[result.method.decision_rule]}"
    return PrintedVerdict(
        f"{LIMIT_WORDS[within, judgement.is_conditional]} the deformation limit at {years(horizon.years)}",
        f"{rule}; it is {found}{earlier}.{later}{decided}",
    )


def _later_excess(result: CreepResult) -> str:
    """Without a design life, a pass must not be read as one for good."""
    for one in result.horizons:
        if one.total_pct and result.limit_pct and not meets(one.total_pct, result.limit_pct):
            return f" No design life is stated, and the fitted law passes the limit by {years(one.years)}."
    return ""


def horizons(result: CreepResult) -> ReportTable:
    return ReportTable(
        "Extrapolation of the mean curve",
        ["After", "Total (mm)", "Creep (mm)", "Total (%)", "Creep (%)", "Validity"],
        [
            [
                years(one.years),
                *map(figure, (one.total_mm, one.creep_mm, one.total_pct, one.creep_pct)),
                f"Not valid. {' '.join(one.reasons)}" if one.reasons else "Valid",
            ]
            for one in result.horizons
        ],
    )


def specimens(result: CreepResult) -> ReportTable:
    rows = []
    for test, curve in zip(result.tests, result.curves, strict=True):
        own = result.own_fits[test]
        x0 = millimetres(curve.x0_mm) + " %" * (curve.in_other_unit and curve.x0_mm is not None)
        sizes = [figure(test.stress_kpa, 1), millimetres(test.specimen.thickness_mm), x0]
        fitted = [f"{own.test_days:.0f}", figure(own.m, 5), figure(own.b, 5), figure(own.r2, 4)]
        rows.append([curve.name, moment(test.loaded_at) if test.loaded_at else "Not known", *sizes, *fitted])
    header = [
        "Specimen",
        "Loaded",
        "Stress (kPa)",
        "Thickness (mm)",
        f"X0 ({result.unit})",
        "Days",
        "m",
        "b",
        "r²",
    ]
    return ReportTable("Each specimen's own fit", header, rows)


def working(result: CreepResult) -> list[ReportTable]:
    """Return the tables that an auditor needs to repeat the fit by hand."""
    fit, unit = result.fit, result.unit
    readings = ReportTable(
        "The mean curve and its fit",
        [
            "t (h)",
            f"Xt ({unit})",
            f"Xt − X0 ({unit})",
            "x = log t",
            "y = log (Xt − X0)",
            f"Fitted ({unit})",
            "In the fit",
        ],
        [
            [
                figure(row.hours, 3 if row.hours < 1 else 2),
                *(figure(mm, 4) for mm in (row.deformation_mm, row.creep_mm)),
                *(figure(log, 5) for log in (row.log_hours, row.log_creep)),
                figure(row.fitted_mm, 4),
                "yes" if row.used else f"no: {row.note}",
            ]
            for row in result.rows
        ],
    )
    sums = ReportTable(
        "Sums: b = Qxy / Qx, log m = mean y − b · mean x, r² = Qxy² / (Qx · Qy)",
        ["Points", "Mean x", "Mean y", "Qx", "Qy", "Qxy"],
        [[str(fit.points), *(figure(one, 5) for one in (fit.mean_x, fit.mean_y, fit.qx, fit.qy, fit.qxy))]],
    )
    return [table for table, wanted in ((readings, readings.rows), (sums, fit.m)) if wanted]


def validity_rule(result: CreepResult) -> str:
    rules = result.method.rules
    return (
        f"Valid with r² of at least {rules.min_r2:g} over at least {rules.min_points} points from day "
        f"{rules.fit_from_hours / 24:g} on, after {rules.min_test_days:g} days, and up to "
        f"{rules.max_extrapolation:g} times the test's length."
    )


def deviations(result: CreepResult) -> list[str]:
    found = list(result.mean.notes)
    for test, curve in zip(result.tests, result.curves, strict=True):
        if test.is_past:
            dates = ", and its dates are not known" * test.is_undated
            found.append(f"{curve.name} is a past test, entered after its end{dates}.")
        if test.x0_derived:
            found.append(f"The X0 of {curve.name} is derived, not measured.")
        hours, deformation_mm = findley.readings(curve.hours, curve.deformation_mm)
        if (fell := plausibility.falls(deformation_mm, division_of(test, result.method))).any():
            since = elapsed(hours[fell][0] / 24)
            found.append(f"The deformation of {curve.name} fell after {since}; its readings are kept.")
    return found


def voids(test: CreepTest) -> list[str]:
    """List the voided readings.

    Only reports show these, since clients may not see staff's reasons before approval.
    """
    made = Amendment.objects.filter(reading__test=test, replacement=None).values_list("reason")
    spans = made.annotate(Count("pk"), first=Min("reading__observed_at"), last=Max("reading__observed_at"))
    return [
        f"{test.specimen}: {readings_between(count, first, last, test.time_text)} voided. "
        f"Reason: {reason.rstrip('.')}."
        for reason, count, first, last in spans.order_by("first", "reason")
    ]

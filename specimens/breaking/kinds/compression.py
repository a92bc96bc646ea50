"""Compressive strength, from a typed peak force or a testing machine's load curve."""

from typing import TYPE_CHECKING

import numpy as np

from specimens import charts
from specimens.breaking.fields import PairsField, choice, set_limits, size
from specimens.breaking.kind import BreakingKind, Calculation, Observed, Values, Yield
from specimens.models.instruments import Instrument
from specimens.standards import compression
from specimens.standards.loading_rates import rate_flag

if TYPE_CHECKING:
    from specimens.tables.column import Column
    from specimens.tables.table import Table

FAILURES = {
    "satisfactory": "Satisfactory",
    "unsatisfactory": "Unsatisfactory",
    "cones": "Type 1: cones at both ends",
    "cone_and_split": "Type 2: cone and split",
    "columnar": "Type 3: columnar",
    "shear": "Type 4: diagonal shear",
    "side": "Type 5: at the edge of an end",
    "pointed": "Type 6: pointed end",
}
FORCE_NAMES = ("load", "compressive force", "compressive load", "standard force", "kraft", "standardkraft")


def calculate(observed: Observed) -> Calculation:
    specimen, limits = observed.specimen, observed.limits
    if not specimen.area_mm2:
        raise ValueError(f"{specimen} has no size yet. Give its diameter, or its length and width.")
    slenderness = None
    if specimen.diameter_mm and limits["shape_factors"]:
        if not specimen.thickness_mm:
            raise ValueError(f"The shape correction needs the height of {specimen}.")
        slenderness = specimen.thickness_mm / specimen.diameter_mm
    force_kn = observed.digest["peak_kn"] if observed.digest else observed.inputs["peak_force_kn"]
    strength = compression.strength(1000 * force_kn, specimen.area_mm2, slenderness, limits["shape_factors"])

    facts = {"Peak force (kN)": f"{force_kn:.5g}"} if observed.digest else {}
    facts["Area (mm²)"] = f"{specimen.area_mm2:.1f}"
    if slenderness:
        facts["Shape factor"] = f"{strength.shape_factor:.3f}"
    return Calculation({"compressive_strength": strength.mpa}, [*strength.flags, *_flags(observed)], facts)


def age_flag(observed: Observed) -> str | None:
    if not observed.planned_days or observed.nearest_age_days is None:
        return None
    windows, is_exact = observed.limits["age_windows"], observed.nearest_age_days == observed.age_days
    age_hours = 24 * observed.nearest_age_days
    return compression.age_flag(age_hours, observed.planned_days, windows, at_least=not is_exact)


def _flags(observed: Observed) -> list[str]:
    flags, limits = [age_flag(observed)], observed.limits
    # A result of the first release has neither the rate nor its limits.
    if "rate_mpa_s" in limits:
        rate_mpa_s = observed.inputs.get("rate_mpa_s")
        flags.append(rate_flag(rate_mpa_s, limits["rate_mpa_s"], limits["rate_tolerance_mpa_s"]))
    if observed.specimen.size_is_nominal:
        flags.append("The area is the mould's: the specimen was not measured.")
    if observed.inputs["failure"] == "unsatisfactory":
        flags.append("The type of failure is unsatisfactory.")
    if observed.digest and observed.digest["ends_at_peak"]:
        flags.append("The load curve ends at its highest force, so it may stop short of the failure.")
    return [flag for flag in flags if flag]


def read(table: "Table", observed: Observed) -> Values:
    force_kn = _force_column(table).numbers("kN")
    peak_kn = compression.peak_force(force_kn)
    axis = next(
        (
            one
            for quantity in ("length", "time")
            for one in table.number_columns()
            if one.quantity == quantity
        ),
        None,
    )
    along = axis.numbers() if axis else table.rows.astype(float)
    known = np.isfinite(force_kn) & np.isfinite(along)
    along, force_kn = along[known], np.abs(force_kn[known])
    drawn = charts.downsample(along, force_kn)
    return {
        "peak_kn": peak_kn,
        "ends_at_peak": bool(force_kn.size and force_kn[-1] == peak_kn),
        "axis": f"{axis.name} ({axis.unit})" if axis else "Row",
        "curve": {"along": along[drawn].tolist(), "force_kn": force_kn[drawn].tolist()},
    }


def _force_column(table: "Table") -> "Column":
    forces = [column.header for column in table.number_columns() if column.quantity == "force"]
    return table.require("force", *(forces if len(forces) == 1 else FORCE_NAMES))


def load_curve(observed: Observed) -> dict[str, charts.Spec]:
    if not observed.digest or "curve" not in observed.digest:
        return {}
    curve = observed.digest["curve"]
    columns = {**curve, "row": range(len(curve["along"]))}
    axes = charts.quantity("along", observed.digest["axis"]), charts.quantity("force_kn", "Force (kN)")
    return {"Load curve": charts.line_chart(f"The load curve of {observed.specimen}", columns, *axes, "row")}


KIND = BreakingKind(
    key="compression",
    label="Compression",
    needs_size=True,
    instrument=Instrument.Kind.PRESS,
    inputs={
        "peak_force_kn": size("Peak force (kN)", required=False),
        "failure": choice("Failure", FAILURES),
    },
    conditions={"rate_mpa_s": size("Loading rate (MPa/s)", required=False)},
    limits={
        **set_limits(step=0.1, min_results=1, max_range_pct=15),
        "shape_factors": PairsField(
            label="Shape factors",
            help_text="A cylinder's length over its diameter: the factor. Empty for no correction.",
            required=False,
        ),
        "age_windows": PairsField(
            label="Age windows",
            help_text="Planned age in days: ± hours. Any other age has ± 2 %.",
            initial=compression.AGE_WINDOWS,
            required=False,
        ),
        "rate_mpa_s": size("Prescribed loading rate (MPa/s)", required=False),
        "rate_tolerance_mpa_s": size("Its tolerance (± MPa/s)", 0.2),
    },
    methods={
        "EN 12390-3": {"rate_mpa_s": 0.6},
        "ASTM C39": {
            "shape_factors": compression.ASTM_C39_FACTORS,
            "rate_mpa_s": 0.25,
            "rate_tolerance_mpa_s": 0.05,
        },
    },
    yields=(Yield("compressive_strength", "Compressive strength", "MPa", 0.1, 0.05, 250),),
    calculate=calculate,
    file_label="Load curve",
    file_replaces=("peak_force_kn",),
    read=read,
    charts=load_curve,
)

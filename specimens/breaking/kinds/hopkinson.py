"""A shot on a split Hopkinson bar, from its trace or from typed energies."""

from dataclasses import asdict
from typing import TYPE_CHECKING

import numpy as np
from django.core.exceptions import ValidationError
from django.forms import fields_for_model
from numpy.typing import NDArray

from specimens import charts
from specimens.breaking.fields import number, size, uncertainty_limits
from specimens.breaking.kind import BreakingKind, Calculation, Observed, Values, Yield
from specimens.models.bars import BarSetup
from specimens.models.instruments import Instrument
from specimens.standards.hopkinson.bar import Bar, ShotError
from specimens.standards.hopkinson.energies import Energies, balance
from specimens.standards.hopkinson.pulses import Windows
from specimens.standards.hopkinson.shot import MAX_IMBALANCE_PCT, analyse
from specimens.standards.hopkinson.stress_strain import StressStrain, Waves, stress_strain
from specimens.standards.hopkinson.trace import trace_from

if TYPE_CHECKING:
    from specimens.tables.table import Table

PULSES = ("incident", "reflected", "transmitted")
EDGES = [f"{pulse}_{edge}_us" for pulse in PULSES for edge in ("from", "to")]
DRAWN_STRETCHES = 400
# Of a long record, this many round trips between gauge and specimen are drawn around the pulses.
DRAWN_TRIPS = 4


def setup(instrument: Instrument) -> Values:
    if not hasattr(instrument, "bar_setup"):
        raise ValidationError({"instrument": f"{instrument} has no bar set-up yet. Add it on its page."})
    return instrument.bar_setup.constants


def read(table: "Table", observed: Observed) -> Values:
    """Analyse a trace. It is kept for drawing even without a result, so that windows can be set by hand."""
    bar, (time_s, *gauges) = Bar(**observed.setup), trace_from(table)
    edges_us = [observed.inputs[name] for name in EDGES]
    digest: Values
    try:
        shot = analyse(
            time_s, gauges[0], gauges[1], bar, _windows(observed.inputs), observed.limits["max_imbalance_pct"]
        )
    except ShotError as error:
        digest = {"problem": str(error)}
    else:
        edges_us = [round(1e6 * edge, 3) for window in asdict(shot.windows).values() for edge in window]
        digest = {
            "energies": asdict(shot.energies),
            "imbalance_pct": shot.imbalance_pct,
            "flags": shot.flags,
            "waves": {name: wave.tolist() for name, wave in asdict(shot.waves).items()},
        }
    shown = np.isfinite(time_s)
    if "waves" in digest:
        shown &= np.abs(time_s - shot.windows.reflected[0]) < DRAWN_TRIPS * bar.reflected_delay_s
    trace = [_outline(1e6 * time_s[shown], 1e6 * bar.strain_per_unit * gauge[shown]) for gauge in gauges]
    return digest | {"adjustments": dict(zip(EDGES, edges_us, strict=True)), "trace": trace}


def _windows(inputs: Values) -> Windows | None:
    edges_us = [inputs[name] for name in EDGES]
    if all(edge is None for edge in edges_us):
        return None
    if None in edges_us:
        raise ShotError("Give the start and end of all three windows, or of none to have them found.")
    return Windows.from_us(edges_us)


def _outline(time_us: NDArray[np.float64], strain: NDArray[np.float64]) -> dict[str, list[float]]:
    """Downsample a trace to the minimum and maximum of each bin, so that clipping and spikes show."""
    known = np.flatnonzero(np.isfinite(strain))
    stretches = [part for part in np.array_split(known, DRAWN_STRETCHES) if part.size]
    drawn = sorted({part[pick(strain[part])] for part in stretches for pick in (np.argmin, np.argmax)})
    return {"time_us": time_us[drawn].round(3).tolist(), "strain": strain[drawn].round(2).tolist()}


def calculate(observed: Observed) -> Calculation:
    digest = observed.digest
    if digest is None:
        return Calculation(_values(balance(*(observed.inputs[f"{pulse}_j"] for pulse in PULSES))))
    outcome = Calculation(_values(Energies(**digest["energies"])), list(digest["flags"]))
    reached = "No" if digest["imbalance_pct"] > observed.limits["max_imbalance_pct"] else "Yes"
    outcome.facts["Equilibrium"] = f"{reached}: {digest['imbalance_pct']:.1f} % apart"
    if observed.inputs[EDGES[0]] is not None:
        outcome.facts["Pulse windows"] = "Set by hand"
    if curve := _stress_strain(observed):
        outcome.values |= {"peak_stress": curve.peak_stress_mpa, "strain_rate": curve.mean_strain_rate_per_s}
    else:
        outcome.flags.append("There is no stress-strain curve until the specimen has a size.")
    return outcome


def _values(energies: Energies) -> dict[str, float]:
    joules = {f"{part}_energy": getattr(energies, f"{part}_j") for part in (*PULSES, "absorbed")}
    return joules | {"transmission_rate": energies.transmission_pct}


def _waves(digest: Values) -> Waves:
    return Waves(**{name: np.array(wave) for name, wave in digest["waves"].items()})


def _stress_strain(observed: Observed) -> StressStrain | None:
    length_mm, area_mm2 = observed.specimen.thickness_mm, observed.specimen.area_mm2
    if not (observed.digest and length_mm and area_mm2):
        return None
    return stress_strain(_waves(observed.digest), Bar(**observed.setup), length_mm, area_mm2)


def plots(observed: Observed) -> dict[str, charts.Spec]:
    digest = observed.digest
    if not digest or "trace" not in digest:
        return {}
    bar = Bar(**observed.setup)
    found = {"Trace and pulse windows": _trace_chart(digest, bar)}
    if "waves" in digest:
        found["Forces at the specimen's ends"] = _forces_chart(_waves(digest), bar)
        if curve := _stress_strain(observed):
            found["Stress against strain"] = _stress_chart(curve, observed.specimen.code)
    return found


def _lines(curves: dict[str, Values], x: charts.Spec, y: charts.Spec) -> list[charts.Spec]:
    keys = dict(zip(curves, (charts.Key(charts.BLUE), charts.Key(charts.ORANGE, dash=(4, 2))), strict=True))
    lines = [keys[name].layer(charts.rows(curve), {"x": x, "y": y}) for name, curve in curves.items()]
    return [*lines, charts.legend(keys)]


def _trace_chart(digest: Values, bar: Bar) -> charts.Spec:
    edges = [digest["adjustments"][name] for name in EDGES]
    windows = [
        {"pulse": pulse, "from": start, "to": end, "row": row}
        for row, (pulse, start, end) in enumerate(zip(PULSES, edges[::2], edges[1::2], strict=True))
        if start is not None and end is not None
    ]
    time = charts.quantity("time_us", "Time (µs)", scale={"zero": False, "nice": False})
    gauges = dict(zip(("Incident gauge", "Transmitted gauge"), digest["trace"], strict=True))
    span = {"x": {**time, "field": "from"}, "x2": {"field": "to"}}
    bands = [
        {"mark": {"type": "rect", "color": charts.GREY, "opacity": 0.15}, "encoding": span},
        {
            "mark": {"type": "rule", "color": charts.GREY, "y": {"expr": "16 + 18 * datum.row"}},
            "encoding": span,
        },
        {
            "mark": {"type": "text", "align": "left", "dx": 3, "y": {"expr": "8 + 18 * datum.row"}},
            "encoding": {"x": span["x"], "text": {"field": "pulse"}},
        },
    ]
    return charts.chart(
        "Both gauges' strain against time, with the window of each pulse",
        datasets={"windows": windows},
        params=[
            {"name": "reflected_delay_us", "value": 1e6 * bar.reflected_delay_s},
            {"name": "transmitted_delay_us", "value": 1e6 * bar.transmitted_delay_s},
        ],
        layer=[
            {"data": {"name": "windows"}, "layer": bands},
            *_lines(gauges, time, charts.quantity("strain", "Strain as recorded (µm/m)")),
        ],
    )


def _forces_chart(waves: Waves, bar: Bar) -> charts.Spec:
    ends = {"Incident end": waves.incident + waves.reflected, "Transmitted end": waves.transmitted}
    curves = {
        name: {
            "time_us": (1e6 * waves.time_s).tolist(),
            "force_kn": (bar.stiffness_n / 1000 * strain).tolist(),
        }
        for name, strain in ends.items()
    }
    axes = charts.quantity("time_us", "Time (µs)"), charts.quantity("force_kn", "Force (kN)")
    return charts.chart(
        "The force at each end of the specimen against time", 240, layer=_lines(curves, *axes)
    )


def _stress_chart(curve: StressStrain, specimen: str) -> charts.Spec:
    columns = {"strain": 100 * curve.strain, "stress": curve.stress_mpa, "time": curve.time_s}
    return charts.line_chart(
        f"Engineering stress against strain of {specimen}",
        {name: column.tolist() for name, column in columns.items()},
        x=charts.quantity("strain", "Strain (%)", scale={"nice": False, "padding": 8}),
        y=charts.quantity("stress", "Stress (MPa)"),
        order="time",
    )


KIND = BreakingKind(
    key="hopkinson",
    label="Hopkinson bar",
    needs_size=True,
    instrument=Instrument.Kind.HOPKINSON_BAR,
    setup=setup,
    setup_fields=fields_for_model(BarSetup, exclude=["instrument"]),
    inputs={
        f"{pulse}_j": number(f"{pulse.capitalize()} energy (J)", min_value=0, required=False)
        for pulse in PULSES
    },
    limits={
        "max_imbalance_pct": size("Flag end forces that differ by over (%)", MAX_IMBALANCE_PCT),
        **uncertainty_limits(absolute=False),  # Its properties have different units.
    },
    methods={"Split Hopkinson pressure bar": {}},
    yields=(
        Yield("transmission_rate", "Energy transmission rate", "%", 0.001, 0, 100),
        Yield("incident_energy", "Incident energy", "J", 0.01, 0.01, 20_000),
        Yield("reflected_energy", "Reflected energy", "J", 0.01),
        Yield("transmitted_energy", "Transmitted energy", "J", 0.001),
        Yield("absorbed_energy", "Absorbed energy", "J", 0.01),
        Yield("peak_stress", "Dynamic peak stress", "MPa", 0.1),
        Yield("strain_rate", "Strain rate", "1/s", 1),
    ),
    calculate=calculate,
    file_label="Trace",
    file_replaces=tuple(f"{pulse}_j" for pulse in PULSES),
    read=read,
    adjustments={
        name: number(f"{name.removesuffix('_us').replace('_', ' ').capitalize()} (µs)", required=False)
        for name in EDGES
    },
    check_adjustments=_windows,
    adjusting_label="Set the pulse windows",
    adjusting_template="specimens/results/pulse_windows.html",
    charts=plots,
)

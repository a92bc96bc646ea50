"""Pull-off strength of a coating. The specimen is a test field, and each pull on it is a result."""

from specimens.breaking.fields import count, number, set_limits, size, text
from specimens.breaking.kind import BreakingKind, Calculation, Observed, Yield
from specimens.models.instruments import Instrument
from specimens.standards.pulloff import Pull, Rules

MODES = ("substrate", "interface", "coating", "glue")


def calculate(observed: Observed) -> Calculation:
    inputs = observed.inputs
    rules = Rules(**{name: observed.limits[name] for name in Rules.__dataclass_fields__})
    areas = {f"{mode}_pct": inputs[f"{mode}_pct"] or 0 for mode in MODES}
    pull = Pull(1000 * inputs["force_kn"], inputs["disc_mm"], rate_mpa_s=inputs["rate_mpa_s"], **areas)
    return Calculation(
        {"pull_off_strength": pull.mpa},
        flags=pull.flags(rules),
        lower_bound=pull.is_lower_bound,
        excluded="The glue failed." if pull.glue_failed(rules) else "",
    )


KIND = BreakingKind(
    key="pull_off",
    label="Pull-off",
    instrument=Instrument.Kind.PULL_OFF_TESTER,
    repeat="pull",
    pooled=True,
    inputs={
        "force_kn": number("Force (kN)", min_value=0),
        **{
            f"{mode}_pct": number(
                f"{mode.capitalize()} failure (%)", min_value=0, max_value=100, required=False
            )
            for mode in MODES
        },
    },
    conditions={
        "disc_mm": size("Disc diameter (mm)", 50),
        "rate_mpa_s": size("Load rate (MPa/s)", required=False),
        "substrate": text("Substrate", "Its class, such as concrete C30/37."),
        "preparation": text("Preparation", "Such as ground, or shot-blasted."),
    },
    limits={
        **set_limits(step=0.1, min_results=3, max_range_pct=None),
        "planned_results": count("Pulls on a test field", 5),
        "rate_mpa_s": size("Prescribed load rate (MPa/s)", Rules.rate_mpa_s, required=False),
        "rate_tolerance_mpa_s": size("Its tolerance (± MPa/s)", Rules.rate_tolerance_mpa_s),
        "max_seconds": size("Longest pull (s)", Rules.max_seconds, required=False),
        "max_glue_pct": number(
            "Void above this glue failure (%)", Rules.max_glue_pct, min_value=0, max_value=99
        ),
    },
    methods={
        "EN 1542": {},
        "ASTM D4541": {"planned_results": 3, "rate_mpa_s": None},
        "ASTM D7234": {"planned_results": 3, "rate_mpa_s": None},
    },
    yields=(Yield("pull_off_strength", "Pull-off strength", "MPa", 0.1, 0.05, 40),),
    calculate=calculate,
)

"""The units of measurement that labs write, and the conversions between them."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from specimens.tables.errors import TableError, quoted


@dataclass(frozen=True)
class Unit:
    symbol: str
    quantity: str
    size: float  # Relative to the other units of its quantity.
    zero: float = 0.0  # For a temperature, its value at 0 °C.

    def convert(self, values: Any, to: "Unit") -> Any:
        if self == to:
            return values
        if self.size >= to.size:  # A whole-number factor keeps 5110 µm at exactly 5.11 mm.
            return (values - self.zero) * (self.size / to.size) + to.zero
        return (values - self.zero) / (to.size / self.size) + to.zero


# For each quantity, the sizes of its units. A key is the unit's symbol, followed by its other spellings.
_SIZES: dict[str, dict[str, float]] = {
    "length": {
        "mm millimetre millimetres millimeter millimeters": 1e6,
        "µm um micron microns micrometre micrometres micrometer micrometers": 1e3,
        "nm": 1,
        "cm": 1e7,
        "m metre metres meter meters": 1e9,
        'in inch inches "': 25.4e6,
        "mil mils thou": 25.4e3,
        "ft": 304.8e6,
    },
    "time": {
        "d day days tag tage jour jours": 86400e9,
        "h hr hrs hour hours std stunden heures": 3600e9,
        "min mins minute minutes minuten": 60e9,
        "s sec secs second seconds sek sekunden": 1e9,
        "ms msec millisecond milliseconds": 1e6,
        "µs us usec microsecond microseconds": 1e3,
        "ns": 1,
        "wk wks week weeks woche wochen semaines": 7 * 86400e9,
        "month months monat monate mois meses": 365 / 12 * 86400e9,
        "yr yrs year years jahr jahre": 365 * 86400e9,
    },
    "force": {
        "N newton newtons": 1e3,
        "kN": 1e6,
        "MN": 1e9,
        "mN": 1,
        "daN": 1e4,
        "kgf kp": 9806.65,
        "lbf": 4448.2216152605,
        "kip kips": 4448221.6152605,
    },
    "stress": {
        "kPa kN/m2": 1e3,
        "MPa N/mm2 MN/m2": 1e6,
        "GPa kN/mm2": 1e9,
        "Pa N/m2": 1,
        "hPa mbar": 100,
        "bar": 1e5,
        "psi": 6894.757293168,
        "ksi": 6894757.293168,
        "kgf/cm² kg/cm2 kp/cm2": 98066.5,
    },
    "mass": {"g gram grams": 1e3, "kg": 1e6, "mg": 1, "lb lbs": 453592.37, "oz": 28349.523125},
    "density": {
        "kg/m³ kgm-3 g/l": 1,
        "g/cm³ g/cc g/ml kg/dm3 kg/l t/m3": 1e3,
        "lb/ft³ pcf": 16.01846337,
        "lb/yd³ lbs/yd3 pcy": 0.5932764213,
    },
    "area": {"mm²": 1, "cm²": 100, "m²": 1e6, "in²": 645.16},
    "ratio": {
        "% pct percent %rh %rf": 1e4,
        "mm/mm m/m in/in": 1e6,
        "mm/m ‰": 1e3,
        "µm/m um/m µε ue microstrain": 1,
    },
    "energy": {"J": 1e3, "kJ": 1e6, "mJ": 1},
    "voltage": {"V volt volts": 1e6, "mV millivolts": 1e3, "µV uv": 1},
    "temperature": {"°C c degc celsius": 9, "°F f degf fahrenheit": 5, "K kelvin": 9},
}
QUANTITIES = tuple(_SIZES)
_ZEROS = {"°F": 32.0, "K": 273.15}


def _normalize(text: str) -> str:
    return re.sub(r"[\s^·*]", "", unicodedata.normalize("NFKC", text.replace("º", "°"))).replace("_", "/")


_UNITS = {
    _normalize(spelling): Unit(names.split()[0], quantity, size, _ZEROS.get(names.split()[0], 0.0))
    for quantity, sizes in _SIZES.items()
    for names, size in sizes.items()
    for spelling in names.split()
}
_ANY_CASE = {
    spelling.casefold(): unit for spelling, unit in _UNITS.items() if unit.symbol not in ("MN", "mN")
}
_OTHER_UNIT = re.compile(r"\[.*\]|\(.*\)|\w{1,4}[/·][^\W\d]{1,4}\d?|k?(Hz|W|Ohm|Ω)|mA|rpm|dB|rad|deg|°|#")


# A bare `0.1 mm` is more often a size than a scale, and `mm x 100` may mean either way round.
_FACTOR = r"(?:(?P<decimal>0[.,]\d{0,5}[1-9])|10(?:\^?[-−]|⁻)(?P<power>[1-6¹²³⁶])|1/(?P<divisor>10{1,6}))"
_SCALED = (
    re.compile(rf"(?P<unit>.+?) ?[x×*·] ?{_FACTOR}"),
    re.compile(rf"(?:[x×*] ?|(?=0[.,]00?1 ?[^\d]|1)){_FACTOR} ?(?P<unit>\D.*)"),
)


@lru_cache(maxsize=4096)
def find_unit(text: str) -> Unit | None:
    """A scaled unit, such as `mm x 0.01` or `1/100 mm`, gets a symbol such as `0.01 mm`."""
    for scaled in filter(None, (pattern.fullmatch(text.strip("()[] ")[:40]) for pattern in _SCALED)):
        if (unit := _find_plain_unit(scaled["unit"])) and not unit.zero:
            power = int(unicodedata.normalize("NFKC", scaled["power"] or "0"))
            factor = float((scaled["decimal"] or "1").replace(",", ".")) / int(scaled["divisor"] or 10**power)
            times = "" if factor in (0.01, 0.001) else "x "
            return Unit(
                f"{times}{factor:f}".rstrip("0") + f" {unit.symbol}", unit.quantity, unit.size * factor
            )
    return _find_plain_unit(text)


def _find_plain_unit(text: str) -> Unit | None:
    plain = _normalize(text.strip("()[] ."))
    spellings = (plain, plain.replace("/", "", 1) if plain.lower().startswith("deg") else plain)
    for spelling in (*spellings, re.sub(r"(?i)^(k?g)-?(c?m3)$", r"\1/\2", plain)):
        if unit := _UNITS.get(spelling) or _ANY_CASE.get(spelling.casefold()):
            return unit
    return None


def parse_unit(text: str) -> Unit:
    """Raises TableError where `find_unit` returns None."""
    if unit := find_unit(text):
        return unit
    raise TableError(f"{quoted(text)} is not a known unit.")


def unit_symbols(quantity: str) -> list[str]:
    return [names.split()[0] for names in _SIZES[quantity]]


def looks_like_unit(text: str) -> bool:
    """This is also true of units that cannot be converted, such as `[mN·m]` or `m/s`."""
    return bool(find_unit(text) or _OTHER_UNIT.fullmatch(text))


def find_time_unit(text: str) -> Unit | None:
    """Where only a time can be meant, `w` and `y` are units too. In a header they are watts or an axis."""
    unit = find_unit({"w": "week", "y": "year"}.get(text, text))
    return unit if unit and unit.quantity == "time" else None

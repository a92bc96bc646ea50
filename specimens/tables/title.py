"""Reads what the lines above a table say of its values: their time zone, their unit and their scale."""

import re
from dataclasses import dataclass
from datetime import tzinfo
from functools import cached_property

from specimens.tables.errors import Ambiguous, TableError, quoted
from specimens.tables.options import Options
from specimens.tables.timezones import parse_time_zone
from specimens.tables.units import Unit, find_unit

_ZONE = re.compile(
    r"\b(?:(?i:utc|gmt)(?: ?[+-]\d\d?(?::?\d\d)?)?"
    r"|(?:Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific)(?:/[A-Z][\w-]+)+"
    r"|(?P<abbreviation>[CEW]ES?T|MES?Z|BST|[ECMP][SD]T|[JK]ST|AE[SD]T))(?!\w)"
)
_ZONE_LABEL = re.compile(r"time ?zone|zeitzone|fuseau", re.IGNORECASE)
_TIME_OF_DAY = re.compile(r"\d:\d\d\S*( [AP]M)? *\(?$")
_OFFSETS = {"CET": "+01", "MEZ": "+01", "CEST": "+02", "MESZ": "+02", "JST": "+09", "KST": "+09"}
_ANY_SUBJECT = ("value", "unit", "dimension", "size", "amount", "quantitie", "reading", "einheit", "werte")
# What follows a subject: `in mm`, `: mm x 0.01` or `(kN)`. With a number after it, it is a setting.
_UNIT_PHRASE = r"s?(?: are)?(?: in\b)?[ :=(\[]+((?:[^\s)\],;]|,(?=\d)| (?! )){1,30})(?![^,;]*: *[\d.,]+$)"
_SCALE = re.compile(
    r"(?<!\d )(?<![\w.,])[x×*] ?(?:0[.,]0\d*|10+\b|10\^?[-⁻]\d)|\b1/10+ ?[a-zµ]|per div|\bdiv\w* ?=", re.I
)
_GAUGE_VALUES = re.compile(r"(gau?ge|dial|indicator|raw)s? (readings?|values?|in )|messuhr", re.IGNORECASE)
_DEFORMATION = re.compile(r"deformation|displacement|deflection|verformung|stauchung", re.IGNORECASE)


@dataclass(frozen=True)
class Title:
    lines: tuple[str, ...] = ()

    @cached_property
    def zones(self) -> list[re.Match[str]]:
        return [found for line in self.lines for found in _ZONE.finditer(line)]

    def time_zone(self, options: Options) -> tzinfo:
        """The user's zone overrides the title's, and that overrides the lab's. A doubtful one is asked for.

        `CET` may or may not include summer time, and `Printed 10:00 UTC` may not speak of the rows.
        """
        labelled = [line for line in self.lines if _ZONE_LABEL.search(line)]
        if options.time_zone or not (self.zones or labelled):
            return parse_time_zone(options.time_zone or options.default_time_zone)
        stated = [zone for zone in self.zones if zone.string in labelled] or self.zones
        names = [f"UTC{_OFFSETS[zone[0]]}:00" if zone[0] in _OFFSETS else zone[0] for zone in stated]
        names = [name for name in dict.fromkeys(names) if _is_zone(name)]
        is_plain = not any(z["abbreviation"] or _TIME_OF_DAY.search(z.string[: z.start()]) for z in stated)
        choices = list(dict.fromkeys([*names, options.default_time_zone]))
        if len(names) == 1 and (is_plain or len(choices) == 1):
            return parse_time_zone(names[0])
        line = (labelled or [stated[0].string])[0]
        question = f"The title says {quoted(line)}. In which zone are the times?"
        raise Ambiguous(question, option="time_zone", choices=list(dict.fromkeys([*choices, "UTC"])))

    def unit(self, quantities: tuple[str, ...], *subjects: str) -> str | None:
        """Returns the unit that the title gives for the subjects, or for all values.

        If it gives several, or a scale that is not understood, the text that is returned is no known unit.
        """
        names = "|".join(re.escape(subject[:50]) for subject in (*subjects, *_ANY_SUBJECT))
        symbols = set()
        for line in self.lines:
            phrases = re.findall(rf"\b(?=(?:{names}){_UNIT_PHRASE})", line, re.IGNORECASE)
            units = list(filter(None, map(_leading_unit, phrases)))
            for unit in (unit for unit in units if unit.quantity in quantities):
                symbols.add(line if _SCALE.search(line) and " " not in unit.symbol else unit.symbol)
            if not units and any(map(_SCALE.search, phrases)):
                symbols.add(line)
        return " or ".join(sorted(symbols)) or None

    @cached_property
    def has_scale(self) -> bool:
        return any(_SCALE.search(line) or re.search(r"\bin 0[.,]0", line) for line in self.lines)

    @property
    def says_gauge_values(self) -> bool:
        """`Dial gauge readings in mm` does, and `Deformation from dial gauge readings` does not."""
        return any(_GAUGE_VALUES.search(line) and not _DEFORMATION.search(line) for line in self.lines)


def _leading_unit(phrase: str) -> Unit | None:
    """Returns the longest unit that the phrase starts with. `in` is a unit only if nothing follows it."""
    words = phrase.split()
    starts = [" ".join(words[:count]).rstrip(".") for count in range(len(words), words[:1] == ["in"], -1)]
    return next(filter(None, map(find_unit, starts or words)), None)


def _is_zone(name: str) -> bool:
    try:
        parse_time_zone(name)
    except TableError:
        return False
    return name not in ("EST", "MST", "CET", "EET", "WET")  # These names ignore, or assume, summer time.

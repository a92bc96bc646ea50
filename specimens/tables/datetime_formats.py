"""Recognises the ways in which a date and time are written, and gives the strptime format of each.

The patterns match a cell's mask, in which every digit is a 9: `21.06.2016` has the mask `99.99.9999`. A
million cells have only a few masks, so each is matched once. A group whose name ends in `_` and a letter
stands for that strptime directive: `day_d` is `%d`.
"""

import re
from functools import lru_cache

_MONTH_NAMES = """\
jan january januar janv janvier
feb february februar févr février
mar march mär märz mrz mars
apr april avr avril
may mai
jun june juni juin
jul july juli juil juillet
aug august août
sep sept september septembre
oct october okt oktober octobre
nov november novembre
dec december dez dezember déc décembre"""
MONTHS = {name: n for n, names in enumerate(_MONTH_NAMES.splitlines(), start=1) for name in names.split()}
ZONE_HOURS = {"z": 0, "utc": 0, "gmt": 0, "cet": 1, "mez": 1, "cest": 2, "mesz": 2, "kst": 9, "jst": 9}

_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY = r"(?P<day_d>99?)(?:st|nd|rd|th)?"
_MONTH = f"(?P<month>{'|'.join(MONTHS)})"
_YEAR = r"(?:(?P<year_Y>9999)|(?P<year_y>99))"
_TIME = (
    r"(?P<after_date>(?:t|,? +| at |[-_])"
    r"(?P<time>(?P<time_H>99?)[:.h]?(?P<time_M>99)"
    r"(?:[:.]?(?P<time_S>99)(?:[.,:](?P<time_f>9{1,6}))?)?)(?(time_f)9*)"
    rf" ?(?:(?P<am_pm>[ap])\.?m\.?)? ?(?P<zone>{'|'.join(ZONE_HOURS)})?"
    r" ?(?:(?P<sign>[+-])(?P<offset>(?P<offset_H>99?)(?::?(?P<offset_M>99))?))?|)"
)
_DATES = (
    r"(?P<year_Y>9999)[-/.] ?(?P<month_m>99?)[-/.] ?(?P<day_d>99?)\.?",
    r"(?P<year_Y>9999)(?P<month_m>99)(?P<day_d>99)",
    # Only this one has a `separator`, and only its order is ambiguous.
    rf"(?P<day_d>99?)(?P<separator>[-/.]) ?(?P<month_m>99?)(?P=separator) ?{_YEAR}",
    rf"{_DAY}[-/. ]*{_MONTH}[-/., ]*{_YEAR}",
    rf"{_MONTH}[-/. ]+{_DAY}[-/, ]+{_YEAR}",
    rf"(?P<year_Y>9999)[-/ ]{_MONTH}[-/ ]{_DAY}",
)
_CTIME = rf"[a-z]{{3}} (?P<date>{_MONTH} +{_DAY}){_TIME} (?P<year_Y>9999)"
_PATTERNS = [*(re.compile(f"{_WEEKDAY}(?P<date>{date}){_TIME}") for date in _DATES), re.compile(_CTIME)]
_MAX_LENGTH = 60


@lru_cache(maxsize=4096)
def match_datetime(mask: str) -> re.Match[str] | None:
    if len(mask) > _MAX_LENGTH:
        return None
    return next(filter(None, (pattern.fullmatch(mask.lower()) for pattern in _PATTERNS)), None)


def strptime_format(match: re.Match[str], start: int, end: int | None = None) -> str:
    """Returns the format of a stretch of the mask, such as `%d.%m.%Y`. Whatever is no digit stays literal."""
    pieces = list(match.string)
    for name, digits in match.groupdict().items():
        if digits and name[-2] == "_":
            pieces[slice(*match.span(name))] = [f"%{name[-1]}"] + [""] * (len(digits) - 1)
    return "".join(pieces[start:end])

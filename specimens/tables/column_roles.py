"""Proposes what each column of a table of mixes is, from its header, its unit and its values.

The words are the common ones in English, German, French, Spanish, Italian, Portuguese and Dutch, without
accents. A proposal is only that: the preview shows it, and the user can change it.
"""

import re
import unicodedata
from collections.abc import Sequence
from enum import StrEnum
from itertools import combinations
from typing import NamedTuple

import numpy as np

from specimens.tables.cell_types import CellType
from specimens.tables.column import Column
from specimens.tables.errors import TableError
from specimens.tables.units import find_time_unit, parse_unit


class ColumnRole(StrEnum):
    INGREDIENT = "ingredient"
    CONDITION = "condition"
    AGE = "age"
    RESULT = "result"
    NOTHING = "nothing"


class Proposal(NamedTuple):
    role: ColumnRole
    why: str = ""
    """Why the column is nothing."""


class KnownProperty(NamedTuple):
    name: str
    pattern: str
    is_fresh: bool = False
    """It is measured once, before the mix hardens, and so has no age."""


KNOWN_PROPERTIES = (
    KnownProperty("Flexural strength", r"flex|bending|biege|buig|modulus of rupture|\bmor\b"),
    KnownProperty("Splitting strength", r"split|spalt|splijt|fendage|brazilian"),
    KnownProperty(
        "Tensile strength", r"tensile|zugfest|\btra(ct|cc|z)ion|tracao|treksterkte|\b(r ?t|f ?c?tm?)\b"
    ),
    KnownProperty("Elastic modulus", r"elastic|young|\be modul|\bmoe\b"),
    KnownProperty("Compressive strength", r"compres|druck|druksterkte|\b(f ?c[mu]?|u?cs|r ?c)\b"),
    KnownProperty("Slump flow", r"\bflow\b|\bspread\b|ausbreit|setzfliess|etalement", is_fresh=True),
    KnownProperty("Slump", r"slump|setzmass|affaissement|asentamiento|abatimento|zetmaat", is_fresh=True),
    KnownProperty("Air content", r"^(fresh )?air( content)?$|luft(poren)?gehalt|teneur en air", True),
    KnownProperty("Fresh density", r"(fresh|wet) (density|unit w\w*t)|frisch\w*dichte", is_fresh=True),
    KnownProperty("Density", r"(?<!high )(?<!low )densi[td]|dichte|dichtheid|volumi[qc]|unit w\w*t"),
    KnownProperty("Water absorption", r"^water absorption$|wasseraufnahme"),
    KnownProperty("Pulse velocity", r"\bupv\b|pulse velocity|ultraso"),
    KnownProperty("Rebound number", r"rebound|ruckprall"),
    KnownProperty("Thermal conductivity", r"thermal conductiv|warmeleit"),
    KnownProperty("Resistivity", r"resistivit"),
    KnownProperty("Chloride permeability", r"chloride (perm|penet)|\brcpt\b"),
    KnownProperty("Porosity", r"porosi"),
    KnownProperty("Shrinkage", r"shrinkage(?! reduc)|schwind(?!red)|\bretrait"),
)
_STRENGTH = re.compile(r"strength|festigkeit|resist[ae]n[cz]|sterkte|\bresults?\b|ergebnis")
_STRENGTH_CLASS = re.compile(r"strength (class|grade)|festigkeitsklasse|^(grade|class)$")
_INGREDIENT = re.compile(
    r"[cz]ement|ciment|\b(opc|cem|ggbf?s|pfa|hrwra?|sp|eau|agua|acqua|ash|lime|kies|zand|grind)\b|water|"
    r"wasser|sand|sable|arena|sabbia|areia|grav[eia]|ghiaia|brita|aggregat|granul|arido|splitt\b|kornung|"
    r"slag|laitier|escoria|asche|cendre|ceniza|silica|fume|kaolin|limestone|filler|plasti[cf]|admixture|"
    r"fliessmittel|zusatz|adjuvant|aditivo|additiv|fib(er|re|ra)|faser|rubber|resin|harz|hardener|binder|"
    r"bindemittel|liant|stone|powder|agent|reducer|retarder|accelerator"
)
_TOTAL = re.compile(r"\b(total[e]?|totaal|sum|summe|somme|suma|soma|gesamt\w*|yield)\b")
_SUBTOTAL = re.compile(r"binder|bindemittel|liant|cementitious|powder|paste|^aggregates?$")
_MEAN = re.compile(r"\b(mean|average|avg|mittel(wert)?|moyenne|media|gemiddeld)\b")
_NOTHING = {
    "it is a cost or a footprint": r"cost|price|kosten|preis|\bcout|prix|precio|prezzo|custo|prijs|[€$£]|"
    r"\b(eur|usd|gbp|chf|gwp|co ?2 ?e?q?|embodied|footprint)\b",
    "it only numbers the rows": r"^((row|serial|sr|s|sl|lfd|test|sample|specimen|cube|batch) )?"
    r"(no|nr|n|id|number|index)$|^(row|sample|specimen|batch|replicate|revision|(simulated )?sets|"
    r"year|unnamed.*|column.*|)$",
    "it is a statistic of other values": r"\b(sd|std|stdev|deviation|cov|cv|variance|count)\b|^range|abweich|"
    r"^(min|max)(imum)?( strength)?$|\bgain\b|strength ratio",
    "it is a target, not a measurement": r"\b(target|specified|required|predicted|design|soll\w*|[fr] ?ck)\b|"
    r"characteristic",
    "it describes a specimen or a batch, not the mix": r"^((specimen|sample|cube|batch) )?"
    r"(mass|masse|weight|gewicht|volume|volumen|size)$|^batch of|\b(load|force|kraft)\b",
    "it holds remarks": r"^(notes?|remarks?|comments?|bemerkung(en)?|remarques?|observaci\w+|description)$",
    "it is about people or paperwork": r"operator|technician|tested by|client|customer|prufer|author|\bdoi\b",
}
_AGE = re.compile(
    r"\b(age|\w*alter|edad|eta|idade|ouderdom|leeftijd|wiek)\b|^(days?|tage|jours|dias|curing (time|period))$"
)
_CURING_TIME = re.compile(r"^(t|time|curing|cure|test|testing)( time| period| duration)?$")
_CONDITION = re.compile(
    r"\bratio|verhaltnis|rapport|relacion|\bwert\b|factor|^[a-z]{1,2} ?/ ?[a-z]{1,3}$|^w ?[cbz] ?[mr]?$|"
    r"(water|wasser|eau|agua) ?(/|to |binder$|cement$)|[a-z\d] / [a-z]{3}|temp|^t\b|"
    r"humid|feucht|\b(rh|fm|mw|ph|d ?max)\b|^r$|moisture|fineness|"
    r"blaine|modulus|\bsize|grosstkorn|diameter|length|replace|substitut|absorption|gravity|molar|"
    r"\b(source|supplier|time|method|shape|type of)\b|(typ|type|class|klasse|grade|curing|cure)$"
)
_AGE_IN_HEADER = re.compile(r"(?<![\d.])(\d+(?:\.\d+)?) ?(d|days?|t|tagen?|j|jours?|dias?|gg|giorni|dagen|"
                            r"h|hrs?|hours?|weeks?|wks?|wochen?|months?|"
                            r"monate?|mois|meses|semaines|dni|y|yrs?|years?|jahre?)\b")  # fmt: skip
_BARE_AGE = re.compile(r"\b(3|7|14|21|28|56|90|91|180|365)\b(?! ?(mm|cm|c|x)\b)")
_SYMBOL_WITH_AGE = re.compile(r"(f ?c?[mu]?|r ?c?|u?cs|d|day|tag) (\d{1,3})")
_UNNAMED_RESULT = re.compile(
    r"(day|tag|cube|cylinder|wurfel) \d+|d (7|28|56)|3|7|14|28|56|90|91|180|365|mean|average|mittelwert"
)
_SPECIFIED = re.compile(r"f ?c")
_VOLUME = re.compile(r"(m?l|lit(re|er)s?)(/m[3³])?", re.IGNORECASE)
_PARTS = ("parts", "phr", "pbw")
_MAX_CATEGORIES = 20
_MAX_SUMMANDS = 12  # The search for a subtotal's parts grows with the fourth power of this.


def words_of(text: str) -> str:
    """`28-Day_Strength` is `28 day strength`, and `Größtkorn` is `grosstkorn`."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[^\W\d])(?=\d)|(?<=\d)(?=[^\W\d])", " ", text[:200])
    letters = (one for one in unicodedata.normalize("NFKD", spaced) if not unicodedata.combining(one))
    return " ".join(re.findall(r"\d+(?:\.\d+)?|[^\W\d_]+|[/€$£]", "".join(letters).casefold()))


def known_property(column: Column) -> KnownProperty | None:
    words = name_without_age(column)
    return next((one for one in KNOWN_PROPERTIES if re.search(one.pattern, words)), None)


def name_without_age(column: Column) -> str:
    """Return what the columns of one property share, whatever their ages or the numbers of replicates."""
    words = _AGE_IN_HEADER.sub(" ", words_of(column.header if column.quantity == "time" else column.name))
    return " ".join(re.sub(r"[\d.]+|\b(at|after|nach|a)\b", " ", words).split())


def age_in_header(column: Column) -> float | None:
    """Return the age in days that a header such as `7-day strength`, `Strength 24 h` or `fc28` gives."""
    if found := _AGE_IN_HEADER.search(words_of(column.header)):
        unit = find_time_unit(found[2]) or parse_unit("d")
        return unit.convert(float(found[1]), parse_unit("d"))
    words = words_of(column.name)
    if symbol := _SYMBOL_WITH_AGE.fullmatch(words):
        return float(symbol[2])
    # `Cube 3` counts replicates, and `Strength 3` may.
    return float(bare[1]) if (bare := _BARE_AGE.search(words)) and bare[1] != "3" else None


def age_among(column: Column, results: Sequence[Column]) -> float | None:
    """Settle a bare number by its neighbours: 1, 2, 3 … 7 count replicates, and 2, 7, 28 are ages."""
    alike = [one for one in results if name_without_age(one) == name_without_age(column)]
    numbers = {
        one: int(found[1])
        for one in alike
        if (found := re.fullmatch(r"(?!.*\b(?:d|day|tag) )\D*(\d+)", words_of(one.name)))
        and not _AGE_IN_HEADER.search(words_of(one.header))
    }
    if column not in numbers or len(numbers) < 2:
        return age_in_header(column)
    if sorted(numbers.values()) == list(range(1, len(numbers) + 1)) and len(numbers) > 2:
        return None
    return float(numbers[column]) if any(map(age_in_header, numbers)) else None


def is_percentage(column: Column) -> bool:
    return column.quantity == "ratio" or column.cell_unit == "%" or "%" in (column.unit or "")


def is_water_by_volume(column: Column) -> bool:
    is_water = re.search(r"(water|wasser|eau|agua|acqua)( content)?$", words_of(column.name))
    return bool(is_water and _VOLUME.fullmatch(column.unit or ""))


def weighed_in(column: Column) -> str | None:
    """Return "density" for amounts per volume, "mass" for masses or parts, and None for any other column."""
    if (column.unit or "").lower() in _PARTS:
        return "mass"
    return column.quantity if column.quantity in ("density", "mass") else None


def propose_roles(columns: Sequence[Column]) -> dict[str, Proposal]:
    """Return a proposal for each header. A number that nothing speaks against is an ingredient's amount."""
    proposals = {column.header: _propose(column) for column in columns}

    def having(role: ColumnRole) -> list[Column]:
        return [column for column in columns if proposals[column.header].role == role]

    for column in having(ColumnRole.AGE)[1:]:
        proposals[column.header] = Proposal(ColumnRole.NOTHING, "another column gives the age")
    ingredients, results = having(ColumnRole.INGREDIENT), having(ColumnRole.RESULT)
    for column in ingredients:
        if _is_total(column, [other for other in ingredients if other is not column]):
            proposals[column.header] = Proposal(ColumnRole.NOTHING, "it is a total of other columns")
    singles = {(one.unit, age_in_header(one)) for one in results if not _MEAN.search(words_of(one.name))}
    for column in results:
        if _MEAN.search(words_of(column.name)) and any(
            column.unit in (None, unit) and age == age_in_header(column) for unit, age in singles
        ):
            proposals[column.header] = Proposal(ColumnRole.NOTHING, "it is the mean of other columns")
    if not having(ColumnRole.AGE) and any(map(age_in_header, results)):
        # Beside a column for each age, an `f'c` without one is what the mix was designed for.
        for column in (one for one in results if _SPECIFIED.fullmatch(words_of(one.name))):
            proposals[column.header] = Proposal(ColumnRole.NOTHING, "it is a target, not a measurement")
    return proposals


def _propose(column: Column) -> Proposal:
    words = words_of(column.name)
    if not column.filled.any():
        return Proposal(ColumnRole.NOTHING, "it is empty")
    for why, pattern in _NOTHING.items():
        if re.search(pattern, words):
            return Proposal(ColumnRole.NOTHING, why)
    if re.search(r"[€$£]|eur|usd|co2", column.unit or "", re.IGNORECASE):
        return Proposal(ColumnRole.NOTHING, "it is a cost or a footprint")
    is_number = column.type == CellType.NUMBER
    if not (is_number or (column.unit and (column.cell_types == CellType.NUMBER).any())):
        return _propose_for_text(column)
    return _propose_for_numbers(column, words)


def _propose_for_text(column: Column) -> Proposal:
    cells = column.cells[column.filled].tolist()
    count = len(set(cells))
    repeats = count <= min(len(cells) / 2, _MAX_CATEGORIES)
    if column.type == CellType.TEXT and (repeats or _CONDITION.search(words_of(column.name))):
        return Proposal(ColumnRole.CONDITION)
    return Proposal(ColumnRole.NOTHING, "it holds neither numbers nor categories")


def _propose_for_numbers(column: Column, words: str) -> Proposal:
    if _STRENGTH_CLASS.search(words):
        return Proposal(ColumnRole.CONDITION)
    # As a condition or an ingredient, a cube's failure load would give its strength away to the models.
    is_weighed_at_an_age = column.quantity == "mass" and _AGE_IN_HEADER.search(words)
    if column.quantity == "force" or is_weighed_at_an_age:
        return Proposal(ColumnRole.NOTHING, "it describes a specimen or a batch, not the mix")
    names_ingredient, known = _INGREDIENT.search(words), known_property(column)
    if known or _STRENGTH.search(words) or column.quantity == "stress":
        # `Sand density` and `Cement strength` describe an ingredient.
        of_ingredient = names_ingredient and not (known and known.name == "Water absorption")
        if not of_ingredient:
            return Proposal(ColumnRole.RESULT)
        if not weighed_in(column) or (known and known.name == "Density"):
            return Proposal(ColumnRole.CONDITION)
    if _AGE_IN_HEADER.fullmatch(words_of(column.header)) or _UNNAMED_RESULT.fullmatch(words):
        return Proposal(ColumnRole.RESULT)
    is_of_curing = words.startswith("curing") and column.unit in ("h", "min")  # Of steam curing, say.
    if (_AGE.search(words) and not is_of_curing) or (_CURING_TIME.match(words) and column.unit == "d"):
        return Proposal(ColumnRole.AGE)
    return _propose_for_inputs(column, words)


def _propose_for_inputs(column: Column, words: str) -> Proposal:
    """Tell an amount from a condition, among numbers that are neither results nor ages."""
    names_ingredient = _INGREDIENT.search(words)
    if _TOTAL.search(words) and not names_ingredient:
        return Proposal(ColumnRole.NOTHING, "it is a total of other columns")
    if weighed_in(column):
        return Proposal(ColumnRole.INGREDIENT)
    if _VOLUME.fullmatch(column.unit or ""):  # Without its density, it gives no mass.
        return Proposal(ColumnRole.INGREDIENT if is_water_by_volume(column) else ColumnRole.CONDITION)
    if re.search(r"[^\W\d]/", column.unit or "") and not (names_ingredient or "kg" in (column.unit or "")):
        return Proposal(ColumnRole.NOTHING, "its unit is not that of an amount")
    is_flag = set(column.cells[column.filled].tolist()) == {"0", "1"}
    if _CONDITION.search(words) or is_flag or column.quantity not in (None, "ratio"):
        return Proposal(ColumnRole.CONDITION)
    return Proposal(ColumnRole.INGREDIENT)


def _is_total(column: Column, others: list[Column]) -> bool:
    """Say whether it is the sum of all the others, or is named like a subtotal and is the sum of a few."""
    words = words_of(column.name)
    try:
        own = np.nan_to_num(column.numbers())
        parts = [np.nan_to_num(one.numbers()) for one in others if one.unit == column.unit]
    except TableError:
        return False  # The importer reports the cell.
    # In one or two recipes, such a sum may be chance.
    sums = [parts] if len(parts) > 2 and len(set(own)) > 2 else []
    if _TOTAL.search(words) or _SUBTOTAL.search(words):
        used = [part for part in parts if part.any() and (part <= own).all()][:_MAX_SUMMANDS]
        sums += [list(some) for size in (2, 3, 4) for some in combinations(used, size)]
    return any(np.allclose(sum(some), own, rtol=0.003) for some in sums)

import pytest

from specimens.tables.column_roles import age_in_header, known_property, propose_roles
from specimens.tables.options import Options
from specimens.tables.reader import read_table

HEADERS = {
    "ingredient": "Cement (kg/m³)|Zement [kg/m3]|Eau (kg)|fly_ash|Sand 0/2|"
    "Cement type I (kg/m3)|Total water (kg/m3)|"
    "High density polyethylene (kg/m3)|Shrinkage reducer (kg/m3)|Hardener (phr)|"
    "Cement (lb/yd3)|Fließmittel|"
    "Air entrainer (kg/m3)|High range water reducer (kg/m3)|"
    "Splitt 8/16 (kg/m3)|Coarse aggregate 20 mm (kg/m3)|"
    "Water (l/m3)|Cement (component 1)(kg in a m^3 mixture)|Low carbon cement (kg/m3)|Class F fly ash|"
    "CEM I 42.5 R|Gravel 4/16",
    "condition": "w/c|W/B|wc|w/z-Wert|E/C|Water / Cement Ratio|water_to_binder|Curing temperature (°C)|"
    "T_cure|RH (%)|Dmax (mm)|Größtkorn|Sand fineness modulus|Sand density (kg/m3)|Cement strength (MPa)|"
    "Rubber replacement (%)|Mixing time (min)|NaOH molarity|Material Source|"
    "Admixture (ml/m3)|Na2SiO3/NaOH|Sand/aggregate|Strength class|Water-binder",
    "age": "age|age_days|Age (day)|Prüfalter (d)|Âge (jours)|Edad|Curing days|Curing time (d)|Test age (h)",
    "result": "strength_mpa|7-day strength (MPa)|fc28|f'c (psi)|Druckfestigkeit [N/mm²]|Résistance 28 j|28 d|"
    "Slump (mm)|Ausbreitmaß (mm)|Density (kg/m³)|Rohdichte|Air content (%)|Water absorption (%)|Bond (MPa)|"
    "Modulus of elasticity (GPa)|Cube 1 (MPa)|Mean strength (MPa)|Day 7|UPV (m/s)|Cube 2",
    "nothing": "Total (kg/m3)|Summe|Cost (€/m³)|Preis|CO2 (kg/m3)|No.|Sample ID|Std dev (MPa)|Mass (g)|"
    "Target strength (MPa)|Peak load (kN)|Batch of 30 l (kg)|Year|Sorption (mm/min)|7d (kN)|"
    "28 d weight (kg)|Rck (MPa)|Min (MPa)|Strength gain (%)|Strength ratio 7/28",
}


def columns_of(*lines):
    return read_table("\n".join(line.replace("|", "\t") for line in lines).encode(), Options()).columns


def column(header):
    return columns_of(f"mix|{header}", "A|12", "B|15")[1]


def roles(*lines):
    return [proposal.role for proposal in propose_roles(columns_of(*lines)).values()]


@pytest.mark.parametrize("role", HEADERS)
def test_a_header_proposes_its_role(role):
    found = {header: propose_roles([column(header)]) for header in HEADERS[role].split("|")}
    assert {
        header: one.role for header, own in found.items() for one in own.values() if one.role != role
    } == {}


def test_a_header_gives_the_age_and_the_property():
    ages = {
        "7-day strength": 7,
        "fc28": 28,
        "R2 (MPa)": 2,
        "Strength 12 h": 0.5,
        "Druckfestigkeit 56 Tage": 56,
    }
    ages |= {"Strength, 150 mm cube": None, "Cube 3 (MPa)": None, "strength_28d_mpa": 28, "Strength 28": 28}
    assert {header: age_in_header(column(header)) for header in ages} == ages
    names = {
        "fc28": "Compressive strength",
        "Biegezugfestigkeit": "Flexural strength",
        "Affaissement": "Slump",
    }
    assert {header: known_property(column(header)).name for header in names} == names


def test_values_show_totals_flags_and_categories():
    rows = [
        "300|50|350|170|0|wet|a",
        "280|90|370|160|1|dry|b",
        "250|150|400|165|0|wet|c",
        "200|0|200|99|1|dry|d",
    ]
    assert roles("Cement|Slag|Binder|Water|Steel|Store|Tag", *rows) == [
        *("ingredient", "ingredient", "nothing", "ingredient", "condition", "condition", "nothing")
    ]
    assert roles("A|B|C|All", "1|2|3|6", "2|2|3|7", "4|2|3|9") == [*["ingredient"] * 3, "nothing"]
    assert roles("Cube 1 (MPa)|Cube 2 (MPa)|Mean (MPa)", "30|32|31") == ["result", "result", "nothing"]

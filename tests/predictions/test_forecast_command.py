import io

import numpy as np
import pandas as pd
import pytest
from django.core.management import CommandError, call_command

from tests.shared_data import DATA, needs_shared_data

SPECIMENS = "specimen,product,thickness_mm,x0_mm\nA,EPS,50,0.22\nB,EPS,50,\n"
DAYS = [7, 9, 11, 14, 18, 24, 32, 42, 53, 65, 80, 100, 122]
MM = [0.31, 0.31, 0.32, 0.32, 0.32, 0.33, 0.34, 0.34, 0.35, 0.35, 0.36, 0.36, 0.37]
ROWS = "".join(f"A,{day},{mm}\n" for day, mm in zip(DAYS, MM, strict=True))
HEADER = "specimen,elapsed_days,deformation_mm\n"
READINGS = f"{HEADER}{ROWS}B,1,0.5\n"


@pytest.fixture
def forecast(tmp_path):
    def run(*arguments, specimens=SPECIMENS, readings=READINGS):
        paths = tmp_path / "specimens.csv", tmp_path / "readings.csv"
        for path, text in zip(paths, (specimens, readings), strict=True):
            path.write_text(text)
        out, err = io.StringIO(), io.StringIO()
        call_command("forecast", *paths, *arguments, stdout=out, stderr=err)
        return pd.read_csv(io.StringIO(out.getvalue()), index_col=[0, 1]), err.getvalue()

    return run


def test_it_prints_both_forecasts_at_the_usual_years(forecast):
    table, warnings = forecast()
    assert [*table.index.names, *table] == ["specimen", "elapsed_days", "iso", "ml", "ml_lower", "ml_upper"]
    assert table.loc["A"].index.tolist() == [365, 3650, 9125, 18250]
    assert table.loc[("A", 3650), "iso"] == pytest.approx(0.4936, abs=5e-5)
    assert table.loc["B", "iso"].isna().all()
    assert (table.loc["B", "ml"] > 0.5).all()
    assert "too few curves" in warnings
    assert "needs 608 days" in warnings


def test_it_says_why_iso_is_blank_and_warns_of_a_falling_curve(forecast):
    assert "fell" not in forecast()[1]
    _, warnings = forecast(readings=f"{HEADER}A,130,0.30\n{ROWS}B,1,0.5\n")
    assert "A: The deformation fell under constant load, by up to 0.07 mm, first on day 130." in warnings
    assert "B: No ISO figure. There is no fit without X0" in warnings


def test_capitals_make_no_difference_between_the_files(forecast):
    table, _ = forecast("--only", "a", readings=HEADER + ROWS.replace("A,", "a,"))
    assert table.loc[("A", 3650), "iso"] == pytest.approx(0.4936, abs=5e-5)


def test_a_code_does_not_come_back_as_a_formula(forecast):
    table, _ = forecast(specimens="specimen\n'=A1\n", readings=HEADER + ROWS.replace("A,", "'=A1,"))
    assert table.index.unique(0).tolist() == ["'=A1"]


def test_a_limit_bounds_the_band_until_a_reading_passes_it(forecast):
    table, warnings = forecast(specimens="specimen,thickness_mm,limit_mm\nA,50,0.4\nB,50,0.4\n")
    assert table.loc["A", "ml_upper"].max() < 0.4 < table.loc["B", "ml"].min()
    assert "B: A reading of 0.5 mm is past the limit" in warnings


def test_strains_give_the_same_forecast_as_deformations(forecast):
    strains = "specimen,elapsed_days,strain_pct\n" + "".join(
        f"A,{day},{2 * mm}\n" for day, mm in zip(DAYS, MM, strict=True)
    )
    table, warnings = forecast(readings=strains)
    np.testing.assert_allclose(table, 2 * forecast("--only", "A")[0], rtol=1e-6)
    assert "no forecast, for “B”" in warnings


def test_dates_count_from_the_loading(forecast):
    dated = forecast(
        specimens="specimen,thickness_mm,loaded_at\nB,50,2026-03-01T10:00Z\n",
        readings="specimen,observed_at,deformation_mm\nB,2026-03-02T10:00Z,0.5\n",
    )
    assert dated[0].equals(forecast("--only", "B")[0])


@pytest.mark.parametrize(
    ("arguments", "readings", "message"),
    [
        (["--days", "10,soon"], READINGS, "“soon” is not a number"),
        (["--days", "0"], READINGS, "above 0"),
        (["--only", "A,Z"], READINGS, "has no “Z”"),
        (["--only", "B"], HEADER + ROWS, "No reading"),
        ([], HEADER + "A,0,0\n", "No reading"),
        ([], READINGS + "Z,1,1\n", "16.*“Z” is not in the specimens file"),
        ([], READINGS + "A,200,much\n", "much"),
        ([], "specimen,elapsed_days,gauge_mm\nA,1,16.2\n", "gauge values"),
        ([], "specimen,observed_at,deformation_mm\nA,2026-03-02T10:00Z,1\n", "loaded_at"),
    ],
)
def test_bad_input_is_named(forecast, arguments, readings, message):
    with pytest.raises(CommandError, match=message):
        forecast(*arguments, readings=readings)


@needs_shared_data
def test_a_foam_cut_at_day_90_stays_inside_its_thickness_where_the_standard_does_not(forecast):
    readings = pd.read_csv(DATA / "creep/foam/readings.csv")
    later = readings.specimen.str.startswith("PE") & (readings.elapsed_days > 90)
    specimens = (DATA / "creep/foam/specimens.csv").read_text()
    table, _ = forecast(
        "--days", "500,18250", specimens=specimens, readings=readings[~later].to_csv(index=False)
    )
    foam = table.loc["PE-24-F-250N"]
    assert foam.ml_upper.max() < 31 < foam.iso.min()
    assert foam.ml[500] == pytest.approx(23.78, abs=2)


@pytest.mark.parametrize(
    ("column", "thickness", "warning"),
    [
        ("strain_pct", "50", "passes the specimen's thickness of 50 mm after 1.1 years"),
        ("strain_pct", "", "passes the specimen's thickness of 100 % after 1.1 years"),
        ("deformation_mm", "", "There is no thickness to check the curve against"),
    ],
)
def test_the_curve_is_checked_against_the_thickness(forecast, column, thickness, warning):
    rows = "".join(f"A,{day},{5 * day**0.5}\n" for day in DAYS)
    files = {
        "specimens": f"specimen,thickness_mm\nA,{thickness}\n",
        "readings": f"specimen,elapsed_days,{column}\nA,{1 / 1440},0\n{rows}",
    }
    _, warnings = forecast(**files)
    assert "A: ISO figure not valid." in warnings
    assert warning in warnings

import io

import numpy as np
import pandas as pd
import pytest
from django.core.management import CommandError, call_command

from tests.shared_data import DATA, needs_shared_data
from tests.specimens.standards.test_hopkinson import BACK, FRONT, REAL, TIME_S

RIG = "--diameter-mm 50 --modulus-gpa 210 --density-kg-m3 7796.2 --gauges-mm 1038,1038 --strain-per-unit 1e-6"
REAL_RIG = (
    "--diameter-mm 20 --modulus-gpa 210 --density-kg-m3 7800 --gauges-mm 1018,741 --strain-per-unit 5.01e-4"
)


def run(path, options=RIG):
    out = io.StringIO()
    call_command("hopkinson", str(path), *options.split(), stdout=out)
    return pd.read_csv(io.StringIO(out.getvalue())).iloc[0]


def saved(tmp_path, columns, **style):
    pd.DataFrame(columns).to_csv(tmp_path / "shot.csv", index=False, **style)
    return tmp_path / "shot.csv"


@pytest.mark.parametrize(
    ("columns", "style"),
    [
        ({"t": TIME_S, "CH1": FRONT, "CH2": BACK}, {}),
        ({"t": TIME_S, "CH1": FRONT, "CH2": BACK}, {"header": False}),
        ({"Zeit (µs)": 1e6 * TIME_S, "A (V)": FRONT, "B (mV)": 1000 * BACK}, {"sep": ";", "decimal": ","}),
        ({"n": np.arange(TIME_S.size), "Transmitted": BACK, "Incident": FRONT, "Time": TIME_S}, {}),
    ],
)
def test_files_as_recorders_save_them_give_the_same_energies(tmp_path, columns, style):
    assert run(saved(tmp_path, columns, **style)).to_dict() == pytest.approx(
        {
            "incident_j": 107,
            "reflected_j": 86.67,
            "transmitted_j": 1.07,
            "absorbed_j": 19.26,
            "transmission_pct": 1,
        },
        abs=0.005,
    )


def test_windows_by_hand_with_warnings_on_stderr(tmp_path, capsys):
    path = saved(tmp_path, {"t": TIME_S, "a": FRONT, "b": BACK})
    result = run(path, f"{RIG} --windows-us -20 220 380 620 380 500")
    assert result.transmission_pct == pytest.approx(0.5, abs=0.01)
    assert "beyond its window" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("columns", "options", "words"),
    [
        ({"t": TIME_S, "a": FRONT}, RIG, "three columns"),
        ({"t": TIME_S, "a": 0 * FRONT, "b": BACK}, RIG, "No pulse"),
        ({"t": TIME_S, "a": FRONT, "b": BACK}, f"{RIG} --gauges-mm 1038", "two distances"),
        ({"t": TIME_S, "a": FRONT, "b": BACK}, f"{RIG} --diameter-mm nan", "diameter"),
    ],
)
def test_a_failure_is_one_message(tmp_path, columns, options, words):
    with pytest.raises(CommandError, match=words):
        run(saved(tmp_path, columns), options)


@needs_shared_data
@pytest.mark.parametrize("name", REAL)
def test_real_traces(name):
    result = run(DATA / "hopkinson" / f"{name}.csv", REAL_RIG)
    assert result.drop("absorbed_j").tolist() == pytest.approx(REAL[name], rel=0.03)

from dataclasses import astuple, replace
from functools import cache

import numpy as np
import pytest

from specimens.standards.hopkinson.bar import Bar, ShotError
from specimens.standards.hopkinson.energies import balance
from specimens.standards.hopkinson.pulses import Windows
from specimens.standards.hopkinson.shot import analyse
from specimens.standards.hopkinson.stress_strain import stress_strain
from tests.shared_data import DATA, needs_shared_data
from tests.specimens.standards.simulated_bar import random_shot

BAR = Bar(50, 210, 210e9 / 5190**2, 1038, 1038, 1e-6)
TIME_S = np.arange(-200.5, 1000) * 1e-6

REAL_BAR = Bar(20, 210, 7800, 1018, 741, 5.01e-4)
REAL = {"epoxy-resin": (68.04, 38.94, 4.81, 7.08), "magnesium-alloy": (36.62, 7.29, 17.20, 46.97)}


def square(start_us, height, length_us=200):
    return height * (np.abs(1e6 * TIME_S - start_us - length_us / 2) < length_us / 2)


def noise(seed=0):
    return np.random.default_rng(seed).normal(0, 3, TIME_S.size)


FRONT, BACK = square(0, 500) + square(400, -450), square(400, 50)


@cache
def real_trace(name):
    return np.loadtxt(DATA / "hopkinson" / f"{name}.csv", delimiter=",", skiprows=1)


def test_square_pulses_give_the_worked_energies():
    shot = analyse(TIME_S, FRONT, BACK, BAR)
    assert astuple(shot.energies) == pytest.approx((107.00, 86.67, 1.07, 19.26, 1.0), abs=0.005)
    assert shot.imbalance_pct == pytest.approx(0, abs=1e-6)
    assert shot.flags == ()


def test_square_pulses_give_the_worked_stress_and_strain():
    curve = stress_strain(analyse(TIME_S, -FRONT, BACK, BAR).waves, BAR, length_mm=25, area_mm2=np.pi * 25**2)
    assert curve.peak_stress_mpa == pytest.approx(210e3 * 50e-6)
    assert curve.mean_strain_rate_per_s == pytest.approx(2 * 5190 * 450e-6 / 0.025)
    assert curve.strain[-1] == pytest.approx(curve.mean_strain_rate_per_s * 200e-6)


def test_unequal_end_forces_are_flagged():
    shot = analyse(TIME_S, FRONT, 1.5 * BACK, BAR)
    assert shot.imbalance_pct == pytest.approx(40)
    assert "not in equilibrium" in shot.flags[0]


def test_windows_by_hand_are_used_and_a_cut_pulse_is_flagged():
    found = analyse(TIME_S, FRONT, BACK, BAR)
    assert analyse(TIME_S, FRONT, BACK, BAR, found.windows).energies == found.energies
    half = analyse(TIME_S, FRONT, BACK, BAR, replace(found.windows, transmitted=(380e-6, 500e-6)))
    assert half.energies.transmission_pct == pytest.approx(0.5, abs=0.01)
    assert "transmitted pulse reaches beyond its window" in half.flags[0]


@pytest.mark.parametrize(
    ("reflected", "words"), [((6e-4, 4e-4), "start before it ends"), ((1e-4, 7e-4), "after the incident")]
)
def test_impossible_windows_are_refused(reflected, words):
    with pytest.raises(ShotError, match=words):
        analyse(TIME_S, FRONT, BACK, BAR, Windows((-2e-5, 2.2e-4), reflected, (3.8e-4, 6.2e-4)))


def test_a_spike_at_the_trigger_is_no_pulse():
    spike = square(-100, 900, length_us=3)
    shot = analyse(TIME_S, FRONT + noise() + spike, BACK + noise(1) + spike, BAR)
    assert astuple(shot.energies)[:3] == pytest.approx((107.00, 86.67, 1.07), rel=0.02)


def test_a_pulse_that_nearly_fills_the_bar():
    shot = analyse(TIME_S, square(0, 500, 380) + square(400, -450, 380), square(400, 50, 380), BAR)
    assert astuple(shot.energies)[:3] == pytest.approx(1.9 * np.array([107.00, 86.67, 1.07]), rel=0.005)


@pytest.mark.parametrize(
    ("trace", "words"),
    [
        ((TIME_S, noise(), noise(1)), "No pulse"),
        ((TIME_S, 0 * FRONT, 0 * BACK), "No pulse"),
        ((TIME_S, FRONT, noise()), "No pulse was found on the transmitted"),
        ((TIME_S, square(0, 500), BACK), "No pulse was found where"),
        ((TIME_S, (FRONT + noise()).clip(max=480), BACK), "incident pulse is clipped"),
        ((TIME_S, FRONT, (BACK + noise()).clip(max=40)), "transmitted pulse is clipped"),
        ((TIME_S, np.where(square(50, 1, 50), np.inf, FRONT), BACK), "missing"),
        ((TIME_S, FRONT, 6 * BACK), "more energy out than in"),
        ((TIME_S, BACK, FRONT), "order"),
        ((TIME_S, square(0, 500, 500) + square(400, -200, 500), BACK), "overlap"),
        ((TIME_S[:700], FRONT[:700], BACK[:700]), "ends before the reflected"),
        ((1e6 * TIME_S, FRONT, BACK), "time is in seconds"),
        ((FRONT, TIME_S, BACK), "time does not rise"),
        ((TIME_S, 1000 * FRONT, 1000 * BACK), "strain per unit"),
        (([], [], []), "too few"),
    ],
)
def test_a_bad_trace_gets_a_message_and_no_number(trace, words):
    with pytest.raises(ShotError, match=words):
        analyse(*trace, BAR)


@pytest.mark.parametrize("change", [{"diameter_mm": 0}, {"modulus_gpa": 210_000}, {"density_kg_m3": 7.8}])
def test_an_impossible_bar_is_refused(change):
    with pytest.raises(ShotError, match="bar"):
        replace(BAR, **change)


def test_typed_energies():
    assert astuple(balance(100, 60, 10)) == (100, 60, 10, 30, 10)
    with pytest.raises(ShotError, match="more energy out than in"):
        balance(100, 60, 41)


def test_simulated_rigs_are_within_three_per_cent():
    for seed in range(100):
        shot = random_shot(seed, noise=0.003)
        assert astuple(analyse(*shot.trace, shot.bar).energies)[:3] == pytest.approx(
            shot.energies_j, rel=0.03
        )


@needs_shared_data
@pytest.mark.parametrize("name", REAL)
@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda trace: trace, id="as recorded"),
        pytest.param(lambda trace: trace * [1, -1, -1] + [0.5, 3, -1], id="inverted and offset"),
        pytest.param(lambda trace: trace[::25], id="500 kHz"),
        pytest.param(lambda trace: trace[(trace[:, 0] > -30e-6) & (trace[:, 0] < 680e-6)], id="cropped"),
    ],
)
def test_real_traces_are_within_three_per_cent_of_their_authors_windows(name, change):
    shot = analyse(*change(real_trace(name)).T, REAL_BAR)
    incident, reflected, transmitted, _, transmission = astuple(shot.energies)
    assert (incident, reflected, transmitted, transmission) == pytest.approx(REAL[name], rel=0.03)
    assert shot.flags == ()


@needs_shared_data
@pytest.mark.parametrize("name", REAL)
def test_real_traces_are_refused_when_clipped(name):
    time_s, incident, transmitted = real_trace(name).T
    with pytest.raises(ShotError, match="clipped"):
        analyse(time_s, incident.clip(-1.3, 1.3), transmitted, REAL_BAR)

import pytest

from specimens.standards import loads


def test_density_from_size_and_mass():
    assert loads.density_kg_m3(8.1, 150.2 * 149.8 * 29.8) == pytest.approx(12.1, abs=0.05)


def test_weights_and_plate_give_force_and_stress():
    force = loads.force_n(24.3 + 1.2)
    assert (force, loads.stress_kpa(force, 150 * 150)) == pytest.approx((250.1, 11.1), abs=0.05)

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from specimens.charts import MAX_DRAWN, downsample


@given(st.integers(0, 99_999))
def test_a_dense_curve_is_thinned_and_keeps_its_spike(spike):
    days = np.linspace(0.01, 500, 100_000)
    values = np.log(days)
    values[spike] += 20

    kept = downsample(days, values)

    assert {0, spike, 99_999} <= set(kept)
    assert len(kept) <= MAX_DRAWN + 2

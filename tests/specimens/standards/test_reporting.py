from hypothesis import given
from hypothesis import strategies as st

from specimens.standards import verdicts
from specimens.standards.reporting import reported


def test_a_result_has_the_decimals_of_its_step():
    assert [reported(6, 0.1), reported(2.25, 0.1), reported(3.12, 0.05), reported(104, 5)] == [
        "6.0",
        "2.3",
        "3.10",
        "105",
    ]
    assert [reported(85.5, None), reported(-0.01, 0.1), reported(2.3, 0.1, True)] == ["85.5", "0.0", "≥ 2.3"]


@given(st.floats(0, 1000), st.floats(0, 1000), st.sampled_from([0.001, 0.05, 0.1, 0.5, 1]))
def test_a_reader_can_check_a_verdict_from_the_reported_figure(value, limit, step):
    printed = float(reported(value, step))
    for demanded in (limit, printed):
        assert verdicts.judge([value], min_single=demanded, step=step).passed == (printed >= demanded)

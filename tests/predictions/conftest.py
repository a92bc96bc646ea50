import pytest

from predictions.science.creep import koo


@pytest.fixture
def small_network(monkeypatch):
    """The paper's network, with few enough epochs for a test of what is done with it."""
    monkeypatch.setattr(koo.SigmoidNetwork.__init__, "__defaults__", (50, 2, 5, 0))

"""What a saved model depends on. Asking loads none of it."""

from functools import cache
from importlib.metadata import version


@cache
def library_versions() -> dict[str, str]:
    """A model must be trained afresh when one of these changes."""
    return {name: version(name) for name in ("labsys", "numpy", "scipy", "scikit-learn", "skops")}

"""Records, one module for each subject."""

from . import comparisons, forecasts, properties, versions  # noqa: F401

"""Records, one module for each subject."""

from . import early_strength, forecasts, properties, versions  # noqa: F401

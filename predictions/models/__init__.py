"""Records, one module for each subject."""

from . import forecasts, properties, versions  # noqa: F401

"""Lists and edit forms, one module for each subject."""

from . import filters, reports, sets, specimens  # noqa: F401

"""Lists and edit forms, one module for each subject."""

from . import filters, reports, specimens  # noqa: F401

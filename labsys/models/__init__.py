"""Records, one module for each subject."""

from . import mail, reports  # noqa: F401

"""Records, one module for each subject."""

from . import backups, mail, reports  # noqa: F401

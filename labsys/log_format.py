import logging
import re


class WithoutKeys(logging.Formatter):
    """Django logs the path of a request that it refuses, and that of a password link holds its key."""

    def format(self, record: logging.LogRecord) -> str:
        return re.sub(r"(?<=/admin/password/)[\w-]+", "KEY", super().format(record))

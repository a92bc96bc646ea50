"""Run pytest against a PostgreSQL started for the purpose: `python -m tests.on_postgres [ARGUMENTS]`."""

import os
import subprocess
import sys

from tests.processes import Servers

with Servers() as servers:
    pytest = [sys.executable, "-m", "pytest", *sys.argv[1:]]
    sys.exit(subprocess.call(pytest, env=os.environ | servers.environment))

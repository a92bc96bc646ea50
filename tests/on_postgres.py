"""Run pytest against a PostgreSQL started for the purpose: `python -m tests.on_postgres [ARGUMENTS]`."""

import os
import subprocess
import sys

import psycopg

from tests.processes import Servers

with Servers() as servers:
    with psycopg.connect(servers.environment["DATABASE_URL"], autocommit=True) as connection:
        connection.execute("ALTER SYSTEM SET fsync = off")  # Its data go with the run.
        # Tables that are filled within a transaction have no statistics, so it would compile small queries.
        connection.execute("ALTER SYSTEM SET jit = off")
        connection.execute("SELECT pg_reload_conf()")
    pytest = [sys.executable, "-m", "pytest", *sys.argv[1:]]
    sys.exit(subprocess.call(pytest, env=os.environ | servers.environment))

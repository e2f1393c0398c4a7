"""Runs pytest with Django on a PostgreSQL of its own: `python -m tests.on_postgres ARGUMENTS`."""

import os
import subprocess
import sys

from tests.support.servers import Postgres

if __name__ == "__main__":
    with Postgres() as server:
        environment = os.environ | {"PLATEMARK_DATABASE_URL": server.new_database()}
        sys.exit(subprocess.call([sys.executable, "-m", "pytest", *sys.argv[1:]], env=environment))

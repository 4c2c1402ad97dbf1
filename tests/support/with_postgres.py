"""`python -m tests.support.with_postgres COMMAND...` runs it against a scratch PostgreSQL."""

import os
import subprocess
import sys

from benchmarks.services import Postgres

if __name__ == "__main__":
    with Postgres() as server:
        environment = os.environ | {"DATABASE_URL": server.new_database()}
        sys.exit(subprocess.run(sys.argv[1:], env=environment).returncode)

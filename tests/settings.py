"""The product's settings, in a scratch data folder. DATABASE_URL selects PostgreSQL as usual."""

import atexit
import os
import shutil
import tempfile

_home = tempfile.mkdtemp(prefix="memory-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
os.environ["MEMORY_HOME"] = _home

from memory_app.settings import *  # noqa: E402, F403
from memory_app.settings import DATABASES, MEMORY_HOME  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, not memory, so that tests of races use real connections and locks.
    DATABASES["default"]["TEST"] = {"NAME": MEMORY_HOME / "test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"

CELERY_BROKER_URL = "memory://localhost"
CELERY_BROKER_TRANSPORT = "memory"

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
MEMORY_EMBEDDINGS = False
WHITENOISE_AUTOREFRESH = True  # or each test client would first list every static file

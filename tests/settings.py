"""The real settings, in a home of their own. `PLATEMARK_DATABASE_URL` still selects the database."""

import atexit
import os
import shutil
import tempfile
import time

os.environ["PLATEMARK_HOME"] = tempfile.mkdtemp(prefix="platemark-tests-")
atexit.register(shutil.rmtree, os.environ["PLATEMARK_HOME"], ignore_errors=True)

from annotation.settings import *  # noqa: E402, F403

ALLOWED_HOSTS = ["testserver", "localhost"]
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Where it is about noon now, so that "today" never ends during a test.
TIME_ZONE = f"Etc/GMT{time.gmtime().tm_hour - 12:+d}"
WHITENOISE_AUTOREFRESH = True
MIDDLEWARE = ["tests.support.conformance.check_replies", *MIDDLEWARE]  # noqa: F405
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):  # noqa: F405
    # A file, so that threads get connections of their own and lock as they do in use.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}  # noqa: F405
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"  # noqa: F405

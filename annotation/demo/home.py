"""The demo's own home, which keeps it away from real data."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

from annotation.runtime.home import chosen_home, prepare_home

# Marks a folder as the demo's. It stays empty until the demo is whole.
MARKER = "demo-state"
# Those that lead to a real installation's database, queue, files or people.
REAL_SETTINGS = tuple(
    f"PLATEMARK_{name}"
    for name in ("DATABASE_", "REDIS_", "S3_", "SECRET_KEY", "OIDC_", "LDAP_", "GROUP_ROLES")
)


def switch_to_demo_home() -> None:
    """Call before the settings are read. Child processes inherit the change."""
    home = chosen_home()
    if not (home / MARKER).exists():
        home = prepare_home() / "demo"
        home.mkdir(mode=0o700, exist_ok=True)
        if any(home.iterdir()) and not (home / MARKER).exists():
            raise ImproperlyConfigured(f"The demo needs the folder {home}, which holds other files.")
        (home / MARKER).touch()
    for name in list(os.environ):
        if name.startswith(REAL_SETTINGS):
            del os.environ[name]
    os.environ["PLATEMARK_HOME"] = str(home)


@contextmanager
def whole_demo(home: Path) -> Iterator[bool]:
    """Says whether the demo is built. If it is not, the home is emptied, and the block must build it."""
    if not (home / MARKER).exists():
        raise ImproperlyConfigured(f"{home} is not the demo's home. Start it with `platemark demo`.")
    with (home / MARKER).open("r+") as marker:
        # A second start waits here, and does not empty what the first is building.
        fcntl.flock(marker, fcntl.LOCK_EX)
        is_built = bool(marker.read())
        if not is_built:
            for database in home.glob("*.sqlite3*"):
                database.unlink()
            shutil.rmtree(home / "files", ignore_errors=True)
        yield is_built
        if not is_built:
            marker.write("built\n")

"""The folder that holds an installation's data."""

import os
import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path


def chosen_home() -> Path:
    return Path(os.environ.get("PLATEMARK_HOME") or user_data_path("platemark")).expanduser().resolve()


def prepare_home() -> Path:
    home = chosen_home()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Uploads and exports are staged here: the system's temporary folder is often small, or memory.
        (home / "scratch").mkdir(exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(f"PLATEMARK_HOME, {home}, cannot be used: {error.strerror}.") from None
    return home


def stored_secret_key(home: Path) -> str:
    path = home / "secret_key"
    if not path.exists():
        with NamedTemporaryFile("w", dir=home) as fresh:
            fresh.write(secrets.token_urlsafe(50))
            fresh.flush()
            os.fsync(fresh.fileno())
            # Linking fails if another process started first, so all end up with the same key.
            with suppress(FileExistsError):
                path.hardlink_to(fresh.name)
    return path.read_text().strip()

"""The interface's languages. Each is one gettext catalogue in this folder, named for its locale."""

from pathlib import Path

CATALOGUES = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.po"))}

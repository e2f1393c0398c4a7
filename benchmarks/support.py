"""What every benchmark needs."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("PLATEMARK_TEST_DATA", ROOT.parent / "shared" / "data"))


def report(figures: Mapping[str, object]) -> None:
    """Print the one JSON object that a benchmark ends with."""
    print(json.dumps(figures))

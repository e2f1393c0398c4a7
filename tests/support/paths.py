"""Where the checkout and the real test images are."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("PLATEMARK_TEST_DATA", ROOT.parent / "shared" / "data"))

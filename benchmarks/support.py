"""What every benchmark needs."""

import json
import os
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("PLATEMARK_TEST_DATA", ROOT.parent / "shared" / "data"))


def option_parser(description: str | None) -> ArgumentParser:
    return ArgumentParser(description=description, formatter_class=RawDescriptionHelpFormatter)


def report(figures: Mapping[str, object]) -> None:
    """Print the one JSON object that a benchmark ends with."""
    print(json.dumps(figures))

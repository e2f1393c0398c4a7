"""A benchmark's options and its report."""

import json
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Mapping


def option_parser(description: str | None) -> ArgumentParser:
    return ArgumentParser(description=description, formatter_class=RawDescriptionHelpFormatter)


def report(figures: Mapping[str, object]) -> None:
    """Print the one JSON object that a benchmark ends with."""
    print(json.dumps(figures))

from argparse import ArgumentParser
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from annotation.management import base
from labeling.errors import InputError
from labeling.evaluation.metrics.endpoints import score
from labeling.formats import read
from labeling.formats.names import NameIndex
from labeling.formats.records import Found
from labeling.kinds.base import Case
from labeling.wording import counted


class Command(base.Command):
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "truth", type=Path, help="a folder or zip, with the images, whose sizes are needed"
        )
        parser.add_argument("predicted", type=Path, help="a folder or zip")

    def handle(self, *, truth: Path, predicted: Path, **options: Any) -> None:
        with ExitStack() as stack:
            cases = _cases(_labels(truth, "truth", stack), _labels(predicted, "predictions", stack))
        scores = score(cases)
        lines = [
            f"{name:<10}{'undefined' if value is None else format(value, '.4g')}"
            for name, value in scores.items()
        ]
        self.emit(scores, "\n".join([counted(len(cases), "image"), *lines]))


def _labels(path: Path, role: str, stack: ExitStack) -> Found:
    try:
        return stack.enter_context(read(path, "point", "pbd5k"))
    except InputError as error:
        raise InputError(f"The {role}: {error}") from error


def _cases(gold: Found, guesses: Found) -> list[Case]:
    """Every image of the truth. Leaving one out would change the scores, so anything amiss is an error."""
    if problems := gold.problems + guesses.problems:
        raise InputError(f"{problems[0].file}: {problems[0].reason}")
    index = NameIndex((record.name, record) for record in guesses.records)
    pairs = [(record, index.find([record.name], record.file)) for record in gold.records]
    if missing := [record.name for record, guess in pairs if guess is None]:
        share = f"{len(missing):,} of {counted(len(pairs), 'image')}"
        raise InputError(f"There is no prediction for {share}, such as {missing[0]}.")
    return [Case(record.shapes, guess.shapes, *record.image_size()) for record, guess in pairs if guess]

"""What `screen` and `ingest` have in common."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from annotation.management import base
from labeling.errors import InputError
from labeling.imaging.sources import Entry, images_among, walk
from labeling.imaging.verdicts import Report


class Command(base.Command):
    @contextmanager
    def images(self, paths: Sequence[Path]) -> Iterator[list[Entry]]:
        with walk(paths) as entries:
            images = images_among(entries, named={path.name for path in paths})
            if not images:
                raise InputError("No images were found there.")
            if others := sorted({entry.name for entry in entries} - {entry.name for entry in images}):
                self.say(f"Passed over {len(others):,} other files, such as {others[0]}.")
            yield images

    def report(self, reports: Iterable[Report], warning: str) -> None:
        """Every image as JSON; for people, only those that are not ok."""
        counts: Counter[str] = Counter()
        for report in reports:
            counts[report.verdict] += 1
            if self.as_json or report.verdict != "ok":
                self.emit(asdict(report), f"{report.image}: {report.verdict}. {report.reason}")
        if warning:
            self.stderr.write(warning, style_func=str)
        self.say(", ".join(f"{count:,} {verdict}" for verdict, count in counts.most_common()) + ".")

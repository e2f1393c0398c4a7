"""What `screen` and `ingest` have in common."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict

from annotation.management import images
from labeling.imaging.verdicts import Report


class Command(images.Command):
    def report(self, reports: Iterable[Report], warning: str) -> None:
        """Every image as JSON; for people, only those that there is something to say about."""
        counts: Counter[str] = Counter()
        for report in reports:
            counts[report.verdict] += 1
            if self.as_json or report.reason:
                self.emit(asdict(report), f"{report.image}: {report.verdict}. {report.reason}")
        if warning:
            self.stderr.write(warning, style_func=str)
        self.say(", ".join(f"{count:,} {verdict}" for verdict, count in counts.most_common()) + ".")

from argparse import ArgumentParser
from typing import Any

from annotation.exchange.services import releases
from annotation.management import base
from annotation.models import Job
from labeling.evaluation.splits import SPLITS


class Command(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("name", help="such as v1.0")
        parser.add_argument("--note", default="", help="a description for the dataset card")

    def handle(self, *, slug: str, name: str, note: str, **options: Any) -> None:
        project = self.project_named(slug)
        for screening in project.jobs.filter(kind="screen", status__in=Job.ACTIVE):
            self.wait(screening)
        self.warn_of_moves(project)
        self.wait(releases.start_release(project, name, note))
        facts = releases.release_named(project, name).facts
        counts = dict(zip(SPLITS, facts["splits"], strict=True))
        row = {"release": name, "images": facts["images"], **counts, "fingerprint": facts["fingerprint"]}
        self.emit(
            row, f"Released {name}: {', '.join(f'{count:,} {split}' for split, count in counts.items())}."
        )

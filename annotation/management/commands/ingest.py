from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from annotation.bulk import batched
from annotation.errors import Conflict
from annotation.intake.services import batches, ingest, names
from annotation.intake.services.screening import rebuild_index
from annotation.management import screening
from annotation.management.progress import progress_bar
from annotation.models import Batch, Project, Sample
from labeling.errors import InputError
from labeling.imaging.sources import walk
from labeling.imaging.verdicts import UNRECOGNISED, Report, image_name


class Command(screening.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="SLUG")
        self.add_paths(parser, "*")
        parser.add_argument(
            "--serial-pattern",
            metavar="REGEX",
            help="set how the project reads serial numbers from names, such as '_SN([0-9A-Z]+)'",
        )
        parser.add_argument("--yes", action="store_true", help="set it although it moves held-out images")
        parser.add_argument("--tags", default="", help="for every image, such as 'night, lot=A12'")
        parser.add_argument("--rebuild-index", action="store_true", help="compute the duplicate index again")

    def handle(self, *, slug: str, paths: list[Path], serial_pattern: str | None, **options: Any) -> None:
        project = self.project_named(slug)
        if not (paths or serial_pattern is not None or options["rebuild_index"]):
            raise InputError("Name a file, a folder or a zip to take in.")
        if serial_pattern is not None:
            try:
                names.set_serial_pattern(project, serial_pattern, options["yes"])
            except Conflict as doubt:
                raise InputError(f"{doubt} If that is right, add --yes.") from None
        if options["rebuild_index"]:
            self.wait(rebuild_index(project))
            self.say("The duplicate index was rebuilt.")
        if paths:
            with self.images(paths) as images, walk(paths) as entries, progress_bar() as progress:
                given = [path.absolute().name for path in paths]
                batch = batches.open_batch(project, Batch.Source.UPLOAD, given, tags=options["tags"])
                ingest.note_other_files(batch, entries, images)
                receipts = list(ingest.take_in(project, images, batch, progress))
            job = ingest.request_screening(project) or project.jobs.filter(kind="screen").last()
            if job and job.is_active:
                self.wait(job)
            self.report(_reports(project, receipts), ((job and job.result) or {}).get("warning", ""))


def _reports(project: Project, receipts: Sequence[ingest.Receipt]) -> Iterator[Report]:
    for batch in batched(receipts):
        ids = [sample.pk for receipt in batch for sample in receipt.samples]
        screened = project.samples.select_related("duplicate_of").in_bulk(ids)
        for receipt in batch:
            if receipt.error:
                yield Report(receipt.name, "unreadable", reason=receipt.error)
            yield from (_report(receipt.name, screened[sample.pk]) for sample in receipt.samples)


def _report(name: str, sample: Sample) -> Report:
    report = Report(name, page=sample.page + 1)
    if sample.state == Sample.State.SET_ASIDE:
        report.verdict, report.reason = sample.verdict, sample.reason
        if sample.verdict == "duplicate" and sample.duplicate_of:
            report.mark_copy_of(image_name(sample.duplicate_of.name, sample.duplicate_of.page))
    elif name != sample.name:
        # The same bytes came before under another name.
        report.mark_copy_of(image_name(sample.name, sample.page))
    elif sample.verdict == UNRECOGNISED:
        report.mark_unrecognised()
    return report

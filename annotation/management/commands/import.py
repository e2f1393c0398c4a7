# noqa: N999 (a command's module is named after it)
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction
from collections.abc import Iterator
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from annotation.exchange.services.imports import Options, Report, import_paths, screen_new_images
from annotation.management import base
from annotation.management.progress import progress_bar
from labeling.formats import FORMATS
from labeling.imaging.decoding import has_image_suffix
from labeling.imaging.names import is_archive
from labeling.wording import counted

SHOWN = 20
REMEDIES = {
    "encoding": "Name it with --encoding, such as gb18030, cp949, cp932 or cp1252.",
    "mapping": "Add --map LABEL=CLASS for each, or --map LABEL= to leave it out.",
    "swap": "Add --swap to exchange them, or --no-swap to keep them.",
    "skip_problems": "Mend them, or add --skip-problems to import the rest.",
}


class Command(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("slug")
        add("paths", nargs="+", type=Path, metavar="PATH", help="label files and images, a folder or a zip")
        add("--as", dest="target", required=True, choices=["gold", "prelabel"])
        add("--format", default="", choices=FORMATS, help="default: recognised from the layout")
        add("--encoding", default="", help="of label files that state none, such as gb18030 or cp949")
        add("--map", dest="mapping", action="append", default=[], type=_pair, metavar="LABEL=CLASS",
            help="give a label to a class; with no class, leave it out")  # fmt: skip
        add("--swap", action=BooleanOptionalAction, help="exchange anodes and cathodes")
        add("--skip-problems", action="store_true", help="import the rest although some images have problems")
        add("--replace", action="store_true", help="supersede other gold, and cancel rounds under way")
        add("--new-splits", dest="keep_splits", action="store_false", help="ignore the files' own splits")
        add("--tags", default="", help="for every image that gets labels, such as 'supplier=B'")
        add("--dry-run", action="store_true", help="only report")

    def handle(self, *, slug: str, paths: list[Path], **given: Any) -> None:
        project = self.project_named(slug)
        given["mapping"] = dict(given["mapping"])
        options = Options(
            **{option.name: given[option.name] for option in fields(Options) if option.name in given}
        )
        with progress_bar() as progress:
            report = import_paths(project, _with_images(paths), options, progress=progress)
        self.emit(asdict(report), "\n".join(_in_words(report, options)))
        if report.obstacles:
            causes = [
                f"{cause} {REMEDIES.get(option, '')}".strip() for option, cause in report.obstacles.items()
            ]
            replace = ["Add --replace to put these labels in place of earlier work."] * report.can_replace
            raise CommandError("\n".join(["Nothing was imported.", *causes, *replace]))
        if options.dry_run:
            self.say("Nothing was changed. Run it without --dry-run to import.")
        if job := screen_new_images(project, report):
            try:
                self.wait(job)
            except CommandError as error:
                self.say(f"The labels are in, but the images were not screened: {error}")


def _pair(text: str) -> tuple[str, str]:
    label, sign, target = text.rpartition("=")
    if not sign:
        raise ArgumentTypeError("write it as LABEL=CLASS")
    return label, target


def _with_images(paths: list[Path]) -> list[Path]:
    """A lone label file brings the images beside it, or in the folder where datasets keep them."""
    if len(paths) > 1 or not paths[0].is_file() or is_archive(paths[0].name):
        return paths
    folder = paths[0].absolute().parent
    root = folder.parent if folder.name.lower() in ("annotations", "labels") else folder
    places = [root / name for name in ("images", "JPEGImages", "images.tsv")]
    return [
        *paths,
        *(file for file in folder.iterdir() if has_image_suffix(file.name)),
        *filter(Path.exists, places),
    ]


def _in_words(report: Report, options: Options) -> Iterator[str]:
    verb = "Imported" if report.is_applied else "Matched"
    yield (
        f"{verb} {report.shapes:,} {FORMATS[report.format].title} shapes "
        f"on {counted(report.images, 'image')} ({report.new_images:,} new) as {options.target}."
    )
    for use in report.labels:
        target = "no class" if use.target is None else use.target or "left out"
        yield f"  {use.name or '(no name)'}: {use.count:,} -> {target}{' (a new class)' * use.is_new}"
    if report.guessed_encoding:
        yield f"The text's encoding was guessed as {report.guessed_encoding}. If it is wrong, use --encoding."
    if report.replaced or report.cancelled:
        yield f"Gold replaced: {report.replaced:,}. Labeling cancelled: {report.cancelled:,}."
    if report.other_splits:
        yield f"Images that keep the split they have, against the files: {report.other_splits:,}."
    if report.empty_images:
        yield f"Images without any shape: {report.empty_images:,}."
    for title, counts in (
        ("Splits kept", report.splits),
        ("Shapes of other types, left out", report.ignored),
    ):
        if counts:
            yield f"{title}: {', '.join(f'{count:,} {name}' for name, count in counts.items())}."
    for title, listing in (("Passed over", report.skipped), ("Problems", report.problems)):
        if listing.count:
            yield f"{title}: {listing.count:,}"
            yield from (f"  {problem.file}: {problem.reason}" for problem in listing.first[:SHOWN])

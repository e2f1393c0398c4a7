"""Importing and undoing, a full watched folder and a long TIFF: `python -m benchmarks.intake`.

Each measure is a process of its own, on SQLite. The labels are made up, 61 points each.
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.installation import Installation
from tests.support.reporting import option_parser, report

SCANS, SECONDS_BETWEEN_SCANS = 5, 10


def import_and_undo(folder: str) -> dict[str, float]:
    """The second import replaces the first one's gold, which its undo has to bring back."""
    from annotation.exchange.services import undo
    from annotation.exchange.services.imports import Options, import_paths
    from annotation.jobs.execution import run_job
    from annotation.models import Project

    project, figures, batches = Project.objects.get(slug="line"), {}, {}
    for name, options in {"first": Options(swap=True), "second": Options(replace=True)}.items():
        start = time.perf_counter()
        imported = import_paths(project, [Path(folder, "labels")], options)
        figures[f"{name}_import_seconds"], batches[name] = time.perf_counter() - start, imported.batch or 0
    for name, batch in reversed(batches.items()):
        start = time.perf_counter()
        run_job(undo.start_undo(project.batches.get(pk=batch)).pk)
        figures[f"{name}_undo_seconds"] = time.perf_counter() - start
        assert project.batches.get(pk=batch).undo_counts["labels"] == project.samples.count()
    return figures


def watch_old_files(folder: str, count: int) -> dict[str, float]:
    from annotation.intake.services import watches
    from annotation.jobs.execution import run_job
    from annotation.jobs.table import enqueue
    from annotation.models import Project

    project, place = Project.objects.get(slug="line"), Path(folder, "watched")
    place.mkdir()
    for number in range(count):
        (place / f"frame_{number:07}.png").touch()

    def scan_seconds() -> float:
        start = time.process_time()
        run_job(enqueue("watch", project, coalesce=True).pk)
        return time.process_time() - start

    watch = watches.add_watch(project, str(place))
    scan_seconds()
    watch.files.update(is_taken=True)
    project.watches.update(checked_at=None)
    full, quick = scan_seconds(), sorted(scan_seconds() for _ in range(SCANS))[SCANS // 2]
    return {
        "full_scan_cpu_seconds": full,
        "quick_scan_cpu_seconds": quick,
        "watch_share_of_a_core": quick / SECONDS_BETWEEN_SCANS + full / watches.FULL_SCAN_SECONDS,
    }


def read_each_page(folder: str, pages: int) -> dict[str, float]:
    import numpy as np
    import tifffile

    from labeling.imaging.decoding import read_image

    path = Path(folder, "pages.tif")
    tifffile.imwrite(path, np.zeros((pages, 64, 64), np.uint16), photometric="minisblack")
    start = time.perf_counter()
    for page in range(pages):
        read_image(path, page)
    return {"ms_a_page": 1000 * (time.perf_counter() - start) / pages}


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("--labels", type=int, default=10_000)
    parser.add_argument("--watched-files", type=int, default=50_000)
    parser.add_argument("--pages", type=int, default=1000)
    sizes = parser.parse_args()
    with TemporaryDirectory() as folder, Installation(Path(folder, "home")) as site:
        site.run("project", "list")
        site.call("tests.support.seeds.load:seed_import", "line", sizes.labels, f"{folder}/labels")
        figures = site.call("benchmarks.intake:import_and_undo", folder)
        figures |= site.call("benchmarks.intake:watch_old_files", folder, sizes.watched_files)
        figures |= read_each_page(folder, sizes.pages)
    report(vars(sizes) | {name: round(value, 3) for name, value in figures.items()})


if __name__ == "__main__":
    main()

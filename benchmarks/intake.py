"""Importing and undoing, large inputs and a full watched folder: `python -m benchmarks.intake`.

Each measure is a process of its own, on SQLite. The labels are made up, 100 points each.
"""

import resource
import sys
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.installation import Installation
from tests.support.reporting import report

SCANS = 5


def import_and_undo(folder: str, count: int) -> dict[str, float]:
    from django.db import transaction

    from annotation.exchange.services import undo
    from annotation.exchange.services.imports import Options, import_paths
    from annotation.jobs.execution import run_job
    from annotation.models import Project

    held: list[float] = []

    @contextmanager
    def timed_transaction() -> Iterator[None]:
        start = time.perf_counter()
        with transaction.atomic():
            yield
        held.append(time.perf_counter() - start)

    project, start = Project.objects.get(slug="line"), time.perf_counter()
    imported = import_paths(project, [Path(folder, "labels")], Options(), atomic=timed_transaction)
    halfway = time.perf_counter()
    run_job(undo.start_undo(project.batches.get()).pk)
    assert imported.images == project.batches.get().undo_counts["labels"] == count
    return {
        "import_seconds": halfway - start,
        "undo_seconds": time.perf_counter() - halfway,
        "longest_staging_transaction_seconds": max(held[:-1]),
        "publishing_transaction_seconds": held[-1],
    }


def write_labels(folder: str, count: int) -> dict[str, float]:
    from labeling import formats
    from labeling.formats.dataset import Dataset, Item
    from tests.support.seeds.labels import HEIGHT, WIDTH, made_up_shapes, seed

    seed("line", count, False)
    items = (Item(f"cell_{n}.png", WIDTH, HEIGHT, shapes) for n, shapes in enumerate(made_up_shapes(count)))
    classes = {"anode": "anode", "cathode": "cathode"}
    formats.write("csv", Dataset("point", classes, items), Path(folder, "labels"))
    return {"csv_mb": Path(folder, "labels/labels.csv").stat().st_size / 1e6}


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
    return {"share_of_a_core": quick / 10 + full / watches.FULL_SCAN_SECONDS}


def write_tiffs(folder: str, megapixels: int) -> dict[str, float]:
    import numpy as np
    import tifffile

    side = int((megapixels * 1e6) ** 0.5)
    tifffile.imwrite(Path(folder, "float.tif"), np.random.default_rng(0).random((side, side), np.float32))
    tifffile.imwrite(Path(folder, "pages.tif"), np.zeros((1000, 64, 64), np.uint16), photometric="minisblack")
    return {}


def decode_three_at_once(folder: str, megapixels: int) -> dict[str, float]:
    from concurrent.futures import ThreadPoolExecutor

    from labeling.imaging.budget import room_for
    from labeling.imaging.decoding import read_image
    from labeling.imaging.renditions import THUMBNAIL_SIDE, jpeg

    def thumbnail(path: Path) -> bytes:
        with room_for(megapixels * 10**6):
            return jpeg(read_image(path), THUMBNAIL_SIDE)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(thumbnail, [Path(folder, "float.tif")] * 3))
    start = time.process_time()
    for page in range(1000):
        read_image(Path(folder, "pages.tif"), page)
    return {"ms_a_page_of_1000": time.process_time() - start}


def measure(name: str, folder: str, size: int) -> dict[str, float]:
    figures = globals()[name](folder, size)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e6 / 1024
    )
    return {key: round(value, 3) for key, value in figures.items()} | {"peak_mb": round(peak)}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--labels", type=int, default=10_000)
    parser.add_argument("--watched-files", type=int, default=50_000)
    parser.add_argument("--megapixels", type=int, default=150)
    sizes = parser.parse_args()
    steps = {
        "write_labels": sizes.labels,
        "import_and_undo": sizes.labels,
        "watch_old_files": sizes.watched_files,
        "write_tiffs": sizes.megapixels,
        "decode_three_at_once": sizes.megapixels,
    }
    figures: dict[str, object] = dict(vars(sizes))
    with TemporaryDirectory() as folder, Installation(Path(folder, "home")) as site:
        site.run("project", "create", "empty")
        for name, size in steps.items():
            figures[name] = site.call("benchmarks.intake:measure", name, folder, size)
    report(figures)


if __name__ == "__main__":
    main()

"""Labels out and in, on a real server: `python -m benchmarks.export [--release-images 100000]`.

The labels are made up, 100 points each. All the images share one stored file.
"""

import hashlib
import os
import sys
import time
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from labeling import formats
from labeling.formats.dataset import Dataset, Item
from tests.support.installation import Api, Installation
from tests.support.reporting import report
from tests.support.seeds.labels import HEIGHT, WIDTH, made_up_shapes

EXPORTED_IMAGES = 2000


def export_seconds(api: Api, format: str) -> float:
    start = time.perf_counter()
    job = api.finish(api.call("POST", "projects/gold/exports/", {"format": format, "with_images": False}))
    api.get(f"exports/{job['id']}/").raise_for_status()
    assert job["result"]["images"] == EXPORTED_IMAGES
    return round(time.perf_counter() - start, 2)


def import_seconds(api: Api, format: str, count: int, folder: Path) -> float:
    """From the first byte sent until the job is seen to be done."""
    items = (Item(f"cell_{n}.png", WIDTH, HEIGHT, shapes) for n, shapes in enumerate(made_up_shapes(count)))
    archive = folder / f"{format}.zip"
    formats.write(format, Dataset("point", {"anode": "anode", "cathode": "cathode"}, items), archive)
    start, uploads = time.perf_counter(), f"projects/{format}/label-uploads/"
    with archive.open("rb") as file:
        upload = api.call("POST", uploads, files={"files": file})
    job = api.finish(api.call("POST", f"{uploads}{upload['id']}/import/", {"target": "prelabel"}))
    assert job["result"]["is_applied"]
    assert job["result"]["shapes"] == 100 * count
    return round(time.perf_counter() - start, 2)


def measure_command(site: Installation, *arguments: object) -> dict[str, float]:
    start = time.perf_counter()
    process = site.start(*arguments)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    megabytes = usage.ru_maxrss / (10**6 if sys.platform == "darwin" else 10**6 / 1024)
    cpu = usage.ru_utime + usage.ru_stime
    return {
        "seconds": round(time.perf_counter() - start, 1),
        "cpu_seconds": round(cpu, 1),
        "peak_mb": round(megabytes),
    }


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--prelabels", type=int, default=10_000)
    parser.add_argument(
        "--import-formats", nargs="*", default=["pbd5k", "csv", "coco"], choices=formats.FORMATS
    )
    parser.add_argument("--release-images", type=int, default=10_000)
    sizes = parser.parse_args()
    with TemporaryDirectory() as scratch, Installation(Path(scratch, "home")) as site:
        folder = Path(scratch)
        site.run("project", "create", "empty")
        projects = [("gold", EXPORTED_IMAGES, True), ("large", sizes.release_images, True)]
        projects += [(format, sizes.prelabels, False) for format in sizes.import_formats]
        for project in projects:
            site.call("tests.support.seeds.labels:seed", *project)

        # Before this process grows: a child's peak memory counts its parent's at the fork.
        commands = {
            "export_with_images": ("export", "gold", folder / "images.zip", "--format", "pbd5k"),
            "release": ("release", "large", "v1"),
        }
        for name in ("first", "second"):
            options = ("--format", "pbd5k", "--release", "v1", "--no-images")
            commands[f"{name}_release_export"] = ("export", "large", folder / f"{name}.zip", *options)
        figures: dict[str, object] = {name: measure_command(site, *words) for name, words in commands.items()}
        figures["release_images"] = sizes.release_images
        figures["release_exports_identical"] = digest(folder / "first.zip") == digest(folder / "second.zip")

        api = site.accounts(admin="admin")["admin"]
        site.serve()
        figures["seconds_to_export_2000_labels"] = {
            name: export_seconds(api, name) for name in formats.FORMATS
        }
        figures["prelabels"] = sizes.prelabels
        figures["seconds_to_import_prelabels"] = {
            name: import_seconds(api, name, sizes.prelabels, folder) for name in sizes.import_formats
        }
    report(figures)


if __name__ == "__main__":
    main()

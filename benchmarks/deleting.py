"""A purge and two backups on a real server: `python -m benchmarks.deleting [--images 100000]`.

The purged project has a year's made-up work, and its images share a few stored files. Meanwhile one annotator
saves drafts in another project. The backups are of distinct files of noise. It uses PLATEMARK_DATABASE_URL,
which must be an empty database, or else SQLite.
"""

import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from tests.support.installation import Installation
from tests.support.reporting import option_parser, report

DRAFT_EVERY_SECONDS = 0.05


def purge(site: Installation, images: int) -> dict[str, float]:
    site.run("project", "list")
    for slug, size in (("large", images), ("small", 100)):
        site.call("tests.support.seeds.seeding:seed", slug, size)
    annotator = site.accounts("small", timed="annotator")["timed"]
    site.serve()
    seat = annotator.call("POST", "projects/small/next/", {"task": "label"})["task"]
    start, waits = time.perf_counter(), list[float]()
    purging = site.start("project", "delete", "large", "--purge", "--yes")
    while purging.poll() is None:
        sent = time.perf_counter()
        annotator.call("PUT", f"seats/{seat['id']}/draft/", {"draft_version": len(waits), "shapes": {}})
        waits.append(1000 * (time.perf_counter() - sent))
        time.sleep(DRAFT_EVERY_SECONDS)
    assert purging.returncode == 0
    return {
        "seconds": round(time.perf_counter() - start, 1),
        "draft_p95_ms": round(np.percentile(waits, 95)),
        "draft_max_ms": round(max(waits)),
    }


def backups(site: Installation, folder: Path, images: int) -> list[dict[str, float]]:
    site.run("project", "create", "line", "--kind", "defects")
    (out := folder / "backups").mkdir()
    random, results, bytes_before = np.random.default_rng(0), [], 0
    for count in (images, max(images // 100, 1)):
        with TemporaryDirectory(dir=folder) as added:
            for number in range(count):
                Image.fromarray(random.integers(256, size=(1400, 1400), dtype=np.uint8)).save(
                    f"{added}/{number}.tif"
                )
            # Noise would not pass screening.
            site.call("tests.support.seeds.rows:take_in_unscreened", added)
        start = time.perf_counter()
        site.run("backup", out)
        seconds, size = time.perf_counter() - start, sum(path.stat().st_size for path in out.rglob("*"))
        results.append({"seconds": round(seconds, 1), "megabytes": round((size - bytes_before) / 1e6, 1)})
        bytes_before = size
    return results


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("--images", type=int, default=100_000, help="to purge")
    parser.add_argument("--files", type=int, default=3000, help="to back up, 2 MB each")
    options = parser.parse_args()
    database = {name: value for name, value in os.environ.items() if name == "PLATEMARK_DATABASE_URL"}
    with TemporaryDirectory() as folder, Installation(Path(folder, "purge"), database) as site:
        purged = purge(site, options.images)
    with TemporaryDirectory() as folder, Installation(Path(folder, "home")) as site:
        report({"purge": purged, "backups": backups(site, Path(folder), options.files)})


if __name__ == "__main__":
    main()

"""A backup to a folder, and a second one after 1% more images: `python -m benchmarks.backups`.

The images are distinct files of noise, 5 MB each, as a frame of 2448 × 2048 pixels is. It runs on SQLite.
"""

import time
from functools import partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from labeling.imaging.sources import Entry
from tests.support.installation import Installation
from tests.support.reporting import option_parser, report


def add_noise(count: int) -> None:
    """Runs inside the installation, and without screening, which noise would not pass."""
    from annotation.intake.services.ingest import take_in
    from annotation.models import Project

    project, pixels = (
        Project.objects.get(),
        np.random.default_rng(0).integers(256, size=(2048, 2448), dtype="B"),
    )

    def file(number: int) -> BytesIO:
        pixels[0, :4] = list(number.to_bytes(4))
        Image.fromarray(pixels).save(content := BytesIO(), "TIFF")
        return content

    numbers = range(first := project.samples.count(), first + count)
    list(take_in(project, [Entry(f"{number}.tif", partial(file, number)) for number in numbers]))


def timed_backup(site: Installation, out: Path) -> dict[str, float]:
    def size() -> int:
        return sum(path.stat().st_size for path in out.rglob("*"))

    before, start = size(), time.perf_counter()
    site.run("backup", out)
    return {"seconds": round(time.perf_counter() - start, 1), "megabytes": round((size() - before) / 1e6)}


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("--images", type=int, default=2000)
    parser.add_argument("--home", type=Path, help="keep the installation here, or use the one that is")
    options = parser.parse_args()
    with TemporaryDirectory() as folder, Installation(options.home or Path(folder, "home")) as site:
        if not site.run("project", "list"):
            site.run("project", "create", "line", "--kind", "defects")
            site.call("benchmarks.backups:add_noise", options.images)
        (out := Path(folder, "backups")).mkdir()
        first = timed_backup(site, out)
        site.call("benchmarks.backups:add_noise", max(options.images // 100, 1))
        report({"images": options.images, "first": first, "second": timed_backup(site, out)})


if __name__ == "__main__":
    main()

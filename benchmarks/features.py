"""Every feature through the command line and the API, on a small and a large input, on the default install.

    python -m benchmarks.features [--sizes small large] [--seed N]

Another seed gives other frames. CPU time is that of the product's processes, without this client's.
The admin pages, labeling, the editor and training have benchmarks of their own.
"""

import resource
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil
from PIL import Image

from annotation.cli import COMMANDS
from labeling.simulation.products import Product
from labeling.simulation.radiographs import simulate
from tests.support.installation import Api, Installation
from tests.support.reporting import option_parser, report


@dataclass(frozen=True)
class Size:
    # Simulated frames, for the features that read pixels.
    frames: int
    # Images of the project with a year's work behind it, for those that read tables.
    project_images: int
    # The sides of the 16-bit image, for those that take a single one.
    image: tuple[int, int]


SIZES = {"small": Size(3, 30, (600, 800)), "large": Size(100, 10_000, (3000, 4000))}


class Stopwatch:
    def __init__(self) -> None:
        self.figures: dict[str, dict[str, float]] = {}

    @contextmanager
    def __call__(self, name: str) -> Iterator[None]:
        cpu, start = _cpu_of_descendants(), time.perf_counter()
        yield
        seconds = time.perf_counter() - start
        self.figures[name] = {"s": round(seconds, 3), "cpu_s": round(_cpu_of_descendants() - cpu, 2)}


def time_help(site: Installation) -> dict[str, Any]:
    timed = Stopwatch()
    for line in ("--help", *(f"{command} --help" for command in COMMANDS)):
        with timed(line):
            site.output(*line.split())
    return timed.figures


def time_commands(site: Installation, size: Size, seed: int, folder: Path, image: Path) -> dict[str, Any]:
    timed, frames, found, backup = Stopwatch(), folder / "frames", folder / "found", folder / "backup.zip"

    def run(name: str, *arguments: object, at: Installation = site) -> None:
        """Up to any comma, `name` is the command."""
        with timed(name):
            at.run(*name.partition(",")[0].split(), *arguments)

    run("project list, in a new home")
    run("project create", "line")
    run("user add", "annotator1")
    run("simulate", frames, "--count", size.frames, "--seed", seed)
    run("screen", frames / "img")
    run("predict, one image", image)
    outputs = ("--out", found, "--csv", folder / "all.csv", "--overlays", folder / "marked")
    run("predict", frames / "img", *outputs)
    run("evaluate", frames, found)
    run("ingest", "line", frames / "img")
    site.run("project", "create", "gold")
    run("import", "gold", frames, "--as", "gold")
    for format in ("pbd5k", "coco"):
        run(f"export, {format} with images", "gold", folder / f"{format}.zip", "--format", format)
    site.call("tests.support.seeds.seeding:seed", "year", size.project_images)
    run("export, a year's labels", "year", folder / "labels.zip", "--format", "coco", "--no-images")
    run("release", "year", "v1")
    run("verify")
    run("backup", backup)
    run("restore", backup, at=Installation(folder / "restored"))
    return timed.figures


def time_api(site: Installation, folder: Path, image: Path) -> dict[str, Any]:
    """On what `time_commands` left."""
    timed, api = Stopwatch(), site.accounts(admin="admin")["admin"]
    site.call("tests.support.seeds.rows:stop_automatic_training", "gold")
    with timed("serve, to the first response"):
        site.serve()
    with timed("pre-label what was ingested, in a new worker"):
        api.settle("line")
    with timed("schema"):
        api.get("schema/").raise_for_status()
    with timed("add a user"):
        api.call("POST", "users/", {"username": "annotator2", "password": "for the benchmark"})
    with timed("create a project"):
        api.call("POST", "projects/", {"slug": "web", "name": "web", "kind": "endpoints"})
    api.call("PATCH", "projects/web/learning/", {"is_automatic": False})

    for name in ("inspect, the first time", "inspect"):
        with timed(name), image.open("rb") as file:
            api.call("POST", "projects/web/inspect/", files={"file": file})
    with timed("upload, screen and pre-label one image"):
        _upload(api, [image])
    [sample] = api.call("GET", "projects/web/samples/")["images"]
    for rendition in ("thumbnail", "preview", "pixels"):
        for name in (rendition, f"{rendition}, again"):
            with timed(name), api.get(f"samples/{sample['id']}/{rendition}/", stream=True) as response:
                response.raise_for_status()
                response.raw.read()
    with timed("upload, screen and pre-label"):
        _upload(api, sorted((folder / "frames" / "img").iterdir()))
    page = api.call("GET", "projects/line/samples/")["images"]
    with timed("a gallery page of new thumbnails"):
        for sample in page:
            api.get(f"samples/{sample['id']}/thumbnail/?zone=true").raise_for_status()

    with timed("import"), (folder / "coco.zip").open("rb") as file:
        upload = api.call("POST", "projects/web/label-uploads/", files={"files": file})
        options = {"target": "gold", "skip_problems": True}
        assert _result(api, f"projects/web/label-uploads/{upload['id']}/import/", options)["is_applied"]
    for name, slug in (("export with images", "gold"), ("export a year's labels", "year")):
        with timed(name):
            wanted = {"format": "coco", "with_images": slug == "gold"}
            export = _result(api, f"projects/{slug}/exports/", wanted)
            api.get(export["url"].removeprefix("/api/")).raise_for_status()
    with timed("release"):
        _result(api, "projects/year/releases/", {"name": "v2"})
    return timed.figures


def _upload(api: Api, paths: list[Path]) -> None:
    with ExitStack() as stack:
        files = [("files", stack.enter_context(path.open("rb"))) for path in paths]
        assert _result(api, "projects/web/uploads/", files=files)["added"] == len(paths)
    api.settle("web")


def _result(api: Api, path: str, body: object = None, **options: Any) -> Any:
    job = api.finish(api.call("POST", path, body, **options))
    assert job["status"] == "done", job["error"]
    return job["result"]


def _write_image(path: Path, sides: tuple[int, int], seed: int) -> Path:
    """A frame resized to these sides, with a detector's noise in every pixel."""
    frame = simulate(seed, Product.random(seed), defect="none").pixels
    values = np.asarray(Image.fromarray(np.float32(frame / frame.max())).resize(sides))
    noise = np.random.default_rng(seed).normal(0, 100, values.shape)
    Image.fromarray((values * 60_000 + noise).clip(0, 65_535).astype(np.uint16)).save(path)
    return path


def _cpu_of_descendants() -> float:
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = ended.ru_utime + ended.ru_stime
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            seconds += sum(process.cpu_times()[:4])
    return seconds


def measure(size: Size, seed: int) -> dict[str, Any]:
    with TemporaryDirectory() as scratch, Installation(Path(scratch, "home")) as site:
        folder = Path(scratch)
        image = _write_image(folder / "image.tif", size.image, seed)
        commands = time_commands(site, size, seed, folder, image)
        return {"size": asdict(size), "commands": commands, "api": time_api(site, folder, image)}


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--seed", type=int, default=77)
    options = parser.parse_args()
    with TemporaryDirectory() as home:
        figures = {"help": time_help(Installation(Path(home)))}
    report(figures | {name: measure(SIZES[name], options.seed) for name in options.sizes})


if __name__ == "__main__":
    main()

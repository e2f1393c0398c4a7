"""The peak memory of a server's processes on the largest inputs: `python -m benchmarks.memory`. Linux only.

Each input goes to a fresh server. Three images are uploaded and screened, and then all their renditions are
asked for at once. A label file is checked for import; its labels are made up, 100 points each.
"""

import re
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import tifffile
from PIL import Image

from labeling import formats
from labeling.formats.dataset import Dataset, Item
from labeling.imaging.tone import to_8bit
from labeling.simulation.radiographs import simulate
from tests.support.installation import Api, Installation
from tests.support.reporting import option_parser, report
from tests.support.seeds import labels

IMAGES, LONGEST_SECONDS = 3, 3600
# By the module that a child process runs. The others are the web server's.
PROCESSES = {"embedded": "worker", "isolated": "job", "warm_process": "decoder"}


@contextmanager
def peaks(server: psutil.Process) -> Iterator[dict[str, int]]:
    """Megabytes by kind of process."""
    megabytes, over = dict[str, int](), threading.Event()

    def watch() -> None:
        while not over.wait(0.2):
            for process in server.children(recursive=True):
                with suppress(psutil.Error, OSError):
                    command, status = " ".join(process.cmdline()), Path(f"/proc/{process.pid}/status")
                    kind = next((kind for module, kind in PROCESSES.items() if module in command), "web")
                    for kilobytes in re.findall(r"VmHWM:\s*(\d+)", status.read_text()):
                        megabytes[kind] = max(megabytes.get(kind, 0), int(kilobytes) * 1024 // 10**6)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(watch)
        try:
            yield megabytes
        finally:
            over.set()


def upload_images(suffix: str, site: Installation, admin: Api, folder: Path, share: float) -> None:
    side, path = int((150e6 * share) ** 0.5), folder / f"large.{suffix}"
    for seed in range(IMAGES):
        frame = Image.fromarray(to_8bit(simulate(seed).pixels)).convert("F").resize((side, side))
        if suffix == "tif":
            tifffile.imwrite(path, np.asarray(frame) / 256)
        else:
            grey = frame.convert("L")
            Image.merge("RGB", (grey, grey, grey.point(lambda level: level // 2))).save(path)
        with path.open("rb") as file:
            admin.call("POST", "projects/line/uploads/", files={"files": file})
    admin.settle("line", LONGEST_SECONDS)

    def fetch(path: str) -> None:
        with Api(site.url, "") as api:
            api.headers = admin.headers
            while (reply := api.get(path, timeout=LONGEST_SECONDS)).status_code == 503:
                pass
            reply.raise_for_status()

    paths = [f"samples/{n + 1}/{what}/" for n in range(IMAGES) for what in ("thumbnail", "preview", "pixels")]
    with ThreadPoolExecutor(len(paths)) as pool:
        list(pool.map(fetch, paths))


def check_labels(
    format: str, images: int, site: Installation, admin: Api, folder: Path, share: float
) -> None:
    """`images` is about as many as the largest file of this format holds."""
    count = round(images * share)
    site.call("tests.support.seeds.labels:seed", "labeled", count, False)
    shapes = enumerate(labels.made_up_shapes(count))
    items = (Item(f"cell_{n}.png", labels.WIDTH, labels.HEIGHT, own) for n, own in shapes)
    formats.write(format, Dataset("point", {"anode": "anode", "cathode": "cathode"}, items), folder / "out")
    url = "projects/labeled/label-uploads/"
    with max((folder / "out").rglob("*.*"), key=lambda path: path.stat().st_size).open("rb") as file:
        upload = admin.call("POST", url, files={"files": file})
    job = admin.call("POST", f"{url}{upload['id']}/import/", {"target": "gold", "dry_run": True})
    job = admin.finish(job, LONGEST_SECONDS)
    assert (job["result"] or {}).get("images") == count, job


INPUTS: dict[str, Callable[[Installation, Api, Path, float], None]] = {
    "float-tiff": partial(upload_images, "tif"),
    "colour-jpeg": partial(upload_images, "jpg"),
    "csv": partial(check_labels, "csv", 127_000),
    "coco": partial(check_labels, "coco", 25_000),
}


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("--inputs", nargs="+", choices=INPUTS, default=list(INPUTS))
    parser.add_argument("--share", type=float, default=1, help="of the largest size")
    options, figures = parser.parse_args(), {}
    for name in options.inputs:
        with TemporaryDirectory() as folder, Installation(Path(folder, "home")) as site:
            site.run("project", "create", "line")
            admin = site.accounts("line", admin="admin")["admin"]
            with peaks(psutil.Process(site.serve().pid)) as figures[name]:
                INPUTS[name](site, admin, Path(folder), options.share)
    report(figures)


if __name__ == "__main__":
    main()

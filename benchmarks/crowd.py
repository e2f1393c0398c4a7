"""Latency with 100 annotators at a human pace while a training round runs, on the default install.

    python -m benchmarks.crowd [--images 10000 100000]

Each scripted annotator spends about 15 seconds on an image, and does what the editor does: takes it,
fetches its preview and pixels, saves three drafts and submits. The work is the same at every size, and the
dearest kind: each image is rendered anew, and each answer is the last of its round.
"""

import os
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from tests.support.installation import Api, Installation, wait_until
from tests.support.reporting import option_parser, report

ANNOTATORS, DRAFTS, SECONDS_AN_IMAGE = 100, 3, 15
TRAINING_GOLD = 20
# Half of them wait for a last answer, which is enough for a minute.
OPEN_ROUNDS = 1000


def annotate(api: Api, random: Random, until: float, times: dict[str, list[float]]) -> None:
    def timed(name: str, method: str, path: str, body: object = None) -> Any:
        start = time.perf_counter()
        response = api.request(method, path, json=body)
        times[name].append(time.perf_counter() - start)
        response.raise_for_status()
        return response

    def think(seconds: float) -> bool:
        time.sleep(max(min(seconds, until - time.monotonic()), 0))
        return time.monotonic() < until

    pause = SECONDS_AN_IMAGE / (DRAFTS + 1)
    think(random.uniform(0, SECONDS_AN_IMAGE))
    while time.monotonic() < until:
        task = timed("next", "POST", "projects/crowd/next/", {}).json()["task"]
        work = {"shapes": task["prelabel"]["shapes"] if task["prelabel"] else {}}
        for rendition in ("preview", "pixels"):
            timed(rendition, "GET", f"samples/{task['image']['id']}/{rendition}/")
        for version in range(DRAFTS):
            if think(random.uniform(0.5, 1.5) * pause):
                timed("draft", "PUT", f"seats/{task['id']}/draft/", work | {"draft_version": version})
        if think(pause):
            timed("submit", "POST", f"seats/{task['id']}/answer/", work)


def measure(images: int, seconds: float, folder: Path) -> dict[str, Any]:
    with Installation(folder / "home") as site:
        site.run("project", "create", "training")
        site.run("simulate", folder / "gold", "--count", TRAINING_GOLD, "--seed", 1)
        site.run("import", "training", folder / "gold", "--as", "gold")
        site.evaluate(f"from tests.support.seeds.seeding import seed; seed('crowd', {images}, {OPEN_ROUNDS})")
        admin, *crowd = site.accounts(
            "crowd", admin="admin", **{f"annotator{n}": "annotator" for n in range(ANNOTATORS)}
        ).values()
        site.serve()
        # Neither the review that new members set off nor writing out the seeded rows is what is measured.
        admin.settle("crowd")
        os.sync()
        training = admin.call("POST", "projects/training/models/", {"steps": 100_000})["job"]
        steps_before = wait_until(lambda: admin.call("GET", f"jobs/{training['id']}/")["done"], 300)

        times: dict[str, list[float]] = defaultdict(list)
        until = time.monotonic() + seconds
        with ThreadPoolExecutor(ANNOTATORS) as pool:
            list(pool.map(lambda n: annotate(crowd[n], Random(n), until, times), range(ANNOTATORS)))
        steps = admin.call("GET", f"jobs/{training['id']}/")["done"] - steps_before
    every = [seconds for named in times.values() for seconds in named]
    return {
        "requests": len(every),
        "training_steps_meanwhile": steps,
        "p50_ms": round(1000 * float(np.median(every)), 1),
        "p95_ms": _p95(every),
        "p95_ms_by_request": {name: _p95(named) for name, named in times.items()},
    }


def _p95(times: list[float]) -> float:
    return round(1000 * float(np.percentile(times, 95)), 1)


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("--images", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--seconds", type=float, default=45)
    options = parser.parse_args()
    figures = {}
    for images in options.images:
        with TemporaryDirectory() as folder:
            figures[str(images)] = measure(images, options.seconds, Path(folder))
    report(figures)


if __name__ == "__main__":
    main()

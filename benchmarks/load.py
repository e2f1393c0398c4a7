"""How long 100 annotators wait while the server does its heaviest work: `python -m benchmarks.load`.

Each scripted annotator spends about 15 seconds on an image, and does what the editor does: takes it, fetches
its preview and pixels, saves three drafts and submits. The work is the dearest kind: each image is rendered
anew, and each answer is the last of its round. The frames are simulated, and the imported labels are made up,
61 points each.

The import and the backup are timed from start to end, and the others for `--seconds`. It uses
PLATEMARK_DATABASE_URL, which must be an empty database, or else SQLite.
"""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from tests.support.installation import Api, Installation, wait_until
from tests.support.reporting import option_parser, report

ANNOTATORS, DRAFTS, SECONDS_AN_IMAGE = 100, 3, 15
CALLERS = 48
LEARNERS, TRAINING_GOLD = ("first", "second"), 20
CROWD_IMAGES = 40_000


class Request(NamedTuple):
    name: str
    sent_at: float
    seconds: float


class Crowd:
    """Annotators who work until the block ends."""

    def __init__(self, clients: list[Api]) -> None:
        self.clients, self.requests, self._over = clients, list[Request](), threading.Event()

    @contextmanager
    def at_work(self) -> Iterator[None]:
        with ThreadPoolExecutor(len(self.clients)) as pool:
            working = [pool.submit(self._annotate, api, Random(n)) for n, api in enumerate(self.clients)]
            try:
                yield
            finally:
                self._over.set()
        for annotator in working:
            annotator.result()

    def waits(self, start: float, end: float) -> dict[str, float]:
        seconds = [request.seconds for request in self.requests if start <= request.sent_at < end]
        levels = np.percentile(seconds, (50, 95, 100)) * 1000
        return {
            "seconds": round(end - start, 1),
            "requests": len(seconds),
            **dict(zip(("p50_ms", "p95_ms", "longest_ms"), map(round, levels), strict=True)),
        }

    def _annotate(self, api: Api, random: Random) -> None:
        def timed(name: str, method: str, path: str, body: object = None) -> Any:
            start = time.monotonic()
            response = api.request(method, path, json=body)
            self.requests.append(Request(name, start, time.monotonic() - start))
            response.raise_for_status()
            return response

        pause = SECONDS_AN_IMAGE / (DRAFTS + 1)
        self._over.wait(random.uniform(0, SECONDS_AN_IMAGE))
        while not self._over.is_set():
            task = timed("next", "POST", "projects/crowd/next/", {}).json()["task"]
            assert task, "The annotators have run out of images."
            work = {"shapes": task["prelabel"]["shapes"] if task["prelabel"] else {}}
            for rendition in ("preview", "pixels"):
                timed(rendition, "GET", f"samples/{task['image']['id']}/{rendition}/")
            for version in range(DRAFTS):
                if not self._over.wait(random.uniform(0.5, 1.5) * pause):
                    timed("draft", "PUT", f"seats/{task['id']}/draft/", work | {"draft_version": version})
            if not self._over.wait(pause):
                timed("submit", "POST", f"seats/{task['id']}/answer/", work)


# What a load got done. It is asked when the timing starts, and answers when that is to end.
Watch = Callable[[], dict[str, float]]


@dataclass
class Loads:
    """Each method sets one load going, yields how to watch it, and ends it."""

    site: Installation
    admin: Api
    folder: Path
    seconds: float

    @contextmanager
    def nothing(self) -> Iterator[Watch]:
        yield lambda: self._growth(dict)

    @contextmanager
    def inspecting(self) -> Iterator[Watch]:
        frame = min((self.folder / "gold").rglob("*.png")).read_bytes()
        counts, over = {"inspected": 0, "refused": 0}, threading.Event()

        def call() -> None:
            with Api(self.site.url, "") as api:
                api.headers = self.admin.headers
                while not over.is_set():
                    reply = api.post(f"projects/{LEARNERS[0]}/inspect/", files={"file": ("a.png", frame)})
                    assert reply.status_code in (200, 429), reply.text
                    counts["inspected" if reply.ok else "refused"] += 1
                    over.wait(float(reply.headers.get("Retry-After", 0)))

        with ThreadPoolExecutor(CALLERS) as pool:
            callers = [pool.submit(call) for _ in range(CALLERS)]
            try:
                wait_until(lambda: counts["inspected"], 300)
                yield lambda: self._growth(counts.copy)
            finally:
                over.set()
        for caller in callers:
            caller.result()

    @contextmanager
    def training(self) -> Iterator[Watch]:
        request = {"steps": 100_000}
        jobs = [self.admin.call("POST", f"projects/{slug}/models/", request)["job"] for slug in LEARNERS]
        wait_until(lambda: all(map(self._done, jobs)), 300)
        yield lambda: self._growth(lambda: {"steps": sum(map(self._done, jobs))})
        for job in jobs:
            self.admin.call("POST", f"jobs/{job['id']}/cancel/")

    @contextmanager
    def importing(self) -> Iterator[Watch]:
        def whole() -> dict[str, float]:
            url = "projects/imported/label-uploads/"
            with (self.folder / "labels/labels.csv").open("rb") as file:
                upload = self.admin.call("POST", url, files={"files": file})
            job = self.admin.call("POST", f"{url}{upload['id']}/import/", {"target": "gold"})
            while job["status"] in ("queued", "running"):
                time.sleep(0.5)
                job = self.admin.call("GET", f"jobs/{job['id']}/")
            assert (job["result"] or {}).get("is_applied"), job
            return {"labels": job["result"]["images"]}

        yield whole

    @contextmanager
    def backup(self) -> Iterator[Watch]:
        with TemporaryDirectory(dir=self.folder) as backups:
            yield lambda: {"rows": self.site.run("backup", backups)[0]["rows"]}

    @contextmanager
    def purging(self) -> Iterator[Watch]:
        [deletion] = self.admin.call("GET", "projects/purged/trash/")
        job = self.admin.call("POST", f"trash/{deletion['id']}/purge/", {})
        yield lambda: self._growth(lambda: {"images": self._done(job)})
        self.admin.call("POST", f"jobs/{job['id']}/cancel/")

    def _done(self, job: dict[str, Any]) -> int:
        job = self.admin.call("GET", f"jobs/{job['id']}/")
        assert not job["error"], job["error"]
        return int(job["done"])

    def _growth(self, counts: Callable[[], dict[str, int]]) -> dict[str, float]:
        before = counts()
        time.sleep(self.seconds)
        return {name: count - before[name] for name, count in counts().items()}


LOADS: dict[str, Callable[[Loads], AbstractContextManager[Watch]]] = {
    "nothing": Loads.nothing,
    "inspecting": Loads.inspecting,
    "training": Loads.training,
    "backup": Loads.backup,
    "purge": Loads.purging,
    "import": Loads.importing,
}


def prepare(site: Installation, folder: Path, images: int) -> None:
    site.run("simulate", folder / "gold", "--count", TRAINING_GOLD, "--seed", 1)
    for slug in LEARNERS:
        site.run("project", "create", slug)
        site.run("import", slug, folder / "gold", "--as", "gold")
    crowd = min(CROWD_IMAGES, images)
    site.call("tests.support.seeds.load:seed_work", "crowd", crowd)
    site.call("tests.support.seeds.load:seed_import", "imported", images, str(folder / "labels"))
    site.call("tests.support.seeds.load:seed_trash", "purged", images)
    roles = {"admin": "admin"} | {f"annotator{n}": "annotator" for n in range(ANNOTATORS)}
    tokens = site.call("tests.support.seeds.accounts:create_tokens", "crowd", roles)
    # The review that new members set off is not what is measured.
    site.call("tests.support.cast:run_jobs")
    (folder / "tokens").write_text("\n".join(tokens.values()))


def measure(site: Installation, folder: Path, names: list[str], seconds: float) -> dict[str, Any]:
    admin, *clients = (Api(site.url, token) for token in (folder / "tokens").read_text().split())
    site.serve()
    os.sync()
    crowd, loads, timings = Crowd(clients), Loads(site, admin, folder, seconds), {}
    with crowd.at_work():
        wait_until(lambda: any(request.name == "submit" for request in crowd.requests))
        for name in names:
            with LOADS[name](loads) as watch:
                start, done = time.monotonic(), watch()
                timings[name] = start, time.monotonic(), done
            print(name, crowd.waits(start, timings[name][1]), done, file=sys.stderr)
    return {name: crowd.waits(start, end) | done for name, (start, end, done) in timings.items()}


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("--images", type=int, default=100_000, help="to import labels for, and to purge")
    parser.add_argument("--during", nargs="*", choices=LOADS, default=list(LOADS))
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--folder", type=Path, help="keep the installation here, or use the one that is")
    options = parser.parse_args()
    database = {name: value for name, value in os.environ.items() if name == "PLATEMARK_DATABASE_URL"}
    with TemporaryDirectory() as temporary:
        folder = options.folder or Path(temporary)
        with Installation(folder / "home", database) as site:
            if not (folder / "tokens").exists():
                prepare(site, folder, options.images)
            if options.during:
                report(measure(site, folder, options.during, options.seconds))


if __name__ == "__main__":
    main()

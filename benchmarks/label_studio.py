"""Label Studio on its pip default, doing the work that `benchmarks.workflow` gives Platemark.

    python -m benchmarks.label_studio PATH/TO/bin/label-studio [--images N]

It needs an environment of its own, since its dependencies clash with ours.
"""

import itertools
import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import requests

from annotation.bulk import batched
from labeling.shapes import Shapes
from tests.support.installation import free_port, kill_tree, wait_until
from tests.support.reporting import option_parser, report
from tests.support.seeds.labels import HEIGHT, WIDTH, made_up_shapes

CLIENTS, ANSWERS_PER_IMAGE, TASKS_PER_REQUEST = 8, 3, 500
# The answers agree, but no two near in time are the same, so that no cache can spare a comparison.
DISTINCT_ANSWERS = 499
LABEL_CONFIG = """
<View>
  <Image name="frame" value="$image"/>
  <KeyPointLabels name="tips" toName="frame"><Label value="anode"/><Label value="cathode"/></KeyPointLabels>
</View>
"""
# Otherwise it reports to its makers, and asks them for news.
OFFLINE = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
}


class Account(requests.Session):
    """Signs up, and stays signed in."""

    def __init__(self, url: str, name: str) -> None:
        super().__init__()
        self.url, self.trust_env = url, False
        self.get(f"{url}/user/signup/")
        form = {"email": f"{name}@example.test", "password": "a benchmark's own", "how_find_us": "Other"}
        self.post(f"{url}/user/signup/", form | {"csrfmiddlewaretoken": self.cookies["csrftoken"]})

    def call(self, method: str, path: str, body: str | None = None) -> Any:
        headers = {"Content-Type": "application/json"}
        reply = self.request(method, f"{self.url}/api/{path}", data=body, headers=headers, timeout=600)
        reply.raise_for_status()
        return reply.json()


@contextmanager
def running(command: str, folder: Path) -> Iterator[str]:
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    folders = dict.fromkeys(("LABEL_STUDIO_BASE_DATA_DIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"), str(folder))
    inherited = {
        name: value for name, value in os.environ.items() if not name.startswith(("DJANGO", "PYTHON"))
    }
    process = subprocess.Popen(
        [command, "start", "--no-browser", "--internal-host", "127.0.0.1", "--port", str(port)],
        env=inherited | OFFLINE | folders,
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )

    def answers() -> bool:
        if process.poll() is not None:
            raise RuntimeError(f"Label Studio ended with status {process.returncode}.")
        with suppress(requests.ConnectionError), requests.Session() as session:
            session.trust_env = False
            return session.get(f"{url}/user/login/", timeout=120).ok
        return False

    try:
        wait_until(answers, 500)
        yield url
    finally:
        kill_tree(process)


def regions(shapes: Shapes) -> list[dict[str, Any]]:
    common = {"type": "keypointlabels", "from_name": "tips", "to_name": "frame"}
    size = {"original_width": WIDTH, "original_height": HEIGHT}
    return [
        {
            **common,
            **size,
            "id": f"{key}{number}",
            "value": {"x": 100 * x / WIDTH, "y": 100 * y / HEIGHT, "width": 0.2, "keypointlabels": [key]},
        }
        for key, points in shapes.items()
        for number, (x, y) in enumerate(points.tolist())
    ]


def import_seconds(admin: Account, project: int, images: int) -> float:
    """Only attaching the predictions is timed: on both sides, the images are in the project beforehand."""
    tasks = [{"image": f"/data/upload/cell_{number}.png"} for number in range(images)]
    created = admin.call("POST", f"projects/{project}/import?return_task_ids=true", json.dumps(tasks))
    shapes = made_up_shapes(images)
    bodies = [
        json.dumps([{"task": id, "model_version": "made-up", "result": regions(next(shapes))} for id in ids])
        for ids in batched(created["task_ids"], TASKS_PER_REQUEST)
    ]
    start = time.perf_counter()
    replies = [admin.call("POST", f"projects/{project}/import/predictions", body) for body in bodies]
    seconds = time.perf_counter() - start
    assert sum(reply["created"] for reply in replies) == images
    return round(seconds, 2)


def cycles_per_second(clients: Sequence[Any], cycle: Callable[[Any], bool], seconds: float) -> float:
    """Each client repeats `cycle`, which says whether its answer was taken. Both sides are timed by this."""
    start = time.perf_counter()

    def work(client: Any) -> int:
        cycles = 0
        while time.perf_counter() - start < seconds:
            cycles += cycle(client)
        return cycles

    with ThreadPoolExecutor(len(clients)) as pool:
        return round(sum(pool.map(work, clients)) / (time.perf_counter() - start), 1)


def measure(command: str, images: int, seconds: float) -> dict[str, Any]:
    answers = itertools.cycle(
        [
            json.dumps({"result": regions(shapes), "lead_time": 60})
            for shapes in made_up_shapes(DISTINCT_ANSWERS)
        ]
    )
    answered: list[int] = []
    failures: list[str] = []

    def cycle(account: Account) -> bool:
        try:
            task = account.call("GET", f"projects/{project}/next")
            assert len(task["predictions"][0]["result"]) == 100
            account.call("POST", f"tasks/{task['id']}/annotations?project={project}", next(answers))
        except requests.HTTPError as error:
            failures.append(str(error))
            return False
        answered.append(task["id"])
        return True

    with TemporaryDirectory() as folder, running(command, Path(folder)) as url:
        admin, *clients = (Account(url, f"person{number}") for number in range(CLIENTS + 1))
        settings = {"title": "Cells", "label_config": LABEL_CONFIG, "maximum_annotations": ANSWERS_PER_IMAGE}
        project = admin.call("POST", "projects", json.dumps(settings))["id"]
        figures = {
            "version": admin.call("GET", "version")["release"],
            "import_s": import_seconds(admin, project, images),
        }
        shown = {"model_version": "made-up", "show_collab_predictions": True}
        admin.call("PATCH", f"projects/{project}", json.dumps(shown))
        figures["cycles_per_s_one_client"] = cycles_per_second(clients[:1], cycle, seconds / 6)
        figures["cycles_per_s"] = cycles_per_second(clients, cycle, seconds)
    overfilled = sum(answered.count(task) > ANSWERS_PER_IMAGE for task in set(answered))
    return figures | {"overfilled": overfilled, "rounds": len(set(answered)), "failed_cycles": len(failures)}


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("command")
    parser.add_argument("--images", type=int, default=10_000)
    parser.add_argument("--seconds", type=float, default=30)
    options = parser.parse_args()
    report(measure(options.command, options.images, options.seconds))


if __name__ == "__main__":
    main()

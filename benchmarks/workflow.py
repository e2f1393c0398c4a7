"""Taking and answering images over real HTTP, on the default install with 10,000 images of 100 points.

    python -m benchmarks.workflow [--label-studio PYTHON]

PYTHON is the interpreter of an environment with `label-studio` and `psutil`. With it, the peer's own script
runs first, and the ratios are reported too. Both use eight `requests` clients on the server's machine.
"""

import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.export import import_seconds
from labeling.shapes import to_json
from tests.support.installation import Api, Installation
from tests.support.paths import DATA
from tests.support.reporting import option_parser, report
from tests.support.seeds.labels import made_up_shapes

CLIENTS = 8
# The project is named for the format in which its pre-labels arrive.
SLUG = "coco"
COUNT_OVERFILLED = """
from django.db.models import Count
from annotation.models import Seat
answers = Seat.objects.filter(task="label", status="answered").values("round").annotate(count=Count("id"))
print([answers.filter(count__gt=3).count(), answers.count()])
"""


def cycles_per_second(clients: list[Api], seconds: float) -> float:
    body = json.dumps({"shapes": to_json(next(made_up_shapes(1))), "active_seconds": 60})
    start = time.perf_counter()

    def work(api: Api) -> int:
        cycles = 0
        while time.perf_counter() - start < seconds:
            task = api.call("POST", f"projects/{SLUG}/next/", {})["task"]
            assert sum(map(len, task["prelabel"]["shapes"].values())) == 100
            api.call(
                "POST", f"seats/{task['id']}/answer/", data=body, headers={"Content-Type": "application/json"}
            )
            cycles += 1
        return cycles

    with ThreadPoolExecutor(len(clients)) as pool:
        return round(sum(pool.map(work, clients)) / (time.perf_counter() - start), 1)


def ours(images: int, seconds: float, folder: Path) -> dict[str, Any]:
    with Installation(folder / "home") as site:
        site.run("project", "list")
        site.evaluate(f"from tests.support.seeds.labels import seed; seed({SLUG!r}, {images}, False)")
        admin, *clients = site.accounts(
            SLUG, admin="admin", **{f"annotator{n}": "annotator" for n in range(CLIENTS)}
        ).values()
        site.serve()
        admin.call("PATCH", f"projects/{SLUG}/", {"policy": {"audit_share": 0}})
        figures = {
            "import_s": import_seconds(admin, SLUG, images, folder),
            "cycles_per_s_one_client": cycles_per_second(clients[:1], seconds / 6),
            "cycles_per_s": cycles_per_second(clients, seconds),
        }
        overfilled, rounds = json.loads(site.evaluate(COUNT_OVERFILLED))
    return figures | {"overfilled": overfilled, "rounds": rounds}


def theirs(python: str, images: int, folder: Path) -> dict[str, Any]:
    script, out = DATA.parent / "peers" / "label_studio_bench.py", folder / "peer.json"
    subprocess.run([python, script, str(images), "--export-tasks", "0", "--out", out], check=True, stdout=2)
    measured = json.loads(out.read_text())
    answers_per_task = measured["overlap"]["stored_per_task"]
    return {
        "version": measured["version"],
        "import_s": measured["import"]["wall_s"],
        "cycles_per_s_one_client": measured["1_client"]["cycles_s"],
        "cycles_per_s": measured["8_clients"]["cycles_s"],
        "overfilled": sum(tasks for answers, tasks in answers_per_task.items() if int(answers) > 3),
        "rounds": sum(answers_per_task.values()),
    }


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("--images", type=int, default=10_000)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--label-studio", metavar="PYTHON")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        peer = options.label_studio and theirs(options.label_studio, options.images, Path(folder))
        figures = ours(options.images, options.seconds, Path(folder))
    if peer:
        figures["label_studio"] = peer
        figures["cycles_ratio"] = round(figures["cycles_per_s"] / peer["cycles_per_s"], 1)
        figures["import_ratio"] = round(peer["import_s"] / figures["import_s"], 1)
    report(figures)


if __name__ == "__main__":
    main()

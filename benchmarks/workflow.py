"""Taking and answering images over real HTTP, on the default install with 10,000 images of 100 points.

    python -m benchmarks.workflow [--label-studio PATH/TO/bin/label-studio]

With that option, Label Studio does the same work first, and the ratios are reported too. Both have eight
`requests` clients on the server's machine. The import attaches pre-labels to images that are there already.
"""

import itertools
import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.export import import_seconds
from benchmarks.label_studio import ANSWERS_PER_IMAGE, CLIENTS, DISTINCT_ANSWERS, cycles_per_second, measure
from labeling.shapes import to_json
from tests.support.installation import Api, Installation
from tests.support.reporting import option_parser, report
from tests.support.seeds.labels import made_up_shapes

# The project is named for the format in which its pre-labels arrive.
SLUG = "coco"
ANSWERS = itertools.cycle(
    [
        json.dumps({"shapes": to_json(shapes), "active_seconds": 60})
        for shapes in made_up_shapes(DISTINCT_ANSWERS)
    ]
)


def cycle(api: Api) -> bool:
    task = api.call("POST", f"projects/{SLUG}/next/", {})["task"]
    assert sum(map(len, task["prelabel"]["shapes"].values())) == 100
    api.call(
        "POST",
        f"seats/{task['id']}/answer/",
        data=next(ANSWERS),
        headers={"Content-Type": "application/json"},
    )
    return True


def ours(images: int, seconds: float, folder: Path) -> dict[str, Any]:
    with Installation(folder / "home") as site:
        site.run("project", "list")
        site.call("tests.support.seeds.labels:seed", SLUG, images, False)
        admin, *clients = site.accounts(
            SLUG, admin="admin", **{f"annotator{n}": "annotator" for n in range(CLIENTS)}
        ).values()
        site.serve()
        admin.call("PATCH", f"projects/{SLUG}/", {"policy": {"audit_share": 0}})
        figures = {
            "import_s": import_seconds(admin, SLUG, images, folder),
            "cycles_per_s_one_client": cycles_per_second(clients[:1], cycle, seconds / 6),
            "cycles_per_s": cycles_per_second(clients, cycle, seconds),
        }
        answers = site.call("tests.support.seeds.rows:answers_per_round")
    return figures | {
        "overfilled": sum(count > ANSWERS_PER_IMAGE for count in answers),
        "rounds": len(answers),
    }


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("--images", type=int, default=10_000)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--label-studio", metavar="COMMAND")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        peer = options.label_studio and measure(options.label_studio, options.images, options.seconds)
        figures = ours(options.images, options.seconds, Path(folder))
    if peer:
        figures["label_studio"] = peer
        figures["cycles_ratio"] = round(figures["cycles_per_s"] / peer["cycles_per_s"], 1)
        figures["import_ratio"] = round(peer["import_s"] / figures["import_s"], 1)
    report(figures)


if __name__ == "__main__":
    main()

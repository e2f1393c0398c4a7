"""How long each admin page waits for its data, at 100,000 images and 300,000 answers.

    python -m benchmarks.dashboards [--images N]

It uses the database in PLATEMARK_DATABASE_URL, which must be empty, or else SQLite in a temporary folder.
A figure is the median of several requests to a real server, in milliseconds.
"""

import os
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from tests.support.installation import Api, Installation
from tests.support.page_requests import SLUG, requests_of_pages
from tests.support.reporting import option_parser, report

TARGET_MS = 200
REPEATS = 7


def milliseconds(api: Api, path: str) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        api.get(path).raise_for_status()
        times.append(time.perf_counter() - start)
    return round(median(times) * 1000, 1)


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("--images", type=int, default=100_000)
    images = parser.parse_args().images
    url = os.environ.get("PLATEMARK_DATABASE_URL", "")
    with (
        TemporaryDirectory() as folder,
        Installation(Path(folder), {"PLATEMARK_DATABASE_URL": url}) as installation,
    ):
        installation.run("project", "create", "empty")  # any command prepares the database
        installation.call("tests.support.seeds.seeding:seed", SLUG, images)
        answers = installation.call("tests.support.seeds.rows:count_answers")
        api = installation.accounts(SLUG, admin="admin")["admin"]
        installation.serve()
        members = api.call("GET", f"projects/{SLUG}/members/")
        annotator = next(member["id"] for member in members if member["role"] == "annotator")
        sample = api.call("GET", f"projects/{SLUG}/samples/?annotator={annotator}")["images"][0]["id"]
        pages = requests_of_pages(images, annotator, sample)
        figures = {name: milliseconds(api, path) for name, path in pages.items()}
    report(
        {
            "database": url.partition(":")[0] or "sqlite",
            "images": images,
            "answers": answers,
            "milliseconds": figures,
            "slowest_ms": max(figures.values()),
            "target_ms": TARGET_MS,
        }
    )


if __name__ == "__main__":
    main()

"""The Line page with five million inspections, and how fast a station's results are taken in.

    python -m benchmarks.line [--inspections N]

It uses the database in PLATEMARK_DATABASE_URL, which must be empty, or else SQLite in a temporary folder.
The inspections are made up, and spread evenly over 90 days and four stations.
"""

import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import requests

from benchmarks.dashboards import milliseconds
from tests.support.installation import Installation
from tests.support.reporting import option_parser, report
from tests.support.seeds.results import made_up_result

TARGET_MS, TARGET_PER_SECOND = 300, 200
BATCH = 200
REQUESTS = {
    "figures, 24 hours": "line/",
    "figures, 7 days": "line/?days=7",
    "figures, 30 days": "line/?days=30",
    "newest": "line/inspections/?days=30",
    "newest NG": "line/inspections/?days=30&verdict=NG",
    "a cell": "line/cell/?serial=SN00000007",
    "stations": "stations/",
}


def results_per_second(url: str, token: str, count: int) -> float:
    batches = [[made_up_result(first + n) for n in range(BATCH)] for first in range(0, count, BATCH)]
    with requests.Session() as session:
        session.headers["Authorization"] = f"Bearer {token}"
        start = time.perf_counter()
        for batch in batches:
            assert not session.post(f"{url}/api/station/results/", json={"results": batch}).json()["refused"]
        return round(BATCH * len(batches) / (time.perf_counter() - start))


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("--inspections", type=int, default=5_000_000)
    count = parser.parse_args().inspections
    url = os.environ.get("PLATEMARK_DATABASE_URL", "")
    with (
        TemporaryDirectory() as folder,
        Installation(Path(folder), {"PLATEMARK_DATABASE_URL": url}) as installation,
    ):
        installation.run("project", "create", "line")
        installation.evaluate(f"from tests.support.seeds.line import seed; seed('line', {count})")
        api = installation.accounts("line", admin="admin")["admin"]
        installation.serve()
        figures = {name: milliseconds(api, f"projects/line/{path}") for name, path in REQUESTS.items()}
        token = api.call("POST", "projects/line/stations/", {"name": "Benchmark"})["token"]
        rate = results_per_second(installation.url, token, min(count, 10_000))
    report(
        {
            "database": url.partition(":")[0] or "sqlite",
            "inspections": count,
            "milliseconds": figures,
            "slowest_ms": max(figures.values()),
            "target_ms": TARGET_MS,
            "results_per_second": rate,
            "target_per_second": TARGET_PER_SECOND,
        }
    )


if __name__ == "__main__":
    main()

"""The Line page with five million inspections, and how fast a station's results are taken in.

    python -m benchmarks.line [--inspections N]

It uses the database in PLATEMARK_DATABASE_URL, or else SQLite in a temporary folder. That database must be
empty, or one that an earlier run has filled. The inspections are made up, and spread evenly over 90 days
and four stations.
"""

import os
import secrets
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.dashboards import milliseconds
from platemark_station.link import RESULTS_PER_REQUEST
from tests.support.installation import Api, Installation
from tests.support.reporting import option_parser, report
from tests.support.seeds.results import made_up_result

TARGET_MS, TARGET_PER_SECOND = 300, 200
RESULTS = 3000
REQUESTS = {
    "figures, 24 hours": "line/",
    "figures, 7 days": "line/?days=7",
    "figures, 30 days": "line/?days=30",
    "figures, 92 days": "line/?days=92",
    "newest": "line/inspections/?days=30",
    "newest NG": "line/inspections/?days=30&verdict=NG",
    "newest NG of a station": "line/inspections/?days=30&verdict=NG&station=2",
    "newest of a product last made a month ago": "line/inspections/?days=30&product=Trial",
    "newest NG of that product": "line/inspections/?days=30&product=Trial&verdict=NG",
    "that product at a station that never made it": "line/inspections/?days=30&product=Trial&station=2",
    "a cell": "line/cell/?serial=SN00000007",
    "stations": "stations/",
}


def results_per_second(station: Api, count: int, at_once: int) -> int:
    batches = [[made_up_result(first + n) for n in range(at_once)] for first in range(0, count, at_once)]
    start = time.perf_counter()
    for batch in batches:
        assert not station.call("POST", "station/results/", {"results": batch})["refused"]
    return round(count / (time.perf_counter() - start))


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("--inspections", type=int, default=5_000_000)
    wanted = parser.parse_args().inspections
    url, name = os.environ.get("PLATEMARK_DATABASE_URL", ""), f"benchmark-{secrets.token_hex(4)}"
    with (
        TemporaryDirectory() as folder,
        Installation(Path(folder), {"PLATEMARK_DATABASE_URL": url}) as installation,
    ):
        if not installation.run("project", "list"):
            installation.run("project", "create", "line")
        count = installation.call("tests.support.seeds.line:seed", "line", wanted)
        [api] = installation.accounts("line", **{name: "admin"}).values()
        installation.serve()
        figures = {title: milliseconds(api, f"projects/line/{path}") for title, path in REQUESTS.items()}
        station = Api(installation.url, api.call("POST", "projects/line/stations/", {"name": name})["token"])
        rate = results_per_second(station, RESULTS, RESULTS_PER_REQUEST)
        singly = results_per_second(station, 200, 1)
    report(
        {
            "database": url.partition(":")[0] or "sqlite",
            "inspections": count,
            "milliseconds": figures,
            "slowest_ms": max(figures.values()),
            "target_ms": TARGET_MS,
            "results_per_second": rate,
            "target_per_second": TARGET_PER_SECOND,
            "results_per_second_sent_singly": singly,
        }
    )


if __name__ == "__main__":
    main()

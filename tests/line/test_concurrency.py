import math
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.installation import Api
from tests.support.line import result


def places_open_now():
    """Of the day's 40 for doubted frames. The server keeps UTC."""
    return math.ceil(20 + 20 * (time.time() / 86_400 % 1))


@pytest.mark.parametrize("installation", ["postgres"], indirect=True)
def test_batches_that_overlap_in_time_and_content_count_each_result_once(installation):
    installation.environment["PLATEMARK_TIME_ZONE"] = "UTC"
    installation.run("project", "create", "line")
    admin = installation.accounts("line", admin="admin")["admin"]
    installation.serve()
    token = admin.call("POST", "projects/line/stations/", {"name": "X-ray"})["token"]
    results = [result("RECHECK", has_frame=True, anode_count=n) for n in range(120)]

    def send(first):
        with Api(installation.url, token) as station:
            return station.call("POST", "station/results/", {"results": results[first : first + 50]})

    open_before = places_open_now()
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(send, range(0, 80, 10)))
    assert admin.call("GET", "projects/line/line/")["total"] == {"ok": 0, "ng": 0, "recheck": 120}
    wanted = {key for reply in replies for key in reply["wanted_frames"]}
    assert len(wanted) in (open_before, places_open_now())

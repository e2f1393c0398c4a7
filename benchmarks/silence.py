"""How long requests take while PostgreSQL, S3 or Redis is frozen: `python -m benchmarks.silence`.

Each service is behind a relay on loopback, which stops passing data on. Many requests are then sent at once,
more than the server has threads for. S3 is moto's server.
"""

import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from requests import Response

from labeling.formats.images import png
from tests.support.freezing import Relay
from tests.support.installation import Api, Installation, wait_until
from tests.support.reporting import option_parser, report
from tests.support.servers import S3, Postgres, Redis

Ask = Callable[[Api], Response]

FRAME = png(np.zeros((64, 64), np.uint8))
ASKED: dict[str, Ask] = {
    "projects": lambda api: api.get("projects/"),
    "health": lambda api: api.get("health/"),
    "upload": lambda api: api.post("projects/line/uploads/", files={"files": ("a.png", FRAME)}),
}


def while_frozen(relay: Relay, admin: Api, requests: int) -> dict[str, Any]:
    def timed(name: str) -> tuple[str, float]:
        with Api(admin.url, "") as api:
            api.headers, start = admin.headers, time.monotonic()
            return f"{name} {ASKED[name](api).status_code}", time.monotonic() - start

    def all_at_once() -> list[tuple[str, float]]:
        with ThreadPoolExecutor(requests) as pool:
            return list(pool.map(timed, [*ASKED] * (requests // len(ASKED))))

    # So that the threads have connections to lose.
    wait_until(lambda: all(answer.split()[1] < "300" for answer, _ in all_at_once()))
    relay.freeze()
    answers, seconds = zip(*all_at_once(), strict=True)
    relay.thaw()
    return {"longest_seconds": round(max(seconds), 1), "answers": Counter(answers)}


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("--requests", type=int, default=48)
    requests = parser.parse_args().requests
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        postgres, s3, redis = (stack.enter_context(server()) for server in (Postgres, S3, Redis))
        services = {"postgres": postgres, "s3": s3, "redis": redis}
        relays = {name: stack.enter_context(Relay(server.port)) for name, server in services.items()}
        settings = s3.environment() | {
            "PLATEMARK_DATABASE_URL": postgres.new_database(),
            "PLATEMARK_REDIS_URL": redis.url(),
            "PLATEMARK_S3_BUCKET": s3.new_bucket(),
            "PLATEMARK_SECRET_KEY": "a benchmark's " * 4,
        }
        for name, server in services.items():
            old, new = f":{server.port}", f":{relays[name].port}"
            settings = {setting: value.replace(old, new) for setting, value in settings.items()}
        site = stack.enter_context(Installation(folder / "home", settings))
        site.run("project", "create", "line")
        admin = site.accounts("line", admin="admin")["admin"]
        site.serve()
        report({name: while_frozen(relay, admin, requests) for name, relay in relays.items()})


if __name__ == "__main__":
    main()

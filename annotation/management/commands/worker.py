from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.conf import settings

from annotation.jobs import runner
from annotation.jobs.handlers import Queue
from annotation.management import base
from annotation.runtime import health


class Command(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--queue", choices=runner.LANES, action="append", help="with Redis (default: both)"
        )
        parser.add_argument("--concurrency", type=base.whole_number(1, 256), help="with Redis: jobs at once")
        parser.add_argument("--beat", action="store_true", help="with Redis: keep the clock instead; run one")

    def handle(
        self, *, queue: list[Queue] | None, concurrency: int | None, beat: bool, **options: Any
    ) -> None:
        health.check_at_start()
        if not settings.REDIS_URL:
            self.say("Taking jobs from the database.")
            with suppress(KeyboardInterrupt):
                runner.run_forever()
            return
        from annotation.celery import CHORE_QUEUE, CHORE_THREADS, app

        lanes = (
            {CHORE_QUEUE: CHORE_THREADS}
            if beat
            else {name: runner.LANES[name] for name in queue or runner.LANES}
        )
        app.start(
            [
                "worker",
                f"--queues={','.join(lanes)}",
                f"--concurrency={concurrency or sum(lanes.values())}",
                f"--hostname={'-'.join(lanes)}@%h",
                *("--without-gossip", "--without-mingle", "--without-heartbeat"),
                *(["--beat"] if beat else []),
            ]
        )

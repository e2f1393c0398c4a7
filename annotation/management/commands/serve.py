from argparse import ArgumentParser
from typing import Any

from annotation.accounts.services.people import setup_code
from annotation.management import base
from annotation.runtime import health, server


class Command(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address_options(parser)
        parser.add_argument(
            "--processes", type=base.whole_number(1, 256), help="web processes (default: one a core, up to 8)"
        )
        parser.add_argument("--no-worker", action="store_true", help="leave jobs to `platemark worker`")

    def handle(self, *, host: str, port: int, processes: int | None, no_worker: bool, **options: Any) -> None:
        health.check_at_start()
        listener = server.listen(host, port)
        url, code = server.address_of(listener), setup_code()
        welcome = f"\nCreate the first admin at {url}/?setup={code}" if code else ""
        self.emit({"url": url, "setup_code": code}, f"Platemark is at {url}{welcome}")
        server.serve(listener, processes, with_worker=not no_worker)


def add_address_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--host", default="127.0.0.1", help="0.0.0.0 lets other machines in (default: this one only)"
    )
    parser.add_argument("--port", type=base.whole_number(0, 65535), default=8000, help="default: 8000")

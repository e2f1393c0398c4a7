import secrets
import sys
import webbrowser
from argparse import ArgumentParser
from threading import Thread
from typing import Any

from django.conf import settings

from annotation.demo.home import whole_demo
from annotation.demo.projects import DEMOS, build
from annotation.demo.team import ROLES, prepare_accounts
from annotation.management import base
from annotation.management.commands.serve import add_address_options
from annotation.runtime import server


class Command(base.Command):
    # Not before a half-built one has been thrown away.
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address_options(parser)
        parser.add_argument("--no-browser", action="store_true", help="do not open a browser")

    def handle(self, *, host: str, port: int, no_browser: bool, **options: Any) -> None:
        listener = server.listen(host, port)
        url, password = server.address_of(listener), secrets.token_hex(6)
        with whole_demo(settings.HOME) as is_built:
            base.prepare_database()
            prepare_accounts(password)
            for demo in () if is_built else DEMOS:
                self.say(f"Simulating the project {demo.slug}...")
                build(demo, self.wait)
        self.emit(
            {"url": url, "accounts": list(ROLES), "password": password, "home": str(settings.HOME)},
            f"\nPlatemark is at {url}\n"
            f"The demo keeps its data apart from yours, in {settings.HOME}\n"
            f"Accounts: {', '.join(ROLES)}\n"
            f"Password for each (new at every start): {password}",
        )
        if sys.stdout.isatty() and not no_browser:
            Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        server.serve(listener)

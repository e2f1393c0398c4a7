import secrets
import sys
import webbrowser
from argparse import ArgumentParser
from threading import Thread
from typing import Any

from annotation import server
from annotation.demo.projects import DEMOS, build
from annotation.demo.team import ROLES, prepare_accounts
from annotation.management import base
from annotation.management.commands.serve import add_address_options
from annotation.models import Project


class Command(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address_options(parser)
        parser.add_argument("--no-browser", action="store_true", help="do not open a browser")

    def handle(self, *, host: str, port: int, no_browser: bool, **options: Any) -> None:
        listener = server.listen(host, port)
        url, password = server.address_of(listener), secrets.token_hex(6)
        prepare_accounts(password)
        for demo in DEMOS:
            if not Project.objects.filter(slug=demo.slug).exists():
                self.say(f"Simulating the project {demo.slug}...")
                build(demo, self.wait)
        self.emit(
            {"url": url, "accounts": list(ROLES), "password": password},
            f"\nPlatemark is at {url}\n"
            f"Accounts: {', '.join(ROLES)}\n"
            f"Password for each (new at every start): {password}",
        )
        if sys.stdout.isatty() and not no_browser:
            Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        server.serve(listener)

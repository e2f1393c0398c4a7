import secrets
import sys
from argparse import ArgumentParser
from getpass import getpass
from typing import Any

from annotation.accounts.services import people
from annotation.management import base
from labeling.errors import InputError


class Command(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("add", help="add an account")
        add.add_argument("--admin", action="store_true", help="make it a site admin")
        password = actions.add_parser(
            "password", help="reset a password, which ends the account's sign-ins and tokens"
        )
        token = actions.add_parser("token", help="make an API token for an account")
        for action in (add, password, token):
            action.add_argument("name")
            base.add_json_option(action)
        for action in (add, password):
            action.add_argument(
                "--password-stdin", action="store_true", help="read the password from standard input"
            )

    def handle(
        self, *, action: str, name: str, admin: bool = False, password_stdin: bool = False, **options: Any
    ) -> None:
        if action == "token":
            _, secret = people.create_token(people.user_named(name), "Command line")
            self.emit({"username": name, "token": secret}, secret)
            return
        given = sys.stdin.readline().rstrip("\r\n") if password_stdin else _ask_for_password()
        password = given if given or password_stdin else secrets.token_urlsafe(12)
        if action == "add":
            people.create_user(name, password, is_site_admin=admin)
        else:
            people.update_user(people.user_named(name), password=password)
        if given:
            self.emit({"username": name}, f"{name} can sign in.")
        else:
            self.emit(
                {"username": name, "password": password}, f"{name} can sign in with the password {password}"
            )


def _ask_for_password() -> str:
    password = getpass("Password (empty for a random one): ") if sys.stdin.isatty() else ""
    if password and password != getpass("Again: "):
        raise InputError("The two passwords differ.")
    return password

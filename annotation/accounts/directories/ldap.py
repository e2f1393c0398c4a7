"""LDAP and Active Directory, through python-ldap."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import ldap
from ldap.cidict import cidict
from ldap.filter import escape_filter_chars, filter_format

from annotation.accounts.directories.identity import TIME_LIMIT_SECONDS, DirectoryUnavailable, Identity
from annotation.runtime.sign_on_settings import Ldap

# OpenLDAP's and Active Directory's.
ID_ATTRIBUTES = ("entryUUID", "objectGUID")
# Active Directory keeps the entry of a disabled account, and sets this bit of `userAccountControl`.
DISABLED = 2
# A server passes over the terms that it does not know. The last is Active Directory's, for nested groups.
GROUP_FILTER = "(|(member=%s)(uniqueMember=%s)(memberUid=%s)(member:1.2.840.113556.1.4.1941:=%s))"
ESCAPE_EVERY_BYTE = 2


class Directory:
    def __init__(self, config: Ldap) -> None:
        self.config = config

    def sign_in(self, username: str, password: str) -> Identity | None:
        # A bind with an empty password is anonymous, and succeeds.
        if not password:
            return None
        with self._connection() as connection:
            found = self._find(connection, filter_format("%s=%s", [self.config.name_attribute, username]))
            # Servers ignore some spaces and marks. Such spellings would each get their own ten guesses.
            if not found or found[1].username.lower() != username.lower():
                return None
            try:
                connection.simple_bind_s(found[0], password)
            except ldap.INVALID_CREDENTIALS:
                return None
            return found[1]

    def look_up(self, subjects: Sequence[str]) -> Iterator[tuple[str, Identity | None]]:
        """Each subject with its person, or with None if they are gone or disabled."""
        if subjects:
            with self._connection() as connection:
                self._require_people(connection)
                for subject in subjects:
                    found = self._find(connection, subject)
                    yield subject, found[1] if found else None

    @contextmanager
    def _connection(self) -> Iterator[Any]:
        config = self.config
        try:
            connection = ldap.initialize(config.url)
            connection.timeout = TIME_LIMIT_SECONDS
            connection.set_option(ldap.OPT_NETWORK_TIMEOUT, TIME_LIMIT_SECONDS)
            connection.set_option(ldap.OPT_TIMEOUT, TIME_LIMIT_SECONDS)
            # Without it, the time limit does not hold for the handshake of ldaps.
            connection.set_option(ldap.OPT_CONNECT_ASYNC, 1)
            connection.set_option(ldap.OPT_REFERRALS, 0)
            connection.set_option(ldap.OPT_X_TLS_REQUIRE_CERT, ldap.OPT_X_TLS_DEMAND)
            if config.ca_file:
                connection.set_option(ldap.OPT_X_TLS_CACERTFILE, config.ca_file)
            connection.set_option(ldap.OPT_X_TLS_NEWCTX, 0)
            try:
                if config.start_tls and config.url.startswith("ldap:"):
                    connection.start_tls_s()
                connection.simple_bind_s(config.bind_dn, config.bind_password)
                yield connection
            finally:
                with suppress(ldap.LDAPError):
                    connection.unbind()
        except ldap.LDAPError as error:
            raise DirectoryUnavailable(repr(error)) from error

    def _require_people(self, connection: Any) -> None:
        """An account that has lost its right to search finds nobody, which must not remove everybody."""
        anyone = f"(&{self.config.user_filter}({self.config.name_attribute}=*))"
        with suppress(ldap.SIZELIMIT_EXCEEDED):
            found = connection.search_ext_s(
                self.config.base, ldap.SCOPE_SUBTREE, anyone, ["1.1"], sizelimit=1
            )
            if not any(dn for dn, _ in found):
                raise DirectoryUnavailable(f"there is nobody under {self.config.base}.")

    def _find(self, connection: Any, term: str) -> tuple[str, Identity] | None:
        """The distinguished name and the identity of the one person who fits."""
        config = self.config
        wanted = [config.name_attribute, "userAccountControl", *ID_ATTRIBUTES]
        entries = _search(connection, config.base, f"(&{config.user_filter}({term}))", wanted)
        if len(entries) != 1:
            return None
        [(dn, entry)] = entries
        if int(entry.get("userAccountControl", [0])[0]) & DISABLED:
            return None
        id_attribute = next((name for name in ID_ATTRIBUTES if name in entry), None)
        if id_attribute is None or config.name_attribute not in entry:
            raise DirectoryUnavailable(
                f"{dn} shows no {config.name_attribute}, or no entryUUID or objectGUID."
            )
        # As a search term, which suits ids in text and in binary alike.
        escaped_id = escape_filter_chars(entry[id_attribute][0].decode("latin-1"), ESCAPE_EVERY_BYTE)
        name = entry[config.name_attribute][0].decode()
        groups = _search(
            connection, config.group_base, filter_format(GROUP_FILTER, [dn, dn, name, dn]), ["cn"]
        )
        names = frozenset(cn.decode() for _, group in groups for cn in group.get("cn", []))
        return dn, Identity(f"{id_attribute}={escaped_id}", name, names)


def _search(connection: Any, base: str, query: str, attributes: list[str]) -> list[tuple[str, Any]]:
    """Without referrals to other servers, which have no name."""
    found = connection.search_s(base, ldap.SCOPE_SUBTREE, query, attributes)
    return [(dn, cidict(entry)) for dn, entry in found if dn]

"""A time limit on a PostgreSQL server's silence.

The machine of a frozen server still acknowledges packets, so no limit of TCP's or of the server's own ends
the wait. Nor is a late answer a fault: a query may be long, or wait for a lock. So while an answer is late,
a second connection asks whether the server is there at all.
"""

import select
from contextlib import closing

import psycopg2
from psycopg2 import extensions

from annotation.runtime import outages

LATE_SECONDS, LATE_SECONDS_FOR_A_REQUEST = 30, 1
EVENTS = {extensions.POLL_READ: select.POLLIN, extensions.POLL_WRITE: select.POLLOUT}


class NoAnswer(psycopg2.OperationalError):
    def __init__(self) -> None:
        super().__init__("the server does not answer")


class _Probe(extensions.connection):
    pass


def wait(connection: extensions.connection) -> None:
    """For psycopg2's `set_wait_callback`, under which libpq leaves `connect_timeout` to us as well."""
    is_connecting = connection.status == extensions.STATUS_SETUP
    if is_connecting and outages.POSTGRES.is_recent:
        raise NoAnswer
    must_be_prompt = is_connecting or isinstance(connection, _Probe)
    late_seconds = LATE_SECONDS_FOR_A_REQUEST if outages.Outage.is_web_process else LATE_SECONDS
    while (state := connection.poll()) != extensions.POLL_OK:
        poller = select.poll()
        poller.register(connection.fileno(), EVENTS[state])
        if must_be_prompt:
            seconds = int(connection.info.dsn_parameters.get("connect_timeout", 0))
            if not poller.poll(1000 * seconds or None):
                outages.POSTGRES.note()
                raise NoAnswer
        # The answer may also arrive while the probe waits.
        elif not (poller.poll(1000 * late_seconds) or _server_answers(connection) or poller.poll(0)):
            raise NoAnswer


def _server_answers(late: extensions.connection) -> bool:
    parameters = late.info.dsn_parameters | {"password": late.info.password}
    try:
        # A query too, since a pooler accepts connections on behalf of a server that is gone.
        with closing(psycopg2.connect(connection_factory=_Probe, **parameters)) as probe:
            probe.cursor().execute("SELECT 1")
    except psycopg2.Error as error:
        # A refusal, such as for too many connections, is an answer.
        return not isinstance(error, NoAnswer)
    return True

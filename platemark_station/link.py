"""Keeping in step with the server: results and frames go up, and limits and models come down."""

import hashlib
import logging
import threading
from typing import Any

import msgspec
import requests

from labeling.disk import whole_file
from labeling.errors import InputError
from platemark_station.state import Assignment, Connection, History, Published
from platemark_station.station import Station, model_path
from platemark_station.store import Store

logger = logging.getLogger(__name__)

RESULTS_PER_REQUEST = 100
# To connect, and then between any two bytes.
TIMEOUTS = (5, 60)


class ServerError(InputError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Server:
    def __init__(self, connection: Connection) -> None:
        self._url = f"{connection.server}/api/station/"
        self._session = requests.Session()
        self._session.headers["Authorization"] = f"Bearer {connection.token}"

    def request(self, method: str, path: str = "", **options: Any) -> bytes:
        try:
            reply = self._session.request(
                method, self._url + path, timeout=TIMEOUTS, allow_redirects=False, **options
            )
        except requests.RequestException as error:
            raise ServerError(f"{self._url} cannot be reached ({type(error).__name__}).") from error
        if reply.status_code >= 300:
            detail = reply.headers.get("Location") or " ".join(reply.text[:300].split())
            raise ServerError(f"{reply.url} answered {reply.status_code}: {detail}", reply.status_code)
        return reply.content

    def assignment(self) -> Assignment:
        try:
            return msgspec.json.decode(self.request("GET"), type=Assignment)
        except msgspec.DecodeError as error:
            raise ServerError(f"{self._url} did not answer as Platemark does ({error}).") from error


class _Refusal(msgspec.Struct):
    id: str
    detail: str


class _Receipt(msgspec.Struct):
    wanted_frames: set[str]
    refused: list[_Refusal] = []


def connect(store: Store, connection: Connection) -> Assignment:
    """Link the station, once the server has accepted the token and handed over its model."""
    server = Server(connection)
    offered, known = server.assignment(), store.get(History)
    is_same = known and known.current.project == offered.project
    if known and not is_same and any(store.counts().values()):
        raise InputError(f"Results for {known.current.project} are still waiting here. Use another --home.")
    _fetch(server, store, offered.model)
    store.put(connection, known.following(offered) if known and is_same else History(offered))
    return offered


class Link:
    """Everything that it sends may be sent again, because the server knows a result by its id."""

    def __init__(self, station: Station) -> None:
        self._station, self._store = station, station.store

    def run(self, stop: threading.Event, every_seconds: float) -> None:
        self._store.retry_refused()
        while True:
            self.synchronise()
            if stop.wait(every_seconds):
                return

    def synchronise(self) -> None:
        """No step's failure holds up the others. `station.problems` says what is wrong now."""
        connection = self._store.get(Connection)
        assert connection
        server, problems = Server(connection), []
        # The first step follows `rollback`, which must work while the server is away.
        for step in (self._follow_history, self._send_results, self._take_assignment, self._send_frames):
            try:
                step(server)
            except Exception as error:
                problems.append(str(error))
                if str(error) not in (*self._station.problems, *problems[:-1]):
                    logger.warning("%s", error, exc_info=not isinstance(error, InputError))
        if self._station.problems and not problems:
            logger.info("In step with the server again.")
        self._station.problems = list(dict.fromkeys(problems))

    def _follow_history(self, _server: Server) -> None:
        self._station.use(self._history().current)

    def _take_assignment(self, server: Server) -> None:
        offered, known = server.assignment(), self._history()
        history = known.following(offered)
        if history == known:
            return
        try:
            _fetch(server, self._store, history.current.model)
            self._station.use(history.current)
        except InputError:
            # New limits must apply even if the new model cannot.
            history = msgspec.structs.replace(known, current=offered.with_model_of(known.current))
            self._station.use(history.current)
            raise
        finally:
            if self._station.assignment == history.current and self._history() == known:
                self._store.put(history)
        _remove_other_models(self._store, history)

    def _send_results(self, server: Server) -> None:
        while rows := self._store.waiting(RESULTS_PER_REQUEST):
            reply = server.request("POST", "results/", json={"results": rows})
            receipt = msgspec.json.decode(reply, type=_Receipt)
            refused = {refusal.id: refusal.detail for refusal in receipt.refused}
            for id, detail in refused.items():
                logger.warning("The server refused result %s, which stays here: %s", id, detail)
            self._store.mark_sent([row["id"] for row in rows], receipt.wanted_frames, refused)
            if len(rows) < RESULTS_PER_REQUEST:
                return

    def _send_frames(self, server: Server) -> None:
        while frame := self._store.wanted_frame():
            try:
                server.request(
                    "PUT", f"results/{frame.id}/frame/", files={"file": (frame.name, frame.content)}
                )
            except ServerError as error:
                if error.status not in (400, 404, 409, 413):
                    raise
                logger.warning("The server does not take the frame %s: %s", frame.name, error)
            self._store.mark_sent([frame.id], (), {})

    def _history(self) -> History:
        history = self._store.get(History)
        assert history
        return history


def _fetch(server: Server, store: Store, model: Published | None) -> None:
    if model and not model_path(store, model).exists():
        content = server.request("GET", "model/")
        if hashlib.sha256(content).hexdigest() != model.sha256:
            raise ServerError(f"Model {model.number} did not arrive as it was announced.")
        with whole_file(model_path(store, model)) as file:
            file.write(content)


def _remove_other_models(store: Store, history: History) -> None:
    kept = {model_path(store, one.model) for one in (history.current, history.previous) if one and one.model}
    for path in set(store.home.glob("models/*")) - kept:
        path.unlink()

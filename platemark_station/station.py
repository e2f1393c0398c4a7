"""The model in use, shared by the HTTP endpoint and the watched folder."""

import logging
import random
import threading
import uuid
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from labeling.errors import InputError
from labeling.imaging.sources import Entry, Page
from labeling.inspection.limits import Setup
from labeling.inspection.reasons import RECHECK
from mlworker.export.runtime import load_station_file
from mlworker.pipeline import inspect_pages
from mlworker.recipe import Predictor
from platemark_station.state import Assignment, History, Published
from platemark_station.store import Row, Store

logger = logging.getLogger(__name__)

# `make station` puts it here.
STARTER = Path(__file__).with_name("starter.zip")
# Callers beyond these are refused at once, so that a line never waits behind a backlog.
MOST_CALLERS = 8
# The server keeps no marks, and they are most of a row.
NOT_RECORDED = ("anode", "cathode", "stacks", "boxes", "faults", "overhangs_mm")


class Busy(Exception):
    pass


class NoModel(InputError):
    pass


class Identity(msgspec.Struct):
    """Tells this station's results from those of another that watches a folder of the same name."""

    id: uuid.UUID


@dataclass(frozen=True)
class Context:
    """What the caller knows about an image. A blank is left for the server to read from the file's name."""

    id: uuid.UUID = field(default_factory=uuid.uuid4)
    serial: str = ""
    view: str = ""
    product: str = ""
    tags: tuple[str, ...] = ()


@dataclass(frozen=True)
class InUse:
    predictor: Predictor
    setup: Setup
    published: Published | None = None


def model_path(store: Store, model: Published) -> Path:
    return store.home / "models" / f"{model.sha256}.zip"


def load(path: Path | None) -> InUse:
    """A station file, or else the starter."""
    if not path and not STARTER.exists():
        raise NoModel("This copy has no starter model. Give --model, or install the wheel of `make station`.")
    return InUse(*load_station_file(path or STARTER))


class Station:
    def __init__(self, store: Store, model: Path | None = None) -> None:
        self.store = store
        self.assignment: Assignment | None = None
        # What keeps a linked station from being in step with its server.
        self.problems: list[str] = []
        self._in_use: InUse | None = None
        self._turn, self._places = threading.Lock(), threading.Semaphore(MOST_CALLERS)
        if not (identity := store.get(Identity)):
            store.put(identity := Identity(uuid.uuid4()))
        self.identity = identity.id
        if not (history := store.get(History)):
            self._in_use = load(model)
        elif model:
            raise InputError("This station is linked, so its model is the one that its project publishes.")
        else:
            self.use(history.current)

    def use(self, assignment: Assignment) -> None:
        """An image that is being inspected finishes with the model and limits that it began with."""
        if assignment == self.assignment:
            return
        now, model = self._in_use, assignment.model
        if not now or now.published != model:
            now = load(model_path(self.store, model) if model else None)
            logger.info("Using %s.", f"model {model.number}" if model else "the starter")
        fits = now.setup.kind == assignment.setup.kind
        self._in_use = replace(now, setup=assignment.setup, published=model) if fits else None
        self.assignment = assignment

    def measure(self, page: Page, context: Context) -> Row:
        """The row of `predict`, with the context and the time. Nothing is kept."""
        if not (in_use := self._in_use):
            raise NoModel("The project has not published a model yet.")
        setup = in_use.setup.for_frame(page.entry.name, context.product)
        if not self._places.acquire(blocking=False):
            raise Busy
        try:
            # Before the wait, which would blur the order of the cells.
            time = datetime.now(UTC)
            with self._turn:
                [row] = inspect_pages(setup, in_use.predictor, [page])
        finally:
            self._places.release()
        return (
            row
            | msgspec.to_builtins(context)
            | {
                "product": setup.product,
                "time": time.isoformat(),
                "model_number": in_use.published and in_use.published.number,
            }
        )

    def record(self, row: Row, entry: Entry) -> None:
        """Once this returns, the result will reach the server. A station that is not linked keeps nothing."""
        if self.assignment:
            is_picked = row.get("verdict") == RECHECK or random.random() < self.assignment.keep_share
            frame = entry.read() if is_picked and "error" not in row else None
            self.store.add({name: value for name, value in row.items() if name not in NOT_RECORDED}, frame)

    def status(self) -> dict[str, Any]:
        in_use = self._in_use
        return {
            "ready": bool(in_use),
            "model": in_use and in_use.setup.model_name,
            "name": self.assignment and self.assignment.name,
            "project": self.assignment and self.assignment.project,
            **self.store.counts(),
        }

"""Inspecting one upload at once, in a process that keeps the model loaded so that this one need not."""

import random
import shutil
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, BinaryIO
from uuid import uuid4

from annotation.errors import Busy, Unavailable
from annotation.files import storage
from annotation.line.queries.setups import line_of
from annotation.line.services import picks, recording
from annotation.models import Project
from annotation.runtime.warm_process import WarmProcess
from labeling.errors import InputError
from labeling.imaging.decoding import page_sizes
from labeling.imaging.limits import check_file_size
from labeling.imaging.names import clean_name
from labeling.inspection.limits import Setup
from labeling.inspection.reasons import RECHECK

# Of a web process's threads, at most this many are ever busy with a line's images or waiting for the model.
MOST_CALLERS = 3
ANSWER_SECONDS = 120

_inspector = WarmProcess("mlworker.inference:inspect_file", idle_seconds=1800, call_seconds=ANSWER_SECONDS)
_turns = threading.BoundedSemaphore(MOST_CALLERS)


@contextmanager
def turn() -> Iterator[None]:
    """Refuses at once when too many are being served, so that annotators always find a free thread."""
    if not _turns.acquire(blocking=False):
        raise Busy("busy", "Too many images are being inspected. Try again in a moment.")
    try:
        yield
    finally:
        _turns.release()


def ask_model(*arguments: Any, function: str | None = None) -> Any:
    """Inspect, or call another function, in the process that holds the model. The caller has a `turn`."""
    try:
        return _inspector.call(*arguments, function=function)
    except TimeoutError:
        raise Unavailable("too_slow", "The model took too long to answer. Try again shortly.") from None


def inspect_upload(
    setup: Setup, name: str, file: BinaryIO, page: int | None, overlay: bool
) -> dict[str, Any]:
    """The result for one image, with a JPEG as `overlay` if asked, or its `error`. Pages count from 1."""
    row: dict[str, Any] = {"file": clean_name(name), "page": page or 1, "pages": 1}
    with storage.scratch_folder() as folder:
        path = folder / "image"
        try:
            check_file_size(file.seek(0, 2))
            file.seek(0)
            with path.open("wb") as copy:
                shutil.copyfileobj(file, copy)
            row["pages"] = pages = len(page_sizes(path))
            # One page's OK must not pass for the whole file's.
            if (page is None and pages > 1) or row["page"] > pages:
                raise InputError("no_such_page", "Choose a page from 1 to {pages}.", pages=pages)
            return row | ask_model(setup, path, row["page"] - 1, overlay)
        except InputError as error:
            return row | {"error": error.message}


def record_upload(
    project: Project, result: Mapping[str, Any], file: BinaryIO, details: Mapping[str, Any]
) -> None:
    """Store a result as a station's would be, and keep its frame for labeling if that is wanted."""
    is_offered = result["verdict"] == RECHECK or random.random() < line_of(project).random_share
    for key in recording.record(
        project, None, [{"id": uuid4(), **details, **result, "has_frame": is_offered}]
    ):
        picks.take_frame(project.picked_frames.get(inspection__project=project, inspection__key=key), file)

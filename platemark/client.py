"""A client for a Platemark server's API."""

import os
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import quote

import msgspec
import requests
from requests.adapters import HTTPAdapter, Retry

from labeling.disk import whole_file
from labeling.errors import InputError
from labeling.imaging.sources import files_in
from platemark.results import Result

PathLike = str | os.PathLike[str]

# A request is built in memory, so many files go in several.
BATCH_BYTES, BATCH_FILES = 64 * 2**20, 200
POLL_SECONDS = 0.2
BUSY_RETRIES = 5


class _WhenBusy(Retry):
    """A 429 has changed nothing, so any request can be sent again after the pause that it names."""

    RETRY_AFTER_STATUS_CODES = frozenset({429})


class ApiError(Exception):
    """The server refused a request. `code` is for programs, and `detail` for people."""

    def __init__(self, status: int, code: str, detail: str) -> None:
        super().__init__(f"{detail} ({status} {code})")
        self.status, self.code, self.detail = status, code, detail


class Job(msgspec.Struct, frozen=True):
    id: int
    kind: str
    status: str
    done: int
    total: int | None
    result: dict[str, Any] | None
    error: str
    created_at: datetime

    @property
    def is_active(self) -> bool:
        return self.status in ("queued", "running")


class JobError(Exception):
    """A job failed, was cancelled, or ended without doing what was asked."""

    def __init__(self, job: Job, reason: str = "") -> None:
        super().__init__(reason or job.error or f"The {job.kind} job was {job.status}.")
        self.job = job


class Uploaded(msgspec.Struct, frozen=True):
    added: int
    known: int
    ignored: int
    refused: int
    # The `file` and `reason` of refusals.
    errors: list[dict[str, Any]]


class Release(msgspec.Struct, frozen=True):
    id: int
    name: str
    note: str
    created_at: datetime
    facts: dict[str, Any]


class Client:
    """`platemark user token NAME` makes a token. `timeout` is the longest silence, in seconds."""

    def __init__(self, url: str, token: str, *, timeout: float = 120) -> None:
        self._url, self._timeout = url.rstrip("/").removesuffix("/api") + "/api/", timeout
        self._session = requests.Session()
        self._session.headers["Authorization"] = f"Bearer {token.strip()}"
        retry = _WhenBusy(
            BUSY_RETRIES, connect=0, read=False, other=0, allowed_methods=None, raise_on_status=False
        )
        self._session.mount(self._url, HTTPAdapter(max_retries=retry))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._session.close()

    def project(self, slug: str) -> "Project":
        return Project(self, slug)

    def call(self, method: str, path: str, body: object = None, **options: Any) -> Any:
        """Any endpoint, by its path under /api/. `options` are those of `requests`."""
        reply = self._request(method, path, json=body, **options)
        return reply.json() if reply.content else None

    def download(self, path: str, target: PathLike) -> Path:
        """The file appears once it is whole."""
        with self._request("GET", path, stream=True) as reply, whole_file(Path(target)) as file:
            reply.raw.decode_content = True
            shutil.copyfileobj(reply.raw, file)
        return Path(target)

    def job(self, id: int) -> Job:
        return msgspec.convert(self.call("GET", f"jobs/{id}/"), Job)

    def wait(self, job: Job, timeout: float | None = None) -> Job:
        """The job once it is done. It goes on running if the wait times out."""
        began = time.monotonic()
        while job.is_active:
            if timeout is not None and time.monotonic() - began > timeout:
                raise TimeoutError(f"The {job.kind} job is still {job.status}.")
            time.sleep(POLL_SECONDS)
            job = self.job(job.id)
        if job.status != "done":
            raise JobError(job)
        return job

    def _request(self, method: str, path: str, **options: Any) -> requests.Response:
        options = {"timeout": self._timeout, "allow_redirects": False, **options}
        reply = self._session.request(method, self._url + path, **options)
        if reply.status_code < 300:
            return reply
        try:
            error = reply.json()
            code, detail = error["code"], error["detail"]
        except (ValueError, KeyError, TypeError):
            code, detail = "unexpected", f"{reply.url} answered {reply.reason}"
        raise ApiError(reply.status_code, code, detail)


@dataclass(frozen=True)
class Project:
    """Methods that start a job wait for it to end."""

    client: Client
    slug: str

    def upload(self, *paths: PathLike) -> Uploaded:
        """Add images, zips and whole folders, as one batch. Screening follows on the server."""
        jobs: list[dict[str, Any]] = []
        for files in _batches(paths):
            joining = {"batch": jobs[0]["batch"]} if jobs else {}
            jobs.append(self._send("uploads/", files, {"paths": "\n".join(files), **joining}))
        parts = [msgspec.convert(self._finish(job).result, Uploaded) for job in jobs]
        return Uploaded(
            added=sum(part.added for part in parts),
            known=sum(part.known for part in parts),
            ignored=sum(part.ignored for part in parts),
            refused=sum(part.refused for part in parts),
            errors=[error for part in parts for error in part.errors],
        )

    def import_labels(
        self, *paths: PathLike, target: Literal["gold", "prelabel"], **options: Any
    ) -> dict[str, Any]:
        """All or nothing. Returns the report; `options` are the endpoint's, such as `dry_run`."""
        upload: dict[str, int] = {}
        for batch in _batches(paths):
            upload = {"upload": self._send("label-uploads/", batch, {"paths": list(batch), **upload})["id"]}
        path = f"label-uploads/{upload['upload']}/import/"
        job = self._finish(self.call("POST", path, {"target": target, **options}))
        assert job.result
        if not job.result["is_applied"] and not options.get("dry_run"):
            raise JobError(job, f"Nothing was imported: {job.result['obstacles']}")
        return job.result

    def inspect(self, image: PathLike, *, page: int | None = None) -> Result:
        """With the project's model and limits. The image is not added to the project."""
        with Path(image).open("rb") as file:
            return Result.of(self.call("POST", "inspect/", files={"file": file}, params={"page": page}))

    def jobs(self) -> list[Job]:
        """The latest, newest first."""
        return msgspec.convert(self.call("GET", "jobs/"), list[Job])

    def releases(self) -> list[Release]:
        """Newest first."""
        return msgspec.convert(self.call("GET", "releases/"), list[Release])

    def release(self, name: str, note: str = "") -> Release:
        """Freeze the gold set under a name, once new images have been searched for copies."""
        while screening := [job for job in self.jobs() if job.kind == "screen" and job.is_active]:
            self.client.wait(screening[0])
        self._finish(self.call("POST", "releases/", {"name": name, "note": note}))
        return next(release for release in self.releases() if release.name == name.strip())

    def export(
        self, target: PathLike, *, format: str = "coco", release: str = "", images: bool = True
    ) -> Path:
        """Download a release, or else the gold set as it is now, as a zip."""
        wanted = {"format": format, "release": release, "with_images": images}
        job = self._finish(self.call("POST", "exports/", wanted))
        return self.client.download(f"exports/{job.id}/", target)

    def call(self, method: str, path: str, body: object = None, **options: Any) -> Any:
        """Any endpoint, by its path under the project's."""
        return self.client.call(method, f"projects/{quote(self.slug, safe='')}/{path}", body, **options)

    def _finish(self, job: dict[str, Any]) -> Job:
        return self.client.wait(msgspec.convert(job, Job))

    def _send(self, path: str, batch: dict[str, Path], fields: dict[str, Any]) -> Any:
        with ExitStack() as opened:
            files = [("files", opened.enter_context(file.open("rb"))) for file in batch.values()]
            return self.call("POST", path, data=fields, files=files)


def _batches(paths: Iterable[PathLike]) -> Iterator[dict[str, Path]]:
    """Files by the names that they get: a folder's files keep their place in it."""
    named = [
        (file.relative_to(root if root.is_dir() else root.parent).as_posix(), file, file.stat().st_size)
        for root in map(Path, paths)
        for file in (files_in(root) if root.is_dir() else [root])
    ]
    if not named:
        raise InputError("There are no files to send.")
    batch: dict[str, Path] = {}
    total = 0
    for name, file, size in named:
        if batch and (name in batch or len(batch) == BATCH_FILES or total + size > BATCH_BYTES):
            yield batch
            batch, total = {}, 0
        batch[name] = file
        total += size
    yield batch

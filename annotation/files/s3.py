"""S3 as the store of files. A request is refused at the first silence, where a job would try again."""

from typing import Any

from botocore.exceptions import ConnectTimeoutError, ReadTimeoutError
from storages.backends.s3 import S3Storage

from annotation.errors import Unavailable
from annotation.runtime import outages


class PromptS3Storage(S3Storage):
    @property
    def connection(self) -> Any:
        resource = super().connection
        events = resource.meta.client.meta.events
        for event in ("before-send.s3", "needs-retry.s3"):
            events.register_first(event, _refuse_during_outage, unique_id=f"outage {event}")
        return resource


def _refuse_during_outage(
    caught_exception: Exception | None = None, response: object = None, **_: Any
) -> None:
    if isinstance(caught_exception, ConnectTimeoutError | ReadTimeoutError):
        outages.S3.note()
    if outages.S3.is_recent and response is None:
        raise Unavailable("storage_silent", "The store of files does not answer. Try again shortly.")

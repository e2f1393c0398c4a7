"""The check that every other test's replies go through."""

import pytest

from annotation.jobs import api
from tests.support import conformance


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"extra": 1}, "'extra' was unexpected"),
        ({"done": None}, "at /done"),
        ({"status": "lost"}, "at /status"),
    ],
)
def test_a_reply_that_differs_from_the_schema_is_noticed(cast, monkeypatch, change, fault):
    path = f"/api/jobs/{cast.project.jobs.create(kind='ingest').pk}/"
    reply = cast.client("admin").get(path).json()
    monkeypatch.setattr(api.JobSerializer, "to_representation", lambda *_: reply | change)
    cast.client("admin").get(path)
    assert fault in conformance.mismatches.pop()

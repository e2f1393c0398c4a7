"""A service that accepts connections and then says nothing must not hold its caller for ever."""

import json
import socket
import subprocess
import sys

import pytest

from annotation import celery
from annotation.jobs.handlers import CHORES
from tests.support.installation import Installation


@pytest.fixture
def silent():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"127.0.0.1:{listener.getsockname()[1]}"


def test_the_doctor_names_each_service_that_is_silent_and_a_wrong_device(tmp_path, silent):
    settings = {
        "PLATEMARK_DATABASE_URL": f"postgres://platemark@{silent}/platemark",
        "PLATEMARK_REDIS_URL": f"redis://{silent}",
        "PLATEMARK_S3_ENDPOINT": f"http://{silent}",
        "PLATEMARK_S3_BUCKET": "files",
        "AWS_ACCESS_KEY_ID": "tests",
        "AWS_SECRET_ACCESS_KEY": "tests",
        "PLATEMARK_DEVICE": "gpu",
    }
    command = [sys.executable, "-m", "annotation", "doctor", "--json"]
    done = subprocess.run(command, env=Installation(tmp_path, settings).environment, capture_output=True)
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    wrong = {row["subject"] for row in rows if row["advice"]} - {"disk"}
    assert (done.returncode, wrong) == (1, {"database", "storage", "redis", "device"})
    assert "torch" in rows[0]["found"]


def test_a_job_is_left_for_the_sweep_while_redis_is_silent(silent, monkeypatch, caplog):
    monkeypatch.setitem(celery.app.conf, "broker_url", f"redis://{silent}")
    celery.send_job(7, "cpu")
    assert "Job 7 waits for Redis" in caplog.text


def test_chores_are_sent_by_name_and_an_unknown_one_is_not_run(monkeypatch):
    called = []
    monkeypatch.setattr(celery, "import_string", lambda path: lambda: called.append(path))
    for entry in celery.app.conf.beat_schedule.values():
        celery.chore_task(*entry["args"])
    celery.chore_task("annotation.of_another_version")
    assert called == [chore.path for chore in CHORES]

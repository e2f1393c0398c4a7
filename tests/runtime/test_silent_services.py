"""A service that accepts connections and then says nothing must not hold its caller for ever."""

import json
import socket
import subprocess
import sys
from contextlib import closing
from functools import partial
from io import BytesIO

import psycopg2
import pytest
from botocore.config import Config
from psycopg2.extensions import get_wait_callback, set_wait_callback

from annotation import celery
from annotation.errors import Unavailable
from annotation.files import s3
from annotation.jobs.handlers import CHORES
from annotation.runtime import outages
from annotation.runtime import postgres as postgres_limits
from annotation.runtime.outages import Outage
from tests.support.freezing import Relay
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


@pytest.fixture
def web_process(monkeypatch):
    monkeypatch.setattr(Outage, "is_web_process", True)
    for service in ("POSTGRES", "S3"):
        monkeypatch.setattr(outages, service, Outage())


def test_a_slow_query_goes_on_but_one_to_a_frozen_server_ends(postgres, web_process, monkeypatch, request):
    monkeypatch.setattr(postgres_limits, "LATE_SECONDS_FOR_A_REQUEST", 0.1)
    monkeypatch.setattr(outages, "REMEMBERED_SECONDS", 600)
    request.addfinalizer(partial(set_wait_callback, get_wait_callback()))
    set_wait_callback(postgres_limits.wait)
    with Relay(postgres.port) as relay:
        url = f"postgres://platemark@127.0.0.1:{relay.port}/postgres?connect_timeout=3"
        with closing(psycopg2.connect(url)) as connection:
            connection.cursor().execute("SELECT pg_sleep(0.3)")
            relay.freeze()
            with pytest.raises(postgres_limits.NoAnswer):
                connection.cursor().execute("SELECT 1")
        relay.thaw()
        with pytest.raises(postgres_limits.NoAnswer):
            psycopg2.connect(url)
        monkeypatch.setattr(outages, "POSTGRES", Outage())
        psycopg2.connect(url).close()


def test_a_request_gives_up_on_s3_at_its_first_silence(silent, web_process, monkeypatch):
    monkeypatch.setattr(outages, "REMEMBERED_SECONDS", 600)
    config = Config(read_timeout=0.1, retries={"total_max_attempts": 1000})
    keys = {"access_key": "tests", "secret_key": "tests"}
    store = s3.PromptS3Storage(
        bucket_name="files", endpoint_url=f"http://{silent}", client_config=config, **keys
    )
    for attempt in (partial(store.open, "a"), partial(store.save, "a", BytesIO(b"a"))):
        with pytest.raises(Unavailable):
            attempt()


def test_chores_are_sent_by_name_and_an_unknown_one_is_not_run(monkeypatch):
    called = []
    monkeypatch.setattr(celery, "import_string", lambda path: lambda: called.append(path))
    for entry in celery.app.conf.beat_schedule.values():
        celery.chore_task(*entry["args"])
    celery.chore_task("annotation.of_another_version")
    assert called == [chore.path for chore in CHORES]

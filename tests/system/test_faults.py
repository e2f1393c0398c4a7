"""Processes are killed, servers restart and the disk fills. Nothing acknowledged is lost."""

import os
import subprocess
from contextlib import contextmanager, suppress

import psutil
import pytest

from labeling.simulation.products import Product
from mlworker import checkpoints
from tests.support import servers
from tests.support.crew import write_frames
from tests.support.installation import Installation, kill_tree, wait_until
from tests.support.migrated import migrated
from tests.system.running import Line


@pytest.fixture
def single(tmp_path):
    with migrated(tmp_path / "home") as installation:
        yield installation


@contextmanager
def unreadable_image(installation):
    """A stored image becomes a pipe that never opens, so a job cannot end before its worker is killed."""
    image = max((installation.home / "files" / "images").glob("*/*"))
    content = image.read_bytes()
    image.unlink()
    os.mkfifo(image)
    yield
    image.unlink()
    image.write_bytes(content)


def test_the_web_process_is_killed_during_submits(installation):
    line = Line(installation)
    line.add_rows(3000)
    server = installation.serve()
    with line.people_at_work():
        for _ in range(2):
            line.await_answers()
            kill_tree(server)
            server = installation.serve()
        line.await_answers()
    line.assert_nothing_lost()


def test_the_embedded_worker_is_restarted_and_dies_with_the_server(single):
    def embedded():
        with suppress(psutil.Error):
            return next((p for p in server.children() if "annotation.jobs.embedded" in p.cmdline()), None)

    server = psutil.Process(single.serve().pid)
    first = wait_until(embedded)
    first.kill()
    second = wait_until(lambda: (worker := embedded()) and worker.pid != first.pid and worker)
    server.kill()
    with suppress(psutil.NoSuchProcess):
        wait_until(lambda: second.status() == psutil.STATUS_ZOMBIE)


def test_postgres_and_redis_restart_under_people_and_jobs(tmp_path, redis):
    with servers.Postgres() as postgres:
        urls = {"PLATEMARK_DATABASE_URL": postgres.new_database(), "PLATEMARK_REDIS_URL": redis.url()}
        with Installation(tmp_path / "home", urls) as installation:
            line = Line(installation)
            line.add_rows(3000)
            installation.start("worker"), installation.start("worker", "--beat")
            installation.serve()
            with line.people_at_work():
                # Only once the clock and the worker are both up is there counted gold.
                wait_until(lambda: line.admin.call("GET", "projects/line/overview/")["trend"], 200)
                postgres.stop()
                assert line.admin.get("health/").status_code == 503
                postgres.start()
                line.await_answers()

            wait_until(lambda: line.admin.get("projects/").ok)
            redis.stop()
            assert line.admin.call("GET", "health/") == {"database": True, "storage": True, "redis": False}
            release = line.start("releases/", {"name": "while-redis-was-down"})
            redis.start()
            line.age_jobs()
            assert line.admin.finish(release)["status"] == "done"
            assert len(line.admin.call("GET", "projects/line/releases/")) == 1
            line.assert_nothing_lost()


def test_a_worker_is_killed_during_screening_export_and_training(single, tmp_path):
    line = Line(single)
    single.serve("--no-worker")
    truth = write_frames(tmp_path / "frames", Product.small(), range(20))
    files = [("files", (path.name, path.read_bytes())) for path in sorted((tmp_path / "frames").iterdir())]
    upload = line.start("uploads/", files=files)
    single.call("annotation.jobs.execution:run_job", upload["id"])

    def kill_when(condition):
        worker = single.start("worker")
        wait_until(condition, 200)
        kill_tree(worker)
        line.age_jobs()

    def interrupt(job):
        with unreadable_image(single):
            kill_when(lambda: line.job(job)["status"] == "running")

    def finish(job):
        worker = single.start("worker")
        job = line.admin.finish(job)
        kill_tree(worker)
        assert job["status"] == "done", job
        return job

    [screening] = line.admin.call("GET", "projects/line/jobs/?kind=screen")
    interrupt(screening)
    finish(screening)
    assert line.admin.call("GET", "projects/line/queues/")["label"] == 20

    line.admin.call("PATCH", "projects/line/", {"policy": {"experts": 1, "voters": 0}})
    while task := line.start("next/", {})["task"]:
        shapes = {key: rows.tolist() for key, rows in truth[task["image"]["name"]].shapes.items()}
        line.admin.call("POST", f"seats/{task['id']}/answer/", {"shapes": shapes})
    export = line.start("exports/", {"format": "coco"})
    interrupt(export)
    assert line.admin.get(f"exports/{export['id']}/").status_code == 409
    assert sum(name.endswith(".png") for name in line.download(finish(export)).namelist()) == 20

    training = line.start("models/", {"preset": "tiny", "steps": 100_000})["job"]

    def steps_reported():
        job = line.job(training)
        return job["message"] == "Training" and job["done"]

    kill_when(lambda: list((single.home / "files" / "checkpoints").glob("*/*.safetensors")))
    # Only the stored checkpoint is left, as for a worker on another machine.
    [stored] = (single.home / "files" / "checkpoints").glob("*/*.safetensors")
    saved_steps = checkpoints.read_metadata(stored)["steps"]
    single.start("worker")
    assert wait_until(steps_reported, 200) > saved_steps
    assert len(list((single.home / "scratch").glob("*/owner"))) == 1
    line.assert_nothing_lost()


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=40m", "tmpfs", disk], capture_output=True
    ).returncode:
        pytest.skip("mounting a small disk needs root")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_the_disk_fills_and_is_freed(small_disk):
    with migrated(small_disk / "home") as installation:
        line = Line(installation)
        line.add_rows(3000)
        installation.serve()
        with line.people_at_work():
            line.await_answers()
            with suppress(OSError), (small_disk / "filler").open("wb", buffering=0) as filler:
                while filler.write(bytes(4096)):
                    pass
            upload = line.admin.post("projects/line/uploads/", files={"files": ("cell.png", bytes(10**6))})
            assert (upload.status_code, upload.json()["code"]) == (507, "disk_full")
            assert wait_until(lambda: line.admin.post("tokens/", json={"name": "x"}).status_code == 503)
            (small_disk / "filler").unlink()
            line.await_answers()
        line.assert_nothing_lost()

import errno
from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.module_loading import import_string

from annotation.jobs import execution, table
from annotation.jobs.execution import run_job
from annotation.jobs.handlers import CHORES, HANDLERS, Handler
from annotation.jobs.run import Run, Stopped
from annotation.models import Job
from annotation.runtime.processes import child_process
from labeling.errors import InputError

FAULTS = {"input": InputError("Row 3 has no x."), "disk": OSError(errno.ENOSPC, "No space left")}


def note_in_guidelines(run):
    with run.transaction():
        run.project.guidelines += "x"
        run.project.save()
        if fault := run.params.get("fault"):
            raise FAULTS[fault]
        run.finish({"noted": True})


@pytest.fixture(autouse=True)
def _handler(monkeypatch):
    monkeypatch.setitem(HANDLERS, "note", Handler(f"{__name__}.note_in_guidelines", exclusive=True))


def reloaded(row):
    row.refresh_from_db()
    return row


def let_heartbeats_stop():
    Job.objects.update(seen_at=timezone.now() - timedelta(hours=1))
    table.sweep()


def test_a_job_delivered_twice_is_applied_once(cast):
    job = table.enqueue("note", cast.project)
    assert [run_job(job.pk), run_job(job.pk)] == [True, False]
    assert (reloaded(job).status, job.result, reloaded(cast.project).guidelines) == (
        "done",
        {"noted": True},
        "x",
    )


@pytest.mark.parametrize(("fault", "error"), [("input", "Row 3 has no x."), ("disk", "The disk is full.")])
def test_a_failure_names_its_cause_and_writes_nothing(cast, fault, error):
    job = table.enqueue("note", cast.project, {"fault": fault})
    run_job(job.pk)
    assert (reloaded(job).status, job.error, reloaded(cast.project).guidelines) == ("failed", error, "")


def test_a_worker_that_was_taken_for_dead_cannot_commit(cast):
    job = table.enqueue("note", cast.project)
    slow = Run(table.claim(job.pk))
    let_heartbeats_stop()
    run_job(job.pk)
    with pytest.raises(Stopped):
        note_in_guidelines(slow)
    assert (reloaded(job).attempt, reloaded(cast.project).guidelines) == (2, "x")


def test_a_job_that_keeps_killing_its_worker_is_given_up(cast):
    job = table.enqueue("note", cast.project)
    while table.claim(job.pk):
        let_heartbeats_stop()
    assert (reloaded(job).status, job.attempt) == ("failed", 3)


def test_exclusive_jobs_take_turns_and_waiting_ones_coalesce(cast):
    running = table.claim(table.enqueue("note", cast.project).pk)
    waiting = table.enqueue("note", cast.project, coalesce=True)
    assert table.enqueue("note", cast.project, coalesce=True) == waiting != running
    assert not run_job(waiting.pk)
    Run(running).finish(None)
    assert run_job(waiting.pk)


def test_cancelling_stops_the_handler_at_its_next_report(cast):
    run = Run(table.claim(table.enqueue("note", cast.project).pk))
    assert cast.client("admin").post(f"/api/jobs/{run.job.pk}/cancel/").json()["status"] == "cancelled"
    with pytest.raises(Stopped):
        run.progress(1, 2)


def test_old_jobs_are_removed_unless_they_made_a_model(cast):
    recent, old, training = (
        cast.project.jobs.create(kind="note", status="done", finished_at=timezone.now() - timedelta(days))
        for days in (6, 8, 8)
    )
    waiting = cast.project.jobs.create(kind="note", created_at=old.finished_at)
    for number, job in enumerate((None, training)):
        cast.project.trained_models.create(number=number, origin="trained", job=job)
    table.remove_old_jobs()
    assert set(Job.objects.all()) == {recent, training, waiting}


def test_every_handler_of_this_package_and_every_chore_exists():
    paths = [entry.path for entry in (*HANDLERS.values(), *CHORES) if entry.path.startswith("annotation.")]
    assert all(callable(import_string(path)) for path in paths)


def test_a_full_queue_refuses_people_until_it_has_room(cast, monkeypatch):
    monkeypatch.setattr(table, "MOST_WAITING", 2)
    cast.gold()
    replies = [cast.client("admin").post(f"{cast.url}/exports/", {"format": "csv"}) for _ in range(3)]
    assert [reply.status_code for reply in replies] == [202, 202, 429]
    assert replies[2].has_header("Retry-After")
    run_job(replies[0].json()["id"])
    assert cast.client("admin").post(f"{cast.url}/exports/", {"format": "csv"}).status_code == 202


def test_a_child_that_hangs_is_ended_and_its_job_runs_again(cast, monkeypatch):
    monkeypatch.setitem(HANDLERS, "note", Handler("", isolated=True))
    monkeypatch.setattr(execution, "STALLED_SECONDS", 0)
    # This module waits for its standard input, for ever.
    monkeypatch.setattr(execution, "child_process", lambda *_: child_process("json.tool"))
    job = table.enqueue("note", cast.project)
    run_job(job.pk)
    job.refresh_from_db()
    assert (job.status, job.attempt) == ("queued", 1)

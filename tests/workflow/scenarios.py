"""Runs inside an installation, for test_concurrency.py."""

import time
from concurrent.futures import ThreadPoolExecutor

from django.db import connection, transaction

from annotation.accounts.services import people
from annotation.models import Job, Project, Round, User
from annotation.workflow.services import leases, rounds


def read_rounds():
    return [
        {
            "state": round.sample.state,
            "open": not round.closed_at,
            "labels": round.sample.labels.count(),
            "answers": list(round.seats.filter(status="answered").values_list("stage", "user")),
        }
        for round in Round.objects.all()
    ]


def rows_made_while_an_account_changes():
    def refer_to_the_admin():
        connection.cursor().execute("SET lock_timeout = '5s'")
        Job.objects.create(project=Project.objects.get(), kind="export", user=admin)

    admin = User.objects.create(username="admin", is_site_admin=True)
    leaver = User.objects.create(username="x")
    with transaction.atomic(), ThreadPoolExecutor() as pool:
        people.update_user(leaver, is_active=False, is_site_admin=False)
        pool.submit(refer_to_the_admin).result()
    return Job.objects.filter(user=admin).count()


def gets_a_seat_while_the_round_is_written(closes):
    project = Project.objects.get(slug="line")
    first, second = (User.objects.create(username=name) for name in ("a", "b"))
    seat = leases.take_seat(project, first, "label")
    with ThreadPoolExecutor() as pool:
        with transaction.atomic():
            round = rounds.lock_round(project, seat.round)
            claim = pool.submit(leases.take_seat, project, second, "label")
            while not (_someone_waits() or claim.done()):
                time.sleep(0.01)
            if closes:
                rounds.close(round, Round.Outcome.CANCELLED)
        return claim.result() is not None


def _someone_waits():
    cursor = connection.cursor()
    cursor.execute("SELECT 1 FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))")
    return cursor.fetchone()

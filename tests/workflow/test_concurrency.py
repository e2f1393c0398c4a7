"""Real clients against real server processes, on both databases."""

import json
import random
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from tests.support.cast import plates
from tests.support.installation import Api

ADD_IMAGES = """
from annotation.models import Project
project = Project.objects.get(slug="line")
for n in range({count}):
    project.samples.create(name=n, sha256=n, width=200, height=300, state="pool")
"""
READ_ROUNDS = """
import json
from annotation.models import Round
print(json.dumps([
    {"state": round.sample.state, "open": not round.closed_at, "labels": round.sample.labels.count(),
     "answers": list(round.seats.filter(status="answered").values_list("stage", "user"))}
    for round in Round.objects.all()
]))
"""
WORK_WHILE_AN_ACCOUNT_CHANGES = """
from concurrent.futures import ThreadPoolExecutor
from django.db import connection, transaction
from annotation.models import User
from annotation.accounts.services import people

def refer_to_the_admin():
    connection.cursor().execute("SET lock_timeout = '5s'")
    people.create_token(admin, "script")

admin, leaver = User.objects.create(username="admin", is_site_admin=True), User.objects.create(username="x")
with transaction.atomic(), ThreadPoolExecutor() as pool:
    people.update_user(leaver, is_active=False, is_site_admin=False)
    pool.submit(refer_to_the_admin).result()
print(admin.tokens.count())
"""
CLAIM_WHILE_THE_ROUND_IS_WRITTEN = """
import time
from concurrent.futures import ThreadPoolExecutor
from django.db import connection, transaction
from annotation.models import Project, Round, User
from annotation.workflow.services import leases, rounds

def someone_waits():
    cursor = connection.cursor()
    cursor.execute("SELECT 1 FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))")
    return cursor.fetchone()

project = Project.objects.get(slug="line")
first, second = (User.objects.create(username=name) for name in ("a", "b"))
seat = leases.take_seat(project, first, "label")
with ThreadPoolExecutor() as pool:
    with transaction.atomic():
        round = rounds.lock_round(project, seat.round)
        claim = pool.submit(leases.take_seat, project, second, "label")
        while not (someone_waits() or claim.done()):
            time.sleep(0.01)
        if {closes}:
            rounds.close(round, Round.Outcome.CANCELLED)
    print(claim.result() is not None)
"""


@pytest.fixture
def serve(installation):
    def start(images, people):
        installation.run("project", "create", "line")
        installation.evaluate(ADD_IMAGES.format(count=images))
        clients = installation.accounts("line", **{f"admin{n}": "admin" for n in range(people)})
        installation.serve("--processes", 3)
        return list(clients.values())

    return start


def together(action, clients):
    with ThreadPoolExecutor(len(clients)) as pool:
        return list(pool.map(action, clients))


def take(api, task="label"):
    return api.call("POST", "projects/line/next/", {"task": task})["task"]


def test_simultaneous_requests_give_three_seats_and_simultaneous_answers_close_the_round(installation, serve):
    clients = serve(images=21, people=8)
    asking, answering = Barrier(8), Barrier(8)

    def ask_then_answer(api):
        asking.wait(60)
        task = take(api)
        answering.wait(60)
        if task:
            api.call("POST", f"seats/{task['id']}/answer/", {"shapes": plates()})
        return task and task["image"]["id"]

    while any(together(ask_then_answer, clients)):
        pass
    rounds = json.loads(installation.evaluate(READ_ROUNDS))
    assert [(r["state"], r["labels"], len({user for _, user in r["answers"]})) for r in rounds] == [
        ("gold", 1, 3)
    ] * 21


def test_a_crowd_that_disagrees_skips_and_double_clicks_leaves_no_round_open(installation, serve):
    clients = serve(images=30, people=7)
    # Each person also has a second tab.
    clients += [Api(api.url, api.headers["Authorization"].split()[1]) for api in clients]

    def work(api):
        rng, worked = random.Random(clients.index(api)), False
        for task in ("label", "vote", "adjudicate"):
            while seat := take(api, task):
                worked = True
                verb, body = "answer", {"shapes": plates(rng.choice([6, 6, 7, 8]))}
                if task == "vote":
                    verb, body = "vote", {"candidate": rng.choice([0, 1, 2, None])}
                if rng.random() < 0.1:
                    verb = rng.choice(["skip", "release"])
                assert api.post(f"seats/{seat['id']}/{verb}/", json=body).status_code in (204, 409)
        return worked

    while any(together(work, clients)):
        pass
    rounds = json.loads(installation.evaluate(READ_ROUNDS))
    assert len(rounds) >= 30
    for round in rounds:
        panel = [(stage, user) for stage, user in round["answers"] if stage < 100]
        assert (round["state"], round["open"], round["labels"]) == ("gold", False, 1)
        assert len({user for _, user in panel}) == len(panel)
        assert all([stage for stage, _ in panel].count(stage) <= 3 for stage, _ in panel)


@pytest.mark.parametrize("installation", ["postgres"], indirect=True)
def test_changing_an_account_does_not_hold_up_a_site_admins_work(installation):
    """It goes on to lock samples, so a site admin who held one and waited for it would deadlock."""
    installation.run("project", "create", "line")
    assert installation.evaluate(WORK_WHILE_AN_ACCOUNT_CHANGES).strip() == "1"


@pytest.mark.parametrize("installation", ["postgres"], indirect=True)
@pytest.mark.parametrize("closes", [True, False])
def test_a_claim_waits_for_a_round_that_is_being_written(installation, closes):
    """Taking the seat at once could deadlock with the writer, and giving up would hide the last work."""
    installation.run("project", "create", "line")
    installation.evaluate(ADD_IMAGES.format(count=1))
    got_a_seat = installation.evaluate(CLAIM_WHILE_THE_ROUND_IS_WRITTEN.format(closes=closes))
    assert got_a_seat.strip() == str(not closes)

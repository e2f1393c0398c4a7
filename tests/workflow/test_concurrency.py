"""Real clients against real server processes, on both databases."""

import random
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from tests.support.cast import plates
from tests.support.installation import Api

ADD_IMAGES = "tests.support.seeds.rows:add_images_without_files"
SCENARIOS = "tests.workflow.scenarios"


@pytest.fixture
def serve(installation):
    def start(images, people):
        installation.run("project", "create", "line")
        installation.call(ADD_IMAGES, "line", images)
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
    rounds = installation.call(f"{SCENARIOS}:read_rounds")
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
    rounds = installation.call(f"{SCENARIOS}:read_rounds")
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
    assert installation.call(f"{SCENARIOS}:rows_made_while_an_account_changes") == 1


@pytest.mark.parametrize("installation", ["postgres"], indirect=True)
@pytest.mark.parametrize("closes", [True, False])
def test_a_claim_waits_for_a_round_that_is_being_written(installation, closes):
    """Taking the seat at once could deadlock with the writer, and giving up would hide the last work."""
    installation.run("project", "create", "line")
    installation.call(ADD_IMAGES, "line", 1)
    got_a_seat = installation.call(f"{SCENARIOS}:gets_a_seat_while_the_round_is_written", closes)
    assert got_a_seat == (not closes)

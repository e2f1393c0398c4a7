"""The order in which seats are given, and what taking and answering one costs."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.models import Seat
from annotation.workflow.queries.tasks import ANSWERS_BACK
from annotation.workflow.services import answers
from labeling.workflow import consensus
from tests.support.cast import ANNOTATORS, plates


def test_those_behind_get_every_image_in_the_order_of_the_one_ahead(cast):
    images = [cast.sample().pk for _ in range(2 * ANSWERS_BACK + 3)]
    for name in ("annotator1", "annotator2"):
        assert [cast.label(name, plates())["image"]["id"] for _ in images[:-1]] == images[:-1]


def test_a_seat_that_was_passed_over_for_long_is_offered_once_the_pool_is_empty(cast):
    first, *rest = (cast.sample().pk for _ in range(ANSWERS_BACK + 4))
    cast.label("annotator1", plates())
    waiting = Seat.objects.filter(round__sample=first, user=None)
    waiting.update(status=Seat.Status.CLOSED)
    given = [cast.label("annotator2", plates())["image"]["id"] for _ in rest[:-1]]
    waiting.update(status=Seat.Status.OPEN)
    given += [cast.label("annotator2", plates())["image"]["id"] for _ in range(2)]
    assert given == [*rest, first]


def test_a_panel_reaches_gold_in_few_queries(cast):
    cast.sample(prelabel=plates())
    clients = [cast.client(name) for name in ANNOTATORS]
    with CaptureQueriesContext(connection) as queries:
        for client in clients:
            task = client.post(f"{cast.url}/next/", {}).json()["task"]
            client.post(f"/api/seats/{task['id']}/answer/", {"shapes": plates()})
    assert cast.project.samples.get().state == "gold"
    assert sum("SAVEPOINT" not in query["sql"] for query in queries) <= 44


def test_large_answers_are_compared_before_the_lock_is_taken(cast, monkeypatch):
    monkeypatch.setattr(answers, "SLOW_TO_COMPARE", 10)
    sample = cast.sample(prelabel=plates())
    depths, align = [], consensus.align
    monkeypatch.setattr(
        consensus, "align", lambda *a: depths.append(len(connection.atomic_blocks)) or align(*a)
    )
    for name, shift in zip(ANNOTATORS, (0.111, 0.222, 0.333), strict=True):
        cast.label(name, plates(shift=shift))
    assert sample.labels.exists()
    assert set(depths) == {len(connection.atomic_blocks)}

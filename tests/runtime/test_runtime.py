"""What makes the server quick must not change what it does."""

import os
import socket
import sys

import pytest

from annotation.models import Seat
from annotation.prepared import prepared
from annotation.runtime import server
from annotation.runtime.processes import child_process
from annotation.workflow.queries.tasks import ANSWERS_BACK
from tests.support.cast import plates


def stored(instance):
    """Its loaded fields and state, and those of the objects that came with it."""
    if instance is None:
        return None
    state = instance._state
    related = {name: stored(other) for name, other in state.fields_cache.items()}
    return type(instance), vars(instance) | {"_state": (state.db, state.adding, related)}


def test_a_prepared_query_gives_the_objects_that_its_queryset_does(cast):
    cast.sample()
    cast.next("annotator1")

    def seats(project_id):
        own = Seat.objects.filter(project=project_id).defer("draft").order_by("id")
        return own.select_related("user", "round__sample", "round__prediction")

    found = prepared(seats)(cast.project.pk)
    assert [seat.user and seat.user.username for seat in found] == ["annotator1", None, None]
    assert list(map(stored, found)) == list(map(stored, seats(cast.project.pk)))
    assert prepared(seats)(cast.project.pk + 1) == []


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


def test_a_child_is_clear_of_ctrl_c_but_shares_the_session_within_which_niceness_counts():
    with child_process("code") as child:
        assert (os.getpgid(child.pid), os.getsid(child.pid)) == (child.pid, os.getsid(0))


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can hold a connection back")
def test_a_connection_reaches_the_server_only_once_it_sends():
    with server.listen("127.0.0.1", 0) as listener:
        address = listener.getsockname()
        with socket.create_connection(address), socket.create_connection(address) as speaking:
            speaking.sendall(b"GET")
            first, peer = listener.accept()
            first.close()
            assert peer == speaking.getsockname()

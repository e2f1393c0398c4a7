"""SQLite has one writer at a time, so slow work inside a transaction would hold up every annotator."""

import pytest
from django.db import connection

from annotation import bulk
from annotation.accounts.services import people
from annotation.exchange.services import splits
from annotation.exchange.services.imports import Options, import_labels
from annotation.intake.services import names
from annotation.models import User
from tests.support.cast import PASSWORD
from tests.support.images.small_files import entries

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def watch(monkeypatch):
    """`watch(owner, name)` gives a set that records, for each call, whether a transaction was open."""

    def start(owner, name):
        function, seen = getattr(owner, name), set()

        def noting(*arguments):
            seen.add(connection.in_atomic_block)
            return function(*arguments)

        monkeypatch.setattr(owner, name, noting)
        return seen

    return start


def test_splits_serials_and_summaries_are_worked_out_beforehand(cast, watch):
    labels = f"image,label,x,y\n{cast.sample().name},anode,1,1".encode()
    calls = [
        watch(type(cast.project.kind), "summary"),
        watch(splits.splits, "assign"),
        watch(names, "serial_in"),
    ]
    import_labels(cast.project, entries({"labels.csv": labels}), Options())
    splits.assign_splits(cast.project)
    names.set_serial_pattern(cast.project, r"\d+")
    assert calls == [{False}] * 3
    assert list(cast.project.samples.values_list("count", "split", "serial")) == [(1, "train", "0")]


def test_passwords_are_hashed_beforehand(cast, watch):
    people.create_user("owner", PASSWORD, is_site_admin=True)
    calls, owner = watch(User, "set_password"), cast.client("owner")
    new = owner.post(f"{cast.url}/members/", {"username": "new", "role": "annotator", "password": PASSWORD})
    change = {"password": "another long one", "is_site_admin": True}
    assert owner.patch(f"/api/users/{new.json()['id']}/", change).json()["is_site_admin"]
    assert calls == {False}


def test_splits_are_worked_out_again_if_another_caller_came_between(cast, monkeypatch):
    first, _ = cast.gold(serial="S1"), cast.gold(serial="S1")
    assign = splits.splits.assign

    def overtaken(members, wanted):
        cast.project.samples.filter(pk=first.pk).update(split="test")
        return assign(members, wanted)

    monkeypatch.setattr(splits.splits, "assign", overtaken)
    splits.assign_splits(cast.project)
    assert list(cast.project.samples.values_list("split", flat=True)) == ["test", "test"]


def test_batches_leave_gaps_for_other_writers_on_sqlite(monkeypatch):
    log = []
    monkeypatch.setattr(bulk, "sleep", lambda seconds: log.append("pause"))
    for batch in bulk.in_turns("abc", 2):
        log.append(batch)
    assert log == ["ab", *["pause"] * (connection.vendor == "sqlite"), "c"]

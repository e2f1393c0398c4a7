"""A linked station, with a real server and its own store."""

import uuid
from contextlib import closing, contextmanager
from io import BytesIO

import numpy as np
import pytest

from annotation.files import storage
from annotation.line.services import stations
from annotation.models import Inspection, Learning
from annotation.projects.services import projects
from labeling.errors import InputError
from labeling.formats.images import png
from platemark_station import store as store_module
from platemark_station.link import Link, Server, ServerError, connect
from platemark_station.state import Connection, History
from platemark_station.station import Station
from platemark_station.store import Store
from platemark_station.web import create_app


@pytest.fixture
def store(tmp_path, cast, server_url, starter_file, monkeypatch):
    monkeypatch.setattr("platemark_station.station.STARTER", starter_file)
    with closing(Store(tmp_path / "home")) as store:
        connect(store, Connection(server_url, stations.add(cast.project, "East")[1]))
        yield store


@pytest.fixture
def publish(cast, starter_file):
    def as_number(number, content=None, **fields):
        file = BytesIO(content or starter_file.read_bytes())
        name = storage.put(f"station/{storage.sha256_of(file)}.zip", file)
        cast.project.trained_models.create(
            number=number, origin="uploaded", file=name, station_file=name, **fields
        )
        assert cast.client("admin").put(f"{cast.url}/line/model/", {"model": number}).status_code < 300

    return as_number


def inspect(station, image, **query):
    return create_app(station).test_client().post("/inspect", data=image, query_string=query).json


def in_step(station):
    Link(station).synchronise()
    return station.problems


@contextmanager
def losing(replies_only=False):
    """The network loses every request, or only the replies."""
    request = Server.request

    def lost(*arguments, **options):
        if replies_only:
            request(*arguments, **options)
        raise ServerError("Lost.")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Server, "request", lost)
        yield


def set_limits(cast, **limits):
    Learning.objects.update_or_create(project=cast.project, defaults={"limit_values": limits})


def test_results_and_frames_arrive_once_through_outages_restarts_and_lost_replies(
    cast, store, cell_png, publish
):
    # A threshold below every uncertainty makes each frame RECHECK.
    publish(1, threshold=-1)
    assert in_step(station := Station(store)) == []
    id = str(uuid.uuid4())
    with losing():
        for _ in range(2):
            assert inspect(station, cell_png, id=id, serial="A1", name="a.png")["verdict"] == "RECHECK"
        assert in_step(station) == ["Lost."]
        station = Station(store)
    with losing(replies_only=True):
        in_step(station)
    assert (Inspection.objects.count(), station.status()["results_waiting"]) == (1, 1)

    assert in_step(station) == []
    assert [(str(row.key), row.serial) for row in Inspection.objects.all()] == [(id, "A1")]
    assert [sample.name for sample in cast.project.samples.all()] == ["a.png"]
    assert not any(store.counts().values())


def test_it_takes_new_limits_and_models_and_goes_back_until_the_next(cast, store, cell_png, publish):
    station = Station(store)
    assert inspect(station, cell_png)["model_number"] is None
    publish(1, threshold=1)
    in_step(station)
    publish(2, threshold=-1)
    in_step(station)
    assert "uncertain" in inspect(station, cell_png)["codes"]

    store.put(store.get(History).rolled_back())
    with losing():
        in_step(station)
    assert station.status()["model"] == "Model 1"
    set_limits(cast, anodes=3)
    in_step(station)
    row = inspect(Station(store), cell_png)
    assert (row["model_number"], row["model"], row["codes"]) == (1, "Model 1", ["anode_count"])

    publish(3)
    in_step(station)
    assert inspect(station, cell_png)["model_number"] == 3


def test_a_model_that_cannot_be_used_leaves_the_last_one_with_the_new_limits(cast, store, cell_png, publish):
    station = Station(store)
    publish(1, content=b"no zip")
    set_limits(cast, anodes=3)
    assert "is damaged" in in_step(station)[0]
    for one in (station, Station(store)):
        row = inspect(one, cell_png)
        assert (row["model"], row["limits"]["anodes"]) == ("Starter", 3)


def test_a_refused_result_stays_and_holds_up_no_other(store, cell_png):
    station = Station(store)
    store.add({"id": str(uuid.uuid4()), "file": "a.png", "verdict": "FINE"}, None)
    inspect(station, cell_png)
    assert in_step(station) == []
    assert (Inspection.objects.count(), store.counts()["results_refused"]) == (1, 1)


def test_frames_are_dropped_before_they_fill_the_disk(store, monkeypatch):
    blank = png(np.zeros((64, 64), np.uint8))
    monkeypatch.setattr(store_module, "MOST_FRAME_BYTES", len(blank))
    station = Station(store)
    for _ in range(2):
        inspect(station, blank)
    assert [row["has_frame"] for row in store.waiting(9)] == [True, False]


def test_waiting_results_never_go_to_another_project(store, server_url, cell_png):
    inspect(Station(store), cell_png)
    before = store.get(Connection)
    other = Connection(server_url, stations.add(projects.create_project("other"), "West")[1])
    with pytest.raises(InputError, match="still waiting"):
        connect(store, other)
    with pytest.raises(InputError, match="401"):
        connect(store, Connection(server_url, "pms_mistyped"))
    assert store.get(Connection) == before


def test_a_defects_project_has_no_verdicts_until_it_publishes(store, server_url, cell_png):
    project = projects.create_project("casings", kind="defects")
    connect(store, Connection(server_url, stations.add(project, "West")[1]))
    assert inspect(Station(store), cell_png)["code"] == "no_model"

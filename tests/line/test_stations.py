"""What a station's token opens, and the model and limits that it is given."""

import re

from annotation.models import Project
from tests.api.test_access import ENDPOINTS, allowed_to
from tests.support.cast import Cast
from tests.support.line import ScriptedStation, result


def test_a_stations_token_opens_nothing_else(station):
    private = [
        one for one in ENDPOINTS if not one[1].startswith("station/") and "stranger" not in allowed_to(*one)
    ]
    paths = [(method, re.sub(r"<\w+>", "1", route.replace("<slug>", "line"))) for method, route in private]
    assert {station.client.generic(method, f"/api/{path}").status_code for method, path in paths} == {401}


def test_a_revoked_station_is_refused_and_can_come_back_with_its_history(cast, station):
    station.send(result())
    admin = cast.client("admin")
    assert admin.post(f"{cast.url}/stations/", {"name": "X-ray 1"}).json()["code"] == "station_exists"
    admin.delete(f"{cast.url}/stations/{station.id}/")
    again = ScriptedStation(cast, "X-ray 1")
    assert [one.client.get("/api/station/").status_code for one in (station, again)] == [401, 200]
    [listed] = admin.get(f"{cast.url}/stations/").json()
    assert (listed["model"], listed["is_revoked"]) == ("Starter", False)


def test_a_station_reaches_only_its_own_frames(cast, station):
    doubted = result("RECHECK", has_frame=True)
    station.send(doubted)
    others = ScriptedStation(cast, "X-ray 2"), ScriptedStation(Cast("other"), "X-ray 1")
    assert [other.send_frame(doubted["id"]).status_code for other in others] == [404, 404]
    assert not any(project.samples.exists() for project in Project.objects.all())


def test_stations_take_a_published_model_once_it_is_ready_and_can_go_back(cast, station):
    models = cast.project.trained_models
    for number in (1, 2):
        models.create(number=number, origin="trained", file="model", threshold=number / 10)

    def publish(number):
        return cast.client("admin").put(f"{cast.url}/line/model/", {"model": number}).json()

    def served():
        given = station.client.get("/api/station/").json()
        return given["model"] and given["model"]["number"], given["setup"]["threshold"]

    assert (publish(1)["is_ready"], served()) == (False, (None, None))
    models.filter(number=1).update(station_file=f"station/{'1' * 64}.zip")
    assert (publish(2), served()) == ({"model": 2, "previous": 1, "is_ready": False, "error": ""}, (1, 0.1))
    cast.project.jobs.update(status="failed", error="Out of memory.")
    assert cast.client("admin").get(f"{cast.url}/line/model/").json()["error"] == "Out of memory."
    models.filter(number=2).update(station_file=f"station/{'2' * 64}.zip")
    assert served() == (2, 0.2)
    assert (publish(1), served()) == ({"model": 1, "previous": 2, "is_ready": True, "error": ""}, (1, 0.1))


def test_products_reach_the_station_and_a_stale_change_is_refused(cast, station):
    admin, url = cast.client("admin"), f"{cast.url}/products/"
    made = admin.post(url, {"name": "Small", "name_contains": "YX", "limits": {"anodes": 11}}).json()
    assert admin.post(url, {"name": "Large", "name_contains": "yx"}).json()["code"] == "product_ambiguous"
    change = {"limits": {"anodes": 12}, "was": {"limits": {"anodes": 11}}}
    assert admin.patch(f"{url}{made['id']}/", change).status_code == 200
    stale = admin.patch(f"{url}{made['id']}/", change | {"limits": {"anodes": 13}}).json()
    assert stale["current"] == {"limits": {"anodes": 12}}
    [product] = station.client.get("/api/station/").json()["setup"]["products"]
    assert (product["name"], product["limits"]["anodes"]) == ("Small", 12)

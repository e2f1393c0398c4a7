"""A large import, a release and its export, on a real server with each database."""

import time

from labeling import formats
from labeling.formats.dataset import Dataset, Item
from tests.support.seeds.labels import HEIGHT, WIDTH, made_up_shapes

IMAGES = 1000


def test_people_browse_and_write_during_an_import(installation, tmp_path):
    installation.run("project", "create", "other")
    installation.call("tests.support.seeds.labels:seed", "line", IMAGES, False)
    api = installation.accounts(admin="admin")["admin"]
    installation.serve()
    items = (Item(f"cell_{n}.png", WIDTH, HEIGHT, shapes) for n, shapes in enumerate(made_up_shapes(IMAGES)))
    formats.write("csv", Dataset("point", {"anode": "neg", "cathode": "pos"}, items), tmp_path / "labels")
    with (tmp_path / "labels/labels.csv").open("rb") as file:
        upload = api.call("POST", "projects/line/label-uploads/", files={"files": file})
    job = api.call("POST", f"projects/line/label-uploads/{upload['id']}/import/", {"target": "gold"})

    seen = set()
    while job["status"] in ("queued", "running"):
        seen.add(sum(api.call("GET", "projects/line/splits/")["gold"].values()))
        api.call("PUT", "projects/other/splits/", {"test": 0.3, "validation": 0.1})
        time.sleep(0.05)
        job = api.call("GET", f"jobs/{job['id']}/")
    assert (job["error"], job["result"]["is_applied"]) == ("", True)
    assert seen <= {0, IMAGES}

    assert api.finish(api.call("POST", "projects/line/releases/", {"name": "v1"}))["error"] == ""
    (release,) = api.call("GET", "projects/line/releases/")
    assert release["facts"]["splits"] == [480, 120, 400]
    changes = api.call("GET", f"projects/line/releases/{release['id']}/changes/{release['id']}/")
    assert changes["unchanged"]["count"] == IMAGES
    wanted = {"format": "csv", "release": "v1", "with_images": False}
    first, second = (api.finish(api.call("POST", "projects/line/exports/", wanted)) for _ in range(2))
    assert api.get(f"exports/{first['id']}/").content == api.get(f"exports/{second['id']}/").content != b""

"""From frames to gold to a model to routed pre-labels, with real processes and a real, tiny network."""

import shutil

import pytest

from labeling.simulation.products import Product
from tests.support.crew import Crew, write_frames
from tests.support.migrated import migrated

GOLD, STEPS = 30, 60


@pytest.fixture(params=["embedded", "celery"])
def installation(request, tmp_path):
    postgres, environment = None, {}
    if request.param == "celery":
        postgres = request.getfixturevalue("postgres")
        environment["PLATEMARK_REDIS_URL"] = request.getfixturevalue("redis").url()
    with migrated(tmp_path / "home", postgres, **environment) as installation:
        installation.run("project", "create", "line")
        installation.serve()
        if request.param == "celery":
            installation.start("worker")
        yield installation


def test_a_run_beats_no_model_and_routes_the_pool(installation, shared_data, tmp_path):
    crew = Crew(installation, "line")
    # So few validation images cannot vouch for the default 95%.
    crew.configure(uses_starter=False, is_automatic=False, confident_target=0.5)
    crew.admin.call("PATCH", f"{crew.url}/", {"policy": {"audit_share": 0}})
    truth = write_frames(tmp_path / "first", Product.small(), range(GOLD))
    crew.add_unscreened(tmp_path / "first")
    crew.work(truth)
    from_nothing = crew.effort["edits"] / GOLD

    later = write_frames(tmp_path / "later", Product.small(), range(100, 110))
    real = sorted((shared_data / "xray" / "img").iterdir())[:2]
    for path in real:
        shutil.copy(path, tmp_path / "later")
    crew.add_unscreened(tmp_path / "later")
    [outcome] = installation.run("train", "line", "--preset", "tiny", "--steps", STEPS)

    assert outcome["promoted"], outcome["decision"]
    assert outcome["scores"]["test"]["metrics"]["PN-ACC"] >= 0.5
    losses = crew.get("models/1/")["losses"]
    assert losses[-1][1] < losses[0][1]
    pool = outcome["pool"]
    assert (pool["unpredicted"], pool["confident"] > 0, pool["uncertain"] >= len(real)) == (0, True, True)

    # The real frames are like nothing that it has seen, so each goes to a full panel.
    installation.call("tests.support.seeds.rows:prioritise_real_frames")
    for _ in real:
        names = set()
        for number in (1, 2, 3):
            client = crew.clients[f"line-annotator{number}"]
            task = client.call("POST", f"{crew.url}/next/", {})["task"]
            assert task["prelabel"] is not None
            names.add(task["image"]["name"])
            client.call("POST", f"seats/{task['id']}/answer/", {"shapes": task["prelabel"]["shapes"]})
        assert len(names) == 1
        assert names < {path.name for path in real}

    crew.effort.clear()
    crew.work(later)
    assert crew.get("learning/")["gold"] == GOLD + len(later) + len(real)
    assert crew.effort["label"] < 3 * len(later)
    assert crew.effort["edits"] / len(later) < from_nothing / 2

import numpy as np

from annotation.projects.services import projects
from tests.support.cast import ANNOTATORS, Cast, plates


def test_attributes_by_stratum_and_together(cast, read):
    cast.gold(attributes=["clear", "close", "T", "SI"])
    cast.gold(attributes=["clear", "close", "T"])
    cast.gold(attributes=["P"])
    cast.sample()
    for name, chosen in zip(
        ANNOTATORS, (["blur", "long", "SI"], ["blur", "SI"], ["clear", "T"]), strict=True
    ):
        cast.label(name, plates(), attributes=chosen)

    found = read("analysis")["attributes"]
    free = found["free"]
    strata = {
        tuple(row["keys"]): (row["images"], {key: n for key, n in zip(free, row["having"], strict=True) if n})
        for row in found["strata"]
    }
    assert len(strata) == 2 * 3 + 1
    assert {keys: row for keys, row in strata.items() if row[0]} == {
        ("clear", "close"): (2, {"T": 2, "SI": 1}),
        ("blur", "long"): (1, {"SI": 1}),
        (None, None): (1, {"P": 1}),
    }
    together = {(free[a], free[b]): n for (a, b), n in np.ndenumerate(found["together"]) if n}
    assert together == {("P", "P"): 1, ("T", "T"): 2, ("SI", "SI"): 2, ("T", "SI"): 1, ("SI", "T"): 1}


def test_histograms_hold_only_gold(cast, read):
    short = plates(8)
    short["anode"] = [[x - 2.5, y] for x, y in short["anode"]]
    cast.gold()
    cast.gold()
    cast.gold(short, pixels=np.zeros((300, 395), np.uint8))
    cast.sample(pixels=np.zeros((900, 900), np.uint8))
    found = read("analysis")
    assert found["gold"] == 3
    assert found["count"] == {"start": 6, "width": 1, "images": [2, 0, 1]}
    assert found["overhang"] == {"start": 37, "width": 1, "images": [1, 0, 0, 2]}
    assert found["resolution"] == {"start": 300, "width": 5, "images": [2, *[0] * 18, 1]}


def test_a_box_project_has_counts_but_no_overhang(db):
    cast = Cast(kind="defects")
    cast.gold({})
    cast.gold({"dirt": [[1, 1, 9, 9]], "pits": [[20, 20, 30, 30]]})
    found = cast.client("admin").get(f"{cast.url}/analysis/").json()
    assert (found["count"]["images"], found["overhang"], found["attributes"]["free"]) == ([1, 0, 1], None, [])


def test_a_box_project_counts_its_gold_by_class(db):
    cast, box = Cast(kind="defects"), [1, 1, 9, 9]
    cast.gold({"dirt": [box, box], "pits": [box]})
    cast.gold({"dirt": [box]})
    Cast("other", "defects").gold({"dirt": [box]})
    projects.set_classes(cast.project, [{"key": key, "name": key} for key in ("holes", "dirt")])
    assert cast.client("admin").get(f"{cast.url}/analysis/").json()["classes"] == [
        {"key": "holes", "shapes": 0, "images": 0},
        {"key": "dirt", "shapes": 3, "images": 2},
        {"key": "pits", "shapes": 1, "images": 1},
    ]


def test_classes_are_counted_whatever_they_are_called(db):
    cast, box = Cast(kind="defects"), [1, 1, 9, 9]
    projects.set_classes(cast.project, [{"name": "1"}, {"name": "划痕"}])
    cast.gold({"1": [box, box], "划痕": [box]})
    classes = cast.client("admin").get(f"{cast.url}/analysis/").json()["classes"]
    assert [(one["key"], one["shapes"]) for one in classes] == [("1", 2), ("划痕", 1)]


def test_no_gold_has_no_histograms(read):
    found = read("analysis")
    assert (found["gold"], found["count"], found["resolution"]) == (0, None, None)

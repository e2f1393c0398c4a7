"""From real radiographs to an exported gold set, through nothing but the pages."""

import csv
import json
from collections import defaultdict
from io import TextIOWrapper
from zipfile import ZipFile

import numpy as np
import pytest
from playwright.sync_api import expect

from annotation.learning.services import learning
from tests.support.browser.editing import assert_shapes, open_bench
from tests.support.cast import ANNOTATORS

# How far each annotator's hand is off, in pixels.
HANDS = np.array([[0.5, 0], [-0.25, 0.5], [0.5, 0.25]])


# Firefox's driver clicks on whole pixels of the screen, and half of one is 0.23 of the image's here.
@pytest.mark.parametrize(
    ("visit", "within"),
    [("browser", 0.01), ("firefox", 0.23)],
    ids=["chromium", "firefox"],
    indirect=["visit"],
)
def test_real_frames_become_gold_by_agreement_and_by_vote(cast, visit, worker, shared_data, within):
    learning.configure(cast.project, uses_starter=False, is_automatic=False)
    listed = json.loads((shared_data / "xray/anode_tips.json").read_text())
    agreed, disputed = list(listed)[24], list(listed)[9]

    def clicks(name, hand):
        anodes = np.array(listed[name][:8]) + hand
        return {"anode": anodes, "cathode": (anodes[1:] + anodes[:-1]) / 2 - np.array([40, 0])}

    admin = visit("admin", "/p/line/upload")
    admin.set_input_files(
        "input[name=files]", [shared_data / "xray/img" / name for name in (agreed, disputed)]
    )
    expect(admin.get_by_role("link", name="Label 2", exact=True)).to_be_visible()

    for number, annotator in enumerate(ANNOTATORS):
        bench = open_bench(visit, annotator)
        for _ in range(2):
            shapes = clicks(bench.image_name(), HANDS[number])
            if bench.image_name() == disputed:
                shapes["anode"] = shapes["anode"][number:]
            bench.place(shapes)
            bench.finish()
        expect(bench.page.get_by_text("Nothing to label")).to_be_visible()
    assert dict(cast.project.samples.values_list("name", "state")) == {agreed: "gold", disputed: "voting"}

    for reviewer in "reviewer1", "reviewer2":
        bench = open_bench(visit, reviewer, "vote")
        bench.finish(str(bench.candidate_counts().index(15) + 1))
    sources = dict(cast.project.samples.values_list("name", "label__source"))
    assert sources == {agreed: "agreement", disputed: "vote"}

    admin.get_by_role("link", name="Export").click()
    admin.get_by_label("Format").select_option("csv")
    with admin.expect_download() as download:
        admin.get_by_role("button", name="Export", exact=True).click()
    exported = defaultdict(lambda: defaultdict(list))
    with ZipFile(download.value.path()) as archive:
        [table] = (name for name in archive.namelist() if name.endswith(".csv"))
        for row in csv.DictReader(TextIOWrapper(archive.open(table), "utf-8-sig")):
            exported[row["image"].rpartition("/")[2]][row["label"]].append((float(row["x"]), float(row["y"])))
    assert exported.keys() == {agreed, disputed}
    assert_shapes(exported[agreed], clicks(agreed, HANDS.mean(0)), within)
    assert_shapes(exported[disputed], clicks(disputed, HANDS[0]), within)

"""From photographs of casings to a Pascal VOC export, through nothing but the pages."""

from io import BytesIO
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from labeling.kinds.defects import KIND
from labeling.shapes import rows_of
from labeling.simulation.casings import simulate
from tests.support.browser.editing import open_bench
from tests.support.cast import ANNOTATORS, Cast

# The first two are one casing, and differ by a pinhole.
CASINGS = {
    "sound.png": simulate(1, []),
    "pierced.png": simulate(1, ["holes"]),
    "disputed.png": simulate(2, ["scratches", "dirt"]),
}
# How far each annotator's hand is off, in pixels. They average out.
HANDS = (-0.75, 0, 0.75)
FAIR = ANNOTATORS[1]


@pytest.fixture
def cast(transactional_db):
    return Cast(kind="defects")


def upload_of(name):
    file = BytesIO()
    Image.fromarray(CASINGS[name].pixels).save(file, "PNG")
    return {"name": name, "mimeType": "image/png", "buffer": file.getvalue()}


def boxes_in(xml):
    """Pascal VOC counts pixels from 1, and includes the last."""
    return {
        thing.findtext("name").lower(): [
            [
                float(thing.findtext(f"bndbox/{edge}")) - ("min" in edge)
                for edge in ("xmin", "ymin", "xmax", "ymax")
            ]
        ]
        for thing in ElementTree.fromstring(xml).iter("object")
    }


def test_casings_become_gold_by_agreement_and_by_vote(cast, visit, worker):
    admin = visit("admin", "/p/line/upload")
    admin.set_input_files("input[name=files]", [upload_of(name) for name in CASINGS])
    expect(admin.get_by_role("link", name="Label 3", exact=True)).to_be_visible()

    for annotator, hand in zip(ANNOTATORS, HANDS, strict=True):
        bench = open_bench(visit, annotator)
        for _ in CASINGS:
            truth = dict(CASINGS[bench.image_name()].shapes)
            if annotator != FAIR:
                truth.pop("scratches", None)
            bench.place({key: rows_of(truth, key, 4) + hand for key in KIND.default_classes})
            # "No defects" is confirmed with a second key.
            bench.finish(*["Enter"] * (1 if truth else 2))
        expect(bench.page.get_by_text("Nothing to label")).to_be_visible()
    states = dict(cast.project.samples.values_list("name", "state"))
    assert states == {"sound.png": "gold", "pierced.png": "gold", "disputed.png": "voting"}

    for reviewer in "reviewer1", "reviewer2":
        bench = open_bench(visit, reviewer, "vote")
        bench.finish(str(bench.candidate_counts().index(2) + 1))
    assert cast.project.samples.get(name="disputed.png").label.source == "vote"

    admin.get_by_role("link", name="Export").click()
    admin.get_by_label("Format").select_option("voc")
    with admin.expect_download() as download:
        admin.get_by_role("button", name="Export", exact=True).click()
    with ZipFile(download.value.path()) as archive:
        files = {name.rpartition("/")[2]: archive.read(name) for name in archive.namelist()}
    for name, casing in CASINGS.items():
        exported = boxes_in(files[name.replace(".png", ".xml")])
        assert exported.keys() == casing.shapes.keys()
        for key, rows in casing.shapes.items():
            np.testing.assert_allclose(exported[key], rows, atol=0.5)
        assert np.array_equal(Image.open(BytesIO(files[name])), casing.pixels)

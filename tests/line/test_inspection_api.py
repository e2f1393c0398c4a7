"""The inspection endpoint, with the real starter in its real child process."""

import os
import signal
from contextlib import ExitStack
from io import BytesIO
from uuid import uuid4

import numpy as np
import pydicom
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from annotation.learning.services.learning import configure
from annotation.line.services import inspection
from annotation.runtime.warm_process import WarmProcess
from labeling.simulation.products import Product
from labeling.simulation.radiographs import simulate
from tests.support.cast import Cast


@pytest.fixture(scope="module", autouse=True)
def _stop_the_inspector():
    yield
    inspection._inspector.stop()


def saved(pages=1, format="PNG"):
    first, *others = (Image.fromarray(simulate(seed, Product.small()).pixels) for seed in range(pages))
    file = BytesIO()
    first.save(file, format, save_all=bool(others), append_images=others)
    return file.getvalue()


def inspect(cast, content, query="", name="annotator1"):
    upload = {"file": SimpleUploadedFile("cell 1.png", content)}
    return cast.client(name).post(f"{cast.url}/inspect/?{query}", upload, format="multipart")


def test_an_image_is_measured_against_the_projects_limits(cast):
    sound = inspect(cast, saved()).json()
    assert (sound["file"], sound["verdict"], sound["anode_count"], sound["model"]) == (
        "cell 1.png",
        "OK",
        11,
        "Starter",
    )
    configure(cast.project, limits={"mm_per_pixel": 0.01, "overhang_unit": "mm", "min_overhang": 2})
    short = inspect(cast, saved(), "attach=true").json()
    assert (short["verdict"], short["reasons"][0][:19]) == ("NG", "Overhang below 2 mm")
    assert short["csv"] == inspect(cast, saved(), "format=csv").content.decode()
    picture = inspect(cast, saved(), "format=jpeg")
    assert (Image.open(BytesIO(picture.content)).size, picture["Platemark-Verdict"]) == ((1600, 1200), "NG")
    assert not cast.project.samples.exists()


def test_a_file_of_several_pages_needs_one_chosen(cast):
    stack = saved(2, "TIFF")
    assert [inspect(cast, stack, query).status_code for query in ("", "page=3")] == [400, 400]
    first, second = (inspect(cast, stack, f"page={page}").json() for page in (1, 2))
    assert first["anode"] == inspect(cast, saved()).json()["anode"] != second["anode"]


@pytest.mark.parametrize("content", [b"", b"words", saved()[:2000]], ids=["empty", "text", "cut short"])
def test_a_bad_file_is_named(cast, content):
    response = inspect(cast, content)
    assert (response.status_code, response.json()["detail"][:12]) == (400, "cell 1.png: ")


def test_a_bad_file_can_be_a_row_under_its_path(cast):
    upload = {"file": SimpleUploadedFile("1.JPG", b"words"), "name": "a/1.JPG"}
    row = (
        cast.client("admin")
        .post(f"{cast.url}/inspect/?attach=true&error_as_row=true", upload, format="multipart")
        .json()
    )
    assert row["csv"].splitlines()[1].startswith("a/1.JPG,1,,")
    assert row["error"] in row["csv"]


def test_an_admin_can_record_a_result_and_send_its_image_to_labeling(cast):
    admin, key = cast.client("admin"), uuid4()
    admin.post(f"{cast.url}/products/", {"name": "Small", "limits": {"anodes": 12}})

    def post(path, **fields):
        upload = {"file": SimpleUploadedFile("a.png", saved()), **fields}
        return admin.post(f"{cast.url}/inspect/{path}", upload, format="multipart").json()

    for _ in range(2):
        assert post("?record=true", id=key, serial="SN1", product="small")["codes"] == ["anode_count"]
    row = cast.project.inspections.get()
    assert (row.serial, row.criteria.product, row.criteria.limits.anodes) == ("SN1", "Small", 12)
    assert inspect(cast, saved(), "record=true").status_code == 403
    assert post("to-labeling/") == post("to-labeling/") == {"id": cast.project.samples.get().pk}


def test_callers_beyond_the_bound_are_turned_away_at_once(cast):
    with ExitStack() as others:
        for _ in range(inspection.MOST_CALLERS):
            others.enter_context(inspection.turn())
        refusal = inspect(cast, saved())
    assert (refusal.status_code, refusal["Retry-After"], refusal.json()["code"]) == (429, "1", "busy")
    assert inspect(cast, b"words").status_code == 400


def test_a_call_that_takes_too_long_ends_its_process():
    with pytest.raises(TimeoutError):
        WarmProcess("time:sleep", idle_seconds=600, call_seconds=0.05).call(600)


@pytest.mark.parametrize(
    ("tags", "scale"),
    [
        ({"PixelSpacing": [0.02, 0.02]}, 0.02),
        ({"ImagerPixelSpacing": [0.1, 0.1], "EstimatedRadiographicMagnificationFactor": 4}, 0.025),
        ({"ImagerPixelSpacing": [0.1, 0.1]}, None),
        ({"PixelSpacing": [0.02, 0.04]}, None),
    ],
)
def test_a_dicom_file_gives_its_scale_only_at_the_plane_of_the_part(cast, tags, scale):
    dataset, file = pydicom.Dataset(), BytesIO()
    dataset.update({"SOPClassUID": pydicom.uid.SecondaryCaptureImageStorage, **tags})
    dataset.set_pixel_data(np.arange(64, dtype=np.uint8).reshape(8, 8), "MONOCHROME2", 8)
    dataset.save_as(file, enforce_file_format=True)
    upload = {"file": SimpleUploadedFile("a.dcm", file.getvalue())}
    gauge = cast.client("admin").post(f"{cast.url}/inspect/gauge/", upload, format="multipart").json()
    assert (gauge["mm_per_pixel"], gauge["width"]) == (scale, 8)


def test_outsiders_and_projects_without_a_model_get_no_answer(cast):
    assert inspect(cast, saved(), name="outsider").status_code == 404
    assert inspect(Cast("casings", "defects"), saved()).json()["code"] == "no_model"


def test_a_warm_process_is_kept_between_calls_and_replaced_when_killed():
    warm = WarmProcess("os:getpid", idle_seconds=600, call_seconds=600)
    first = warm.call()
    assert warm.call() == first
    os.kill(first, signal.SIGKILL)
    assert warm.call() != first
    warm.stop()

"""Guidelines: their versions, their illustrations, and who has seen them."""

from io import BytesIO

import numpy as np
import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.migrations import RunPython
from django.db.migrations.loader import MigrationLoader
from PIL import Image
from playwright.sync_api import expect

from annotation.models import Project, Role, Sample
from annotation.projects.queries.markdown import to_html
from annotation.projects.services import projects
from annotation.workflow.queries.checks import draw_gold
from tests.support.cast import plates

PASTE = """async (field) => {
  const canvas = new OffscreenCanvas(40, 30);
  canvas.getContext("2d").fillRect(0, 0, 20, 30);
  const clipboardData = new DataTransfer();
  clipboardData.items.add(new File([await canvas.convertToBlob()], "image.png"));
  field.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
}"""


def save(cast, text, **more):
    return cast.client("admin").put(f"{cast.url}/guidelines/", {"text": text, **more})


def read(cast, name="annotator1"):
    return cast.client(name).get(f"{cast.url}/guidelines/").json()


def upload(cast, content):
    file = SimpleUploadedFile("pasted.png", content)
    return cast.client("admin").post(f"{cast.url}/guidelines/pictures/", {"file": file}, format="multipart")


def png(pixels):
    file = BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("Mark **every**\ntip", "<p>Mark <strong>every</strong><br>\ntip</p>"),
        ("<img src=x onerror=alert(1)>", "<p>&lt;img src=x onerror=alert(1)&gt;</p>"),
        ("[go](javascript:alert(1))", "<p>[go](javascript:alert(1))</p>"),
        ("![<far>](https://elsewhere.example/a.png)", "<p>&lt;far&gt;</p>"),
        ('![a](<gold:1" onload="x>)', "<p>a</p>"),
        (
            "[wiki](http://wiki/)",
            '<p><a href="http://wiki/" target="_blank" rel="noopener noreferrer">wiki</a></p>',
        ),
    ],
)
def test_markdown_is_rendered_safely(text, html):
    assert to_html(text).strip() == html


def test_each_change_is_a_version_that_is_unseen_until_shown(cast):
    def is_unseen(name):
        return cast.client(name).get(f"{cast.url}/").json()["guidelines_unseen"]

    assert not is_unseen("annotator1")
    save(cast, "First")
    assert (is_unseen("annotator1"), is_unseen("admin")) == (True, False)
    cast.client("annotator1").post(f"{cast.url}/guidelines/seen/", {"version": 99})
    save(cast, "First")
    assert not is_unseen("annotator1")
    cast.client("admin").patch(f"{cast.url}/", {"guidelines": "Second"})
    assert is_unseen("annotator1")
    versions = cast.client("admin").get(f"{cast.url}/guidelines/versions/").json()
    assert [(one["number"], one["text"], one["author"]) for one in versions] == [
        (2, "Second", "admin"),
        (1, "First", "admin"),
    ]


def test_a_save_over_a_newer_version_is_refused_with_it(cast):
    save(cast, "Theirs", based_on=0)
    refusal = save(cast, "Mine", based_on=0)
    assert (refusal.status_code, refusal.json()["current"]) == (409, {"text": "Theirs", "version": 1})
    assert save(cast, "Mine", based_on=1).json()["version"] == 2


def test_a_pasted_radiograph_keeps_its_greys_and_anything_else_is_refused(cast):
    ramp = np.tile(np.linspace(0, 4095, 64).astype(np.uint16), (32, 1))
    picture = upload(cast, png(ramp)).json()["id"]
    save(cast, f"![Ramp](picture:{picture})")
    served = cast.client("annotator1").get(read(cast)["illustrations"][f"picture:{picture}"]["href"])
    assert len(np.unique(Image.open(BytesIO(served.getvalue())).convert("L"))) > 40
    for content in (b"<svg onload='alert(1)'/>", png(ramp)[:60]):
        assert upload(cast, content).json()["reason"] == "not_a_picture"


def test_pinned_gold_shows_its_marks_only_while_it_is_gold_and_checks_nobody(cast):
    gold, pool = cast.gold(), cast.sample(prelabel=plates())
    cast.set_policy(check_share=1)
    assert draw_gold(cast.project, cast.user("annotator1")) == gold
    save(cast, f"![Good](gold:{gold.pk}) ![Not gold](gold:{pool.pk})")
    [(source, shown)] = read(cast)["illustrations"].items()
    assert (source, shown["marks"]["shapes"]) == (f"gold:{gold.pk}", plates())
    assert cast.client("annotator1").get(shown["href"]).status_code == 200
    assert draw_gold(cast.project, cast.user("annotator1")) is None
    Sample.objects.filter(pk=gold.pk).update(state=Sample.State.POOL, label=None)
    assert read(cast)["illustrations"] == {}


def test_guidelines_cannot_show_another_project(cast):
    gold, picture = cast.gold(), upload(cast, png(np.zeros((8, 8), np.uint8))).json()["id"]
    projects.set_role(projects.create_project("other"), cast.user("outsider"), Role.ADMIN)
    text = f"![](gold:{gold.pk}) ![](picture:{picture})"
    reply = cast.client("outsider").put("/api/projects/other/guidelines/", {"text": text})
    assert reply.json()["illustrations"] == {}


def test_a_new_endpoints_project_has_illustrated_guidelines_in_each_readers_language(cast):
    projects.create_project("new", owner=cast.user("admin"), with_guidelines=True)
    client = cast.client("admin")
    english = client.get("/api/projects/new/guidelines/").json()
    chinese = client.get("/api/projects/new/guidelines/", headers={"Accept-Language": "zh-CN"}).json()
    assert "<h2>Tabs</h2>" in english["html"]
    assert "<h2>极耳</h2>" in chinese["html"]
    assert english["illustrations"] == chinese["illustrations"]
    assert set(english["illustrations"]) == {
        f"example:{name}" for name in ("plain", "forks", "fading", "tabs", "separators")
    }
    assert client.get(english["illustrations"]["example:forks"]["href"])["Content-Type"] == "image/jpeg"


def test_an_admin_pastes_a_picture_pins_gold_and_loses_nothing_to_a_reload_or_a_rival(visit, cast, axe):
    cast.gold(name="good.png")
    page = visit("admin", "/p/line/guidelines")
    page.get_by_role("button", name="Edit").click()
    text = page.get_by_role("textbox", name="Guidelines")
    text.fill("## Tips")
    text.evaluate(PASTE)
    expect(page.locator(".illustration img")).to_have_js_property("naturalWidth", 40)
    page.reload()
    page.get_by_role("button", name="Pin a gold image").click()
    page.get_by_role("button", name="good.png").click()
    expect(text).to_be_focused()
    page.keyboard.type("A sound cell")
    expect(page.get_by_role("img", name="A sound cell")).to_be_visible()
    assert axe(page) == []

    save(cast, "Written meanwhile")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("Written meanwhile")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("button", name="Edit")).to_be_visible()
    assert len(read(cast)["illustrations"]) == 2


def test_guidelines_from_before_versions_become_the_first_version(cast):
    Project.objects.update(guidelines="Count twice.\nThen submit.")
    migrations = MigrationLoader(None).disk_migrations.values()
    steps = (step for one in migrations for step in one.operations if isinstance(step, RunPython))
    next(step.code for step in steps if step.code.__name__ == "number_existing_guidelines")(apps, None)
    assert (read(cast)["version"], read(cast)["html"]) == (1, "<p>Count twice.<br>\nThen submit.</p>\n")
    assert cast.project.guidelines_versions.get().text == "Count twice.\nThen submit."

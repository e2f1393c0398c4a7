from PIL import Image
from playwright.sync_api import expect

from annotation.learning.queries.learning import learning_of
from annotation.learning.services import training
from annotation.learning.services.learning import configure
from annotation.line.services import inspection
from labeling.simulation.products import Product
from labeling.simulation.radiographs import simulate
from tests.support.scripted_recipe import ScriptedRecipe, add_gold, add_pool, work


def test_an_admin_starts_training_and_reads_its_model(visit, cast, axe, monkeypatch, tmp_path):
    ScriptedRecipe(monkeypatch, tmp_path)
    add_gold(cast, "train", 10, 20)
    add_gold(cast, "validation", 10, 150, 151, 152, 153)
    add_gold(cast, "test", 10, 250)
    add_pool(cast, 5)
    configure(cast.project, limits={"mm_per_pixel": 0.02})
    page = visit("admin", "/p/line/models")
    expect(page.get_by_text("No models yet")).to_be_visible()
    page.get_by_label("Right among confident images").fill("60")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("shows 60% right")).to_be_visible()

    page.get_by_role("button", name="Start training").click()
    expect(page.get_by_text("Model 1 Waiting for a worker")).to_be_visible()
    work()
    expect(page.get_by_role("row", name="Model 1")).to_contain_text("In use")
    expect(page.get_by_text("1 of 1")).to_be_visible()
    expect(page.get_by_role("img", name="PN-ACC by model")).to_be_visible()
    expect(page.get_by_text("Model 1 took over. It is better than Starter")).to_be_visible()
    assert axe(page) == []

    page.get_by_role("link", name="Model 1").click()
    expect(page.get_by_role("row", name="Both counts right")).to_contain_text("29% (2 of 7)86% (6 of 7)")
    expect(page.get_by_role("row", name="Overhang error")).to_contain_text("0.000 mm")
    expect(page.get_by_role("link", name="1 fault")).to_contain_text("cell-8.png")
    expect(page.get_by_role("listitem")).to_have_text(["cell-0.png", "cell-1.png"])
    assert axe(page) == []


def test_a_form_that_was_open_meanwhile_keeps_the_other_admins_changes(visit, cast):
    page = visit("admin", "/p/line/models")
    page.get_by_label("without gain").fill("7")
    page.get_by_label("Average over flips").select_option("true")
    configure(cast.project, patience=5, min_new_gold=9)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("before a pause: 5")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    saved = learning_of(cast.project)
    assert (saved.patience, saved.min_new_gold, saved.options) == (7, 9, {"tta": True})


def test_a_rejected_model_is_announced_and_charted_beside_the_one_in_use(visit, cast, monkeypatch, tmp_path):
    recipe = ScriptedRecipe(monkeypatch, tmp_path)
    add_gold(cast, "train", 10, 20)
    add_gold(cast, "validation", 10, 150, 151, 152, 153)
    for recipe.next_skill in (200, 20):
        training.start_training(cast.project)
        work()
    page = visit("admin", "/p/line/models")
    expect(page.get_by_text("Model 2 was not promoted.")).to_be_visible()
    chart = page.get_by_role("img", name="PN-ACC by model").locator(".u-over")
    chart.hover(position={"x": chart.bounding_box()["width"] - 2, "y": 20})
    expect(page.locator(".u-value")).to_have_text(["2", "0.2", "1"])


def test_dropped_images_are_judged_against_the_limits(visit, axe, tmp_path, request):
    request.addfinalizer(inspection._inspector.stop)
    Image.fromarray(simulate(0, Product.small()).pixels).save(tmp_path / "a.png")
    (tmp_path / "b.png").write_text("not an image")
    page = visit("admin", "/p/line/inspect")
    page.get_by_label("Anodes in a stack").fill("12")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved")).to_be_visible()

    page.set_input_files("input[name=files]", [tmp_path / "a.png", tmp_path / "b.png"])
    expect(page.get_by_text("Anodes: 11, where 12 are expected.")).to_be_visible()
    assert axe(page) == []
    with page.expect_download() as download:
        page.get_by_role("link", name="Save CSV").click()
    assert len(download.value.path().read_text("utf-8-sig").splitlines()) == 1 + 10 + 1
    page.get_by_role("button", name="Failed b.png").click()
    expect(page.get_by_role("alert")).to_contain_text("b.png: The file is not")

    page.get_by_role("button", name="NG a.png").click()
    page.get_by_label("Anodes in a stack").fill("11")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("button", name="OK a.png")).to_be_visible()
    expect(page.get_by_text("Model: Starter. Limits: 11 anodes in a stack")).to_be_visible()


def test_no_table_is_offered_that_lacks_a_file(visit, tmp_path):
    for name in ("a.png", "b.png"):
        (tmp_path / name).write_text("not an image")
    replies = [
        {"json": {"file": "a.png", "page": 1, "pages": 1, "error": "Unreadable.", "csv": "file\na.png\n"}},
        {"status": 500},
    ]
    page = visit("admin", "/p/line/inspect")
    page.route("**/inspect/?*", lambda route: route.fulfill(**replies.pop(0)))
    page.set_input_files("input[name=files]", [tmp_path / "a.png", tmp_path / "b.png"])
    expect(page.get_by_role("button", name="Failed b.png")).to_be_visible()
    expect(page.get_by_role("button", name="Save CSV")).to_be_disabled()

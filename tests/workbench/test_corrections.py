"""Going back to an answer, looking at an old one, and an admin's changes to gold."""

from playwright.sync_api import expect

from annotation.models import Flag, Label, Sample
from tests.support.browser.editing import answers, assert_shapes, open_bench, saved_draft
from tests.support.browser.workbench import Workbench
from tests.support.cast import ANNOTATORS, plates


def gold_of(sample):
    sample.refresh_from_db()
    return sample.label


def test_back_reopens_the_last_answer_and_keeps_the_image_in_hand(cast, visit):
    first, second = (cast.sample(prelabel=plates()) for _ in range(2))
    bench = open_bench(visit)
    bench.press("PageUp")
    expect(bench.page.get_by_text("no answer to go back to")).to_be_visible()
    bench.finish()
    bench.click((50, 50))
    bench.finish("PageUp")
    assert bench.image_id() == first.pk
    bench.click((140, 30), button="right")
    bench.finish()

    assert (bench.image_id(), bench.class_counts()) == (second.pk, [7, 5])
    assert [len(answer.shapes["anode"]) for answer in answers()] == [5]
    assert len(saved_draft(bench)["shapes"]["anode"]) == 7


def test_a_vote_is_changed_from_the_empty_queue(cast, visit):
    cast.dispute()
    bench = open_bench(visit, "reviewer1", "vote")
    bench.finish("1")
    expect(bench.page.get_by_text("Nothing to vote on")).to_be_visible()
    bench.page.get_by_role("button", name="Back").click()
    bench.finish("0")
    assert [vote.choice for vote in answers("vote")] == [None]


def test_an_answer_that_others_built_on_is_seen_against_the_gold_and_flagged(cast, visit, axe):
    cast.sample()
    wrong = plates()
    del wrong["cathode"][1]
    wrong["anode"][4][0] += 30
    for name, shapes in zip(ANNOTATORS, (wrong, plates(), plates()), strict=True):
        cast.label(name, shapes)
    for name in "reviewer1", "reviewer2":
        cast.vote(name, plates())
    page = visit("annotator1", "/p/line/label")
    page.get_by_role("button", name="Back").click()
    page.get_by_role("link", name="See it, or flag it").click()
    expect(page.locator(".issues button")).to_have_text(["Anode out of place", "Cathode missed"])
    assert axe(page) == []

    bench = Workbench(page)
    bench.press("p")
    page.keyboard.type("The gold is wrong")
    bench.finish()
    assert Flag.objects.get().note == "The gold is wrong"


def test_an_admin_works_through_a_filter(cast, visit, axe):
    cast.sample(name="pool.png")
    kept, edited = sorted((cast.gold(name=name) for name in ("a.png", "b.png")), key=lambda image: image.name)
    page = visit("admin", f"/p/line/images/{kept.pk}/edit?state=gold&order=name")
    bench = Workbench(page)
    expect(page.get_by_role("button", name="1 of 2")).to_be_visible()
    bench.finish()
    assert bench.image_id() == edited.pk
    bench.drag((140, 30), (150, 30))
    page.reload()
    expect(page.get_by_text("your unsaved changes")).to_be_visible()
    bench.press("Enter")
    assert axe(page) == []
    page.get_by_label("Reason").fill("The tip fades further")
    bench.finish()

    expect(page).to_have_url("/p/line/images?state=gold&order=name")
    assert Label.objects.filter(sample=kept).count() == 1
    assert_shapes(gold_of(edited).shapes, plates() | {"anode": [[150, 30], *plates()["anode"][1:]]})
    assert page.evaluate("localStorage.length") == 0


def test_labeling_an_image_now_does_not_bury_gold_that_came_first(cast, visit):
    sample = cast.sample(prelabel=plates())
    page = visit("admin", f"/p/line/images/{sample.pk}/edit")
    bench = Workbench(page)
    assert bench.class_counts() == [6, 5]
    theirs = {"shapes": plates(7), "replaces": None}
    assert cast.client("admin").post(f"/api/samples/{sample.pk}/gold/", theirs).status_code == 200

    bench.press("Enter", "Enter")
    expect(page.get_by_role("dialog")).to_contain_text("The other (13 points)")
    assert gold_of(sample).shapes == plates(7)
    page.get_by_role("button", name="This one").click()
    page.get_by_role("button", name="Save as gold").click()
    page.get_by_label("Reason").fill("Six anodes")
    bench.finish()
    assert (gold_of(sample).shapes, sample.state) == (plates(), Sample.State.GOLD)

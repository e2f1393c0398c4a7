import numpy as np
import pytest
from playwright.sync_api import expect

from annotation.models import Sample
from tests.support.browser.editing import answers, assert_shapes, open_bench, saved_draft
from tests.support.cast import ANNOTATORS, plates


def centres_of(bench):
    bench.view()
    views = bench.page.locator(".surface").evaluate_all("(panes) => panes.map((pane) => pane.dataset.view)")
    return [np.array(view.split(), float).reshape(2, 2).mean(0).round(2).tolist() for view in views]


def state_of(sample):
    sample.refresh_from_db()
    return sample.state


def test_a_voter_visits_each_disagreement_and_votes_with_one_key(cast, visit, axe):
    sample = cast.dispute()
    cast.vote("reviewer2", plates(7))
    bench = open_bench(visit, "reviewer1", "vote")
    page = bench.page
    assert "annotator" not in page.locator("body").inner_text()
    expect(page.get_by_role("button", name="missing in")).to_have_count(2)
    expect(page.get_by_role("button", name="only in")).to_have_count(2)
    assert axe(page) == []

    for place in [100, 140], [140, 150], [100, 160], [140, 170]:
        bench.press("j")
        assert centres_of(bench) == [place] * 3
    bench.press("o", "Shift+J")
    assert centres_of(bench) == [[100, 160]]

    bench.finish(str(bench.candidate_counts().index(13) + 1))
    assert state_of(sample) == Sample.State.GOLD
    assert sample.label.shapes == plates(7)


def test_a_vote_survives_a_reload(cast, visit):
    cast.dispute()
    bench = open_bench(visit, "reviewer1", "vote")
    with bench.page.expect_response("**/release/"):
        bench.page.get_by_role("link", name="line").click()
    bench.page.goto("/p/line/vote")
    bench.finish("0")
    [vote] = answers("vote")
    assert vote.choice is None


def test_a_refinement_is_accepted_or_rejected(cast, visit, axe):
    samples = [cast.sample(prelabel=plates(), confident=True) for _ in range(2)]
    for choice in plates(), None:
        cast.label("annotator1", plates())
        cast.vote("reviewer2", choice)
    bench = open_bench(visit, "reviewer1", "vote")
    assert axe(bench.page) == []
    bench.finish("y")
    bench.finish("n")
    assert [state_of(sample) for sample in samples] == [Sample.State.GOLD, Sample.State.LABELING]


def test_an_adjudicator_settles_each_conflict(cast, visit, axe):
    cast.set_policy(voters=0)
    sample = cast.sample()
    far, short, extra = plates(), plates(), plates()
    far["anode"][0][0] += 30
    del short["cathode"][2]
    extra["anode"].append([140.0, 150.0])
    for name, shapes in zip(ANNOTATORS, (far, short, extra), strict=True):
        cast.label(name, shapes, attributes=["blur"])
    bench = open_bench(visit, "admin", "adjudicate")
    page = bench.page
    assert bench.class_counts() == [5, 4]
    assert axe(page) == []

    bench.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("3 open disagreements")
    page.get_by_role("button", name="Go back").click()
    page.get_by_role("button", name="All as A").click()
    expect(page.locator(".issues .settled")).to_have_count(3)
    bench.press("Control+z", "j", "Shift+M")
    lacking = page.get_by_role("button", name="Cathode missing in").inner_text()[-1]
    bench.press("Shift+B" if lacking == "A" else "Shift+A", "Shift+N")
    page.reload()
    expect(page.locator(".issues .settled")).to_have_count(3)
    bench.finish()

    expected = plates()
    expected["anode"][0][0] += 10
    assert state_of(sample) == Sample.State.GOLD
    assert_shapes(sample.label.shapes, expected)
    assert sample.label.attributes == ["blur"]


def test_rulings_on_flagged_images(cast, visit):
    samples = [cast.sample() for _ in range(3)]
    for _ in samples:
        cast.act("annotator1", cast.next("annotator1"), "flag", note="Two cells <here>", at=[80, 90])
    bench = open_bench(visit, "admin", "adjudicate")
    expect(bench.page.get_by_text("Two cells <here>")).to_be_visible()
    bench.press("j")
    assert centres_of(bench)[0] == pytest.approx([80, 90])

    bench.press("Shift+S")
    bench.page.get_by_label("Reason").fill("Wrong product")
    bench.finish()
    bench.finish("Shift+L", "Enter")
    bench.finish("Shift+R", "Enter")
    assert [state_of(sample) for sample in samples] == ["set_aside", "labeling", "labeling"]
    assert samples[0].reason == "Wrong product"
    assert [sample.rounds.count() for sample in samples] == [1, 2, 1]
    assert all(ruling.active_seconds > 0 for ruling in answers("adjudicate"))


def test_a_reason_is_still_there_after_a_ruling_could_not_be_sent(cast, visit):
    cast.sample()
    cast.act("annotator1", cast.next("annotator1"), "flag", note="Two cells")
    bench = open_bench(visit, "admin", "adjudicate")
    refusal = {"status": 400, "json": {"code": "invalid", "detail": "It went wrong."}}
    bench.page.route("**/ruling/", lambda route: route.fulfill(**refusal))
    bench.press("Shift+S")
    bench.page.get_by_label("Reason").fill("Wrong product")
    bench.press("Enter")
    expect(bench.page.get_by_text("It went wrong.")).to_be_visible()
    bench.press("Shift+S")
    expect(bench.page.get_by_label("Reason")).to_have_value("Wrong product")


def dispute_one_anode(cast):
    """Anode 3 of 6, at (140, 70), is far apart."""
    cast.set_policy(voters=0)
    sample = cast.sample()
    for name, shift in zip(ANNOTATORS, (0, 25, 50), strict=True):
        shapes = plates()
        shapes["anode"][2][0] += shift
        cast.label(name, shapes)
    return sample


def test_a_disagreement_is_settled_only_by_a_mark_on_its_plate(cast, visit):
    sample = dispute_one_anode(cast)
    bench = open_bench(visit, "admin", "adjudicate")
    settled = bench.page.locator(".issues .settled")
    bench.click((115, 71), holding="Alt")
    expect(settled).to_have_count(1)
    bench.press("Control+z")

    # Along its own plate, which slants, the next anode comes nearer to the dispute than to where it was.
    bench.drag((140, 90), (190, 79))
    expect(settled).to_have_count(0)
    bench.page.get_by_role("button", name="All as A").click()
    expect(settled).to_have_count(1)
    bench.finish()
    sample.refresh_from_db()
    assert [round(y) for _, y in sample.label.shapes["anode"]] == [30, 50, 70, 79, 110, 130]


def test_a_skipped_adjudication_comes_back_with_its_draft(cast, visit):
    dispute_one_anode(cast)
    bench = open_bench(visit, "admin", "adjudicate")
    bench.page.get_by_role("button", name="All as A").click()
    with bench.page.expect_response("**/skip/"):
        bench.press("k")
    bench.page.reload()
    assert bench.class_counts() == [6, 5]


@pytest.mark.parametrize("is_open", [True, False])
def test_answers_that_arrive_after_an_admins_draft_are_shown(cast, visit, axe, is_open):
    sample = cast.sample()
    late = cast.next("annotator2")
    cast.act("annotator1", cast.next("annotator1"), "flag", note="Odd")
    bench = open_bench(visit, "admin", "adjudicate")
    page = bench.page
    bench.click((50, 50))
    saved_draft(bench)
    assert cast.act("annotator2", late, "answer", shapes=plates()).status_code == 204

    bench.press("Enter") if is_open else page.reload()
    expect(page.get_by_role("dialog", name="1 answer arrived after you began")).to_be_visible()
    page.get_by_role("button", name="Start from the answers").click()
    page.get_by_role("button", name="Show answer A").click()
    assert axe(page) == []
    bench.finish()
    assert state_of(sample) == Sample.State.GOLD
    assert sample.label.shapes == plates()


def test_a_prelabel_shows_its_polarities_apart(cast, visit):
    sample = cast.sample(prelabel=plates())
    page = visit("admin", f"/p/line/images/{sample.pk}")
    expect(page.get_by_text("diamonds are cathodes")).to_be_visible()
    anodes, cathodes = (path.get_attribute("d") for path in page.locator(".picture .rings").all())
    assert (anodes.count("a"), cathodes.count("a"), cathodes.count("Z")) == (6, 0, 5)

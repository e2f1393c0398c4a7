from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.jobs import table
from annotation.jobs.run import Run, Stopped
from annotation.learning.services import learning
from annotation.models import Job, Round, RouteDay, Sample
from annotation.quality.services import statistics
from annotation.workflow.services import rounds
from tests.support.cast import ANNOTATORS, REVIEWERS, plates, run_jobs


def agree(cast, seconds=60, shifts=(0, 0, 0), **sample_options):
    sample = cast.sample(**sample_options)
    for name, shift in zip(ANNOTATORS, shifts, strict=True):
        cast.label(name, plates(shift=shift), active_seconds=seconds)
    return sample


def values(measures):
    return {name: figure["value"] for name, figure in measures.items() if figure["value"] is not None}


def backdate(days):
    Round.objects.filter(is_scored=False).update(closed_at=timezone.now() - timedelta(days))
    statistics.request_scoring()
    run_jobs()


def causes(read):
    return [tuple(blocker.values()) for blocker in read("overview")["blockers"]]


def test_an_empty_project_has_no_figures(read):
    overview = read("overview")
    assert set(overview["stages"].values()) == {0}
    assert (values(overview["overall"]), overview["trend"], overview["blockers"]) == ({}, [], [])
    assert overview["pace"]["days_left"] is None


def test_the_four_measures_by_route(cast, read):
    agree(cast, seconds=120, shifts=(0, 0, 3))
    cast.sample()
    for name, anodes in zip(ANNOTATORS, (6, 6, 7), strict=True):
        cast.label(name, plates(anodes), active_seconds=240)
    for name in REVIEWERS[:2]:
        cast.vote(name, plates(7))
    agree(cast, seconds=60, prelabel=plates(7))
    overview = read("overview")
    assert values(overview["routes"]["blind"]) == pytest.approx(
        {"minutes": 3, "deviation": 2 / 3, "disputed": 0.5, "reworked": 0, "minutes_per_gold": 9}
    )
    assert values(overview["routes"]["uncertain"]) == {
        "minutes": 1,
        "deviation": 0,
        "disputed": 0,
        "reworked": 0,
        "minutes_per_gold": 3,
        "wrong_when_shown": 1,
    }
    assert overview["overall"]["minutes_per_gold"] == {"value": 7, "cases": 3, "is_small": True}
    assert [period["gold"] for period in overview["trend"]] == [3]


def test_a_route_pays_for_the_rework_that_it_causes(cast, read):
    cast.sample(prelabel=plates(7), confident=True)
    cast.label("annotator1", plates(7), active_seconds=30)
    for name in REVIEWERS[:2]:
        cast.act(name, cast.next(name, "vote"), "vote", candidate=None, active_seconds=15)
    for name in ANNOTATORS:
        cast.label(name, plates(), active_seconds=120)
    routes = read("overview")["routes"]
    assert values(routes["confident"]) == {
        "minutes": 0.5, "disputed": 1, "reworked": 1, "minutes_per_gold": 7, "wrong_when_shown": 1
    }  # fmt: skip
    assert routes["blind"]["minutes_per_gold"]["value"] is None


def test_reopened_gold_is_rework_and_is_neither_new_gold_nor_an_audit(cast, read):
    agree(cast, prelabel=plates())
    cast.gold(prelabel=plates())
    rounds.reopen(cast.project, Sample.objects.all(), "Doubtful", None)
    for name in ANNOTATORS * 2:
        cast.label(name, plates(), active_seconds=60)
    routes = read("overview")["routes"]
    assert routes["uncertain"]["reworked"]["value"] == 1
    assert routes["uncertain"]["minutes_per_gold"] == {"value": 6, "cases": 1, "is_small": True}
    assert routes["uncertain"]["wrong_when_hidden"]["cases"] == 0


def test_the_audit_is_filed_under_the_route_that_it_replaced(cast, read):
    cast.set_policy(audit_share=1)
    for prelabel in (plates(), plates(7)):
        agree(cast, prelabel=prelabel, confident=True)
    routes = read("overview")["routes"]
    assert routes["confident"]["wrong_when_hidden"] == {"value": 0.5, "cases": 2, "is_small": True}
    assert routes["blind"]["minutes"]["cases"] == 6


def test_pace_and_estimate_come_from_the_last_week(cast, read):
    agree(cast, seconds=6000)
    backdate(100)
    agree(cast, seconds=1200)
    backdate(6)
    agree(cast, seconds=1200)
    cast.gold()
    for state in ("pool", "pool", "pool", "screening", "set_aside"):
        cast.sample(state=state)
    overview = read("overview")
    assert {state: n for state, n in overview["stages"].items() if n} == {
        "screening": 1, "pool": 3, "gold": 4, "set_aside": 1
    }  # fmt: skip
    assert overview["pace"] == {
        "remaining": 4,
        "gold_today": 1,
        "gold_a_day": {"value": 2 / 7, "cases": 2, "is_small": True},
        "days_left": 14,
        "expert_hours_left": 4,
    }
    assert overview["days_a_period"] == 7
    week = read("overview", days=7)
    assert (week["overall"]["minutes"]["value"], week["days_a_period"], len(week["trend"])) == (20, 1, 2)


def test_model_quality_by_round(cast, read):
    scores = {"validation": {"images": 30, "metrics": {"PN-ACC": 0.8}}}
    cast.project.trained_models.create(number=1, origin="trained", gold_count=120, scores=scores)
    cast.project.trained_models.create(number=2, origin="trained", gold_count=150)
    [model] = read("overview")["models"]
    assert (model["gold"], model["validation"]["value"], model["test"]["value"]) == (120, 0.8, None)


def test_rounds_that_are_stuck(cast, read):
    cast.dispute()
    cast.sample()
    cast.act("annotator1", cast.next("annotator1"), "flag", note="Two cells")
    cast.sample()
    cast.label("annotator1", plates())
    assert causes(read) == [("impasse", 1, "flagged")]
    Round.objects.update(opened_at=timezone.now() - timedelta(days=2))
    assert causes(read) == [("impasse", 1, "flagged"), ("stalled_voting", 1, ""), ("stalled_labeling", 1, "")]


def test_background_work_that_is_stuck(cast):
    def read(path):
        return cast.client("admin").get(f"{cast.url}/{path}/").json()

    now = timezone.now()
    cast.sample(state="screening")
    cast.project.jobs.create(kind="train", status="failed", error="No gold.", finished_at=now)
    cast.project.jobs.create(kind="predict", created_at=now - timedelta(minutes=5))
    learning.configure(cast.project, stalled_runs=2)
    assert causes(read) == [
        ("no_worker", 1, ""),
        ("unscreened", 1, ""),
        ("failed_job", 1, "train: No gold."),
        ("learning_paused", 2, ""),
    ]
    cast.project.jobs.create(kind="screen", status="running")
    cast.project.jobs.create(kind="train", status="done")
    assert causes(read) == [("learning_paused", 2, "")]


def test_submitting_scores_nothing_and_each_round_counts_once(cast, read, monkeypatch):
    monkeypatch.setattr(statistics, "ROUNDS_A_BATCH", 2)
    for _ in range(3):
        agree(cast)
    assert not RouteDay.objects.exists()

    statistics.request_scoring()
    overtaken = table.claim(Job.objects.get().pk)
    table.retry(overtaken, "its worker stopped.")
    with pytest.raises(Stopped):
        statistics.score_rounds(Run(overtaken))
    assert read("overview")["overall"]["disputed"]["cases"] == 3
    agree(cast)
    overview = read("overview")
    assert (overview["overall"]["disputed"]["cases"], overview["unscored_rounds"]) == (4, 0)
    assert Job.objects.filter(kind="score_rounds").count() == 1

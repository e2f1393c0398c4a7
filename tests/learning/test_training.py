"""Training runs, with a scripted recipe in place of a network."""

import pytest
from django.conf import settings
from django.core.files.storage import default_storage

from annotation.jobs import table
from annotation.jobs.execution import call_handler
from annotation.learning.services import training
from annotation.learning.services.learning import configure
from annotation.learning.services.predictions import request_predictions
from annotation.models import AuditEntry, Job, Prediction, Sample, SecondOpinion, TrainedModel
from annotation.workflow.services import rounds
from tests.support.cast import plates
from tests.support.scripted_recipe import STEPS, add_gold, add_pool, get, post, train, work


class Killed(BaseException):
    pass


@pytest.fixture
def line(cast, recipe):
    """The starter gets two of the six validation images right."""
    add_gold(cast, "train", 10, 20)
    add_gold(cast, "validation", 10, 50, 150, 151, 152, 153)
    add_gold(cast, "test", 10, 250)
    return cast


def test_the_starter_prelabels_the_pool_and_nothing_is_confident_yet(cast, recipe):
    easy, hard = add_pool(cast, 5, 200)
    request_predictions(cast.project)
    work()
    task = cast.next("annotator1")
    assert (task["image"]["id"], len(task["prelabel"]["shapes"]["anode"])) == (hard.pk, 5)
    assert list(easy.predictions.values_list("source", "is_confident")) == [("starter", False)]
    assert request_predictions(cast.project) is None


def test_imported_prelabels_stay_and_an_unreadable_image_stops_nothing(cast, recipe):
    imported, lost, fine = add_pool(cast, 1, 2, 3)
    imported.prediction = Prediction.objects.create(sample=imported, shapes=plates(3), source="import")
    imported.save()
    Sample.objects.filter(pk=lost.pk).update(file="images/gone.png")
    job = request_predictions(cast.project)
    work()
    job.refresh_from_db()
    assert (job.result["predicted"], fine.predictions.count(), imported.predictions.count()) == (1, 1, 1)
    assert job.result["unreadable"][0].startswith(lost.name)


def test_cancelled_prelabeling_can_be_taken_up_again(cast, recipe):
    add_pool(cast, 5)
    table.cancel(request_predictions(cast.project))
    post(cast, "learning/predict/", 200)
    work()
    assert get(cast, "learning/")["pool"] == {"confident": 0, "uncertain": 1, "unpredicted": 0}


def test_turning_the_starter_off_takes_its_prelabels_back(cast, recipe):
    add_pool(cast, 5)
    request_predictions(cast.project)
    work()
    state = cast.client("admin").patch(f"{cast.url}/learning/", {"uses_starter": False}).json()
    assert (state["active"], state["pool"]["unpredicted"]) == (None, 1)
    assert cast.next("annotator1")["prelabel"] is None


def test_a_starter_chosen_by_hand_outlasts_other_changes_of_settings(cast, recipe):
    add_pool(cast, 5)
    request_predictions(cast.project)
    work()
    configure(cast.project, uses_starter=False)
    post(cast, "models/0/activate/")
    work()
    for change in ({"limits": {"anodes": 6}}, {"uses_starter": False, "patience": 3}):
        state = cast.client("admin").patch(f"{cast.url}/learning/", change).json()
        assert (state["active"], state["pool"]["unpredicted"]) == (0, 0)


def test_a_model_of_another_size_is_not_said_to_continue_the_starter(line, recipe):
    post(line, "models/", preset="tiny")
    work()
    assert get(line, "models/1/")["parent"] is None


def test_a_model_that_validation_gold_shows_to_be_wrong_has_no_skill(line, recipe):
    add_gold(line, "validation", *range(20, 30))
    recipe.next_skill = 0
    assert (train(line)["has_skill"], get(line, "models/0/")["has_skill"]) == (False, True)


def test_a_better_model_takes_over_and_predicts_the_pool(line, recipe):
    [waiting] = add_pool(line, 180)
    request_predictions(line.project)
    work()
    model = train(line)
    assert (model["was_promoted"], model["parent"], get(line, "learning/")["active"]) == (True, 0, 1)
    assert [model["scores"][split]["metrics"]["PN-ACC"] for split in ("validation", "test")] == [1, 0.5]
    assert model["losses"][-1] == [STEPS, round(1 / STEPS, 5)]
    assert [worst["faults"] for worst in model["breakdown"]["worst"]] == [1]
    assert list(waiting.predictions.values_list("model__number", "shapes")) == [(1, plates())]


def test_a_run_trains_on_training_gold_alone_and_names_it(line, recipe):
    train(line)
    names = list(line.project.samples.filter(split="train").values_list("name", flat=True).order_by("id"))
    assert len(recipe.plans[0].examples) == 2
    rounds.reopen(line.project, line.project.samples.filter(name=names[0]), "Looks wrong", None)
    listed = get(line, "models/1/labels/")
    assert [(label["name"], bool(label["superseded_at"])) for label in listed] == [
        (names[0], True),
        (names[1], False),
    ]


def test_a_worse_model_is_kept_out_but_an_admin_can_insist(line, recipe):
    add_gold(line, "validation", 60, 70, 80)
    recipe.next_skill = 20
    model = train(line)
    assert (model["was_promoted"], get(line, "learning/")["active"]) == (False, 0)
    assert (model["decision_code"], "won 0 and lost 4" in model["decision"]) == ("worse", True)
    post(line, "models/1/activate/")
    work()
    assert (get(line, "learning/")["active"], get(line, "models/1/")["was_chosen"]) == (1, True)


def test_test_gold_has_no_say_once_there_is_enough_validation_gold(cast, recipe):
    add_gold(cast, "train", 10)
    add_gold(cast, "validation", *range(19))
    add_gold(cast, "test", 190, 191, 192, 193)
    first = train(cast)
    assert (first["was_promoted"], first["comparison"]["test_gold_had_a_say"]) == (True, True)

    add_gold(cast, "validation", 19)
    add_gold(cast, "test", 240, 241, 242, 243)
    recipe.next_skill = 255
    model, rival = train(cast), get(cast, "models/1/")
    assert model["scores"]["test"]["metrics"]["PN-ACC"] > rival["scores"]["test"]["metrics"]["PN-ACC"]
    assert (model["was_promoted"], model["comparison"]["test_gold_had_a_say"]) == (False, False)


def test_routing_is_calibrated_even_when_the_run_loses_and_follows_the_target(line, recipe):
    add_gold(line, "validation", *range(60, 77))
    easy, hard = add_pool(line, 70, 140)
    recipe.next_skill = 0
    train(line)
    assert get(line, "models/0/")["threshold"] == 76 / 256
    assert [sample.predictions.get().is_confident for sample in (easy, hard)] == [True, False]
    state = line.client("admin").patch(f"{line.url}/learning/", {"confident_target": 0.99}).json()
    assert state["pool"] == {"confident": 0, "uncertain": 2, "unpredicted": 0}


def test_gold_gets_a_second_opinion_only_from_a_model_that_never_trained_on_it(line, recipe):
    [wrong_test] = add_gold(line, "test", 10, shapes=plates(8))
    [wrong_train] = add_gold(line, "train", 10, shapes=plates(7))
    train(line)
    train(line)
    doubted = SecondOpinion.objects.filter(faults__gt=0, uncertainty__lt=0.1)
    assert set(doubted.values_list("label__sample", "model__number", "faults")) == {
        (wrong_test.pk, 1, 4),
        (wrong_train.pk, 0, 2),
    }


def test_a_killed_run_resumes_from_its_checkpoint_on_another_disk(line, recipe, tmp_path, monkeypatch):
    def die(step):
        if step == 4:
            raise Killed

    recipe.after_step = die
    post(line, "models/")
    job = table.claim(Job.objects.get(kind="train").pk)
    with pytest.raises(Killed):
        call_handler(job)
    [checkpoint] = TrainedModel.objects.get(number=1).working_files
    add_gold(line, "train", 30)
    monkeypatch.setattr(settings, "SCRATCH", tmp_path)
    table.retry(job, "its worker stopped.")
    work()
    assert recipe.steps_taken == list(range(1, STEPS + 1))
    assert [len(plan.examples) for plan in recipe.plans] == [2, 2]
    assert get(line, "models/1/")["was_promoted"]
    assert not default_storage.exists(checkpoint)


def test_a_cancelled_run_changes_nothing_and_leaves_nothing(line, recipe, monkeypatch):
    monkeypatch.setattr("annotation.jobs.run.PROGRESS_EVERY_SECONDS", 0)
    job = post(line, "models/")["job"]
    assert post(line, "models/", 409)["code"] == "model_busy"
    recipe.after_step = lambda step: line.client("admin").post(f"/api/jobs/{job['id']}/cancel/")
    work()
    assert (recipe.steps_taken, get(line, "learning/")["active"]) == ([1, 2], 0)
    [checkpoint] = TrainedModel.objects.get(number=1).working_files
    training.remove_working_files()
    assert not default_storage.exists(checkpoint)
    assert post(line, "models/1/activate/", 409)["code"] == "model_unfinished"


def runs_after_a_tick(cast):
    training.start_due_training()
    work()
    return cast.project.trained_models.filter(origin="trained").count()


def test_scheduled_runs_wait_for_enough_new_training_gold(line, recipe):
    configure(line.project, min_new_gold=11)
    assert runs_after_a_tick(line) == 0
    add_gold(line, "train", 30)
    assert runs_after_a_tick(line) == runs_after_a_tick(line) == 1
    configure(line.project, min_new_gold=1)
    add_gold(line, "test", 30)
    assert runs_after_a_tick(line) == 1
    add_gold(line, "train", 30)
    configure(line.project, is_automatic=False)
    assert runs_after_a_tick(line) == 1
    configure(line.project, is_automatic=True)
    assert runs_after_a_tick(line) == 2


def test_scheduled_runs_pause_when_validation_stops_improving(line, recipe):
    configure(line.project, min_new_gold=1)
    add_gold(line, "validation", *range(17))
    counts = []
    for _ in range(4):
        add_gold(line, "train", 30)
        counts.append(runs_after_a_tick(line))
    assert (counts, get(line, "learning/")["is_paused"]) == ([1, 2, 3, 3], True)
    post(line, "learning/resume/", 200)
    assert runs_after_a_tick(line) == 4


def test_a_scheduled_run_waits_until_imported_gold_is_searched_for_copies(line, recipe):
    configure(line.project, min_new_gold=1)
    screening = table.enqueue("screen", line.project)
    assert runs_after_a_tick(line) == 0
    table.cancel(screening)
    assert runs_after_a_tick(line) == 1


def test_a_copy_of_training_gold_that_is_found_during_a_run_is_not_scored(line, recipe):
    twin, copy = (line.project.samples.filter(split=split).first() for split in ("train", "validation"))
    recipe.after_step = lambda step: Sample.objects.filter(pk=copy.pk).update(duplicate_of=twin)
    assert train(line)["scores"]["validation"]["images"] == 5


def test_a_run_outlasts_more_restarts_than_other_jobs(line, recipe):
    job = post(line, "models/")["job"]
    for _ in range(5):
        table.retry(table.claim(job["id"]), "its worker was stopped.")
    work()
    assert get(line, "models/1/")["was_promoted"]


def test_a_run_without_enough_gold_is_refused_with_the_reason(cast):
    cast.gold()
    assert "1 gold image" in post(cast, "models/", 400)["detail"]
    assert not cast.project.trained_models.exists()


@pytest.mark.parametrize(
    "change",
    [
        {"preset": "huge"},
        {"options": {"tta": 1}},
        {"options": {"decoder": "x"}},
        {"confident_target": 2},
        {"limits": {"overhang_unit": "mm"}},
        {"limits": {"min_overhang": 9, "max_overhang": 3}},
    ],
)
def test_bad_settings_are_refused_whole(cast, change):
    before = get(cast, "learning/")
    assert cast.client("admin").patch(f"{cast.url}/learning/", {"patience": 9, **change}).status_code == 400
    assert get(cast, "learning/") == before


def test_a_save_over_settings_that_changed_meanwhile_is_refused_with_the_newer_values(cast):
    configure(cast.project, patience=5, limits={"anodes": 31})
    change = {"patience": 3, "min_new_gold": 9, "limits": {"anodes": 30}}
    was = {"patience": 2, "min_new_gold": 50, "limits": {"anodes": None}}
    refusal = cast.client("admin").patch(f"{cast.url}/learning/", change | {"was": was}).json()
    assert (refusal["code"], refusal["current"]) == ("stale", {"patience": 5, "limits": {"anodes": 31}})
    assert get(cast, "learning/")["settings"]["min_new_gold"] == 50


def test_changes_of_settings_and_limits_are_audited_apart(cast):
    change = {"patience": 3, "min_new_gold": 50, "limits": {"anodes": 30, "ignored_rules": ["stray_mark"]}}
    cast.client("admin").patch(f"{cast.url}/learning/", change)
    entries = AuditEntry.objects.filter(user__username="admin").order_by("id")
    assert list(entries.values_list("action", "before", "after")) == [
        ("learning_changed", {"patience": 2}, {"patience": 3}),
        ("limits_changed", {"anodes": None, "ignored_rules": []}, change["limits"]),
    ]


def test_models_are_for_admins(line):
    train(line)
    reviewer = line.client("reviewer1")
    paths = ("learning/", "models/", "models/1/", "models/1/file/", "models/1/labels/")
    assert {reviewer.get(f"{line.url}/{path}").status_code for path in paths} == {403}
    paths = ("learning/resume/", "learning/predict/", "models/", "models/upload/", "models/1/activate/")
    assert {reviewer.post(f"{line.url}/{path}").status_code for path in paths} == {403}

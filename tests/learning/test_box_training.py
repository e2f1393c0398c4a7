"""Training serves box projects with no code of their own."""

import json
from io import StringIO

from django.core.management import call_command

from annotation.files import storage
from annotation.learning.services import learning, training
from annotation.learning.services.predictions import request_predictions
from annotation.projects.services import projects
from labeling.shapes import to_json
from labeling.simulation.casings import simulate
from mlworker import checkpoints
from mlworker.tasks.model_files import classes_found_by
from tests.support.cast import Cast
from tests.support.scripted_recipe import work


def test_training_continues_after_a_class_is_added_and_predicts_boxes(db):
    cast = Cast("casings", "defects")
    *casings, spare = (simulate(seed, ["holes", "dirt"], 128, 128) for seed in range(5))
    for casing, split in zip(casings, ("train", "train", "validation", "test"), strict=True):
        cast.gold(to_json(casing.shapes), pixels=casing.pixels, split=split)
    waiting = cast.sample(spare.pixels)
    assert request_predictions(cast.project) is None

    first = training.start_training(cast.project, preset="tiny", steps=2)
    work()
    projects.set_classes(cast.project, [*cast.project.classes, {"name": "Dents"}])
    second = training.start_training(cast.project, preset="tiny", steps=2)
    work()

    second.refresh_from_db()
    assert second.parent == first
    assert checkpoints.read_metadata(storage.local_path(second.file))["classes"][-1] == "dents"
    assert {"Dents", "Scratches"} <= set(second.missing_classes)
    assert "Holes" not in second.missing_classes
    assert classes_found_by(storage.local_path(second.file)) == second.classes
    assert {"mAP50", "mAP50-95", "precision", "recall", "AP50/holes"} <= set(second.scores["test"]["metrics"])
    assert (second.was_promoted, second.has_skill, waiting.predictions.count()) == (False, False, 0)

    learning.activate(second)
    work()
    assert waiting.predictions.get().model == second

    out = StringIO()
    call_command("predict", storage.local_path(waiting.file), "--project", "casings", "--json", stdout=out)
    row = json.loads(out.getvalue())
    assert (row["defect_count"], row["verdict"], row["codes"][0]) == (
        len(row["boxes"]),
        "RECHECK",
        "no_skill",
    )

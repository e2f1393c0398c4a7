"""A recipe whose models are exactly as good as a test says, so that the rules of rounds can be checked.

Every image holds `plates()`, and its first pixel is its difficulty, from 0 to 255. A model's file holds its
skill: on harder images than that it misses an anode. Its uncertainty is the difficulty.
"""

import json

import numpy as np

from annotation.jobs import table
from annotation.jobs.execution import call_handler
from annotation.models import Job
from labeling.prediction import Prediction
from labeling.shapes import from_json
from mlworker.recipe import Step
from tests.support.cast import plates

STEPS = 6


def image(difficulty, number):
    pixels = np.zeros((300, 200), np.uint8)
    pixels[0, :3] = difficulty, *divmod(number, 256)
    return pixels


def work():
    """Run the learning jobs in this process, where the scripted recipe is."""
    while job := Job.objects.filter(status="queued", kind__in=["train", "assess_model", "predict"]).first():
        call_handler(table.claim(job.pk))
    assert not list(Job.objects.filter(status="failed").values_list("error"))


def add_gold(cast, split, *difficulties, shapes=None):
    first = cast.project.samples.count()
    return [cast.gold(shapes, pixels=image(d, first + n), split=split) for n, d in enumerate(difficulties)]


def add_pool(cast, *difficulties):
    first = cast.project.samples.count()
    return [cast.sample(image(difficulty, first + n)) for n, difficulty in enumerate(difficulties)]


class ScriptedPredictor:
    def __init__(self, skill):
        self.skill = skill

    def predict(self, images):
        return [self._one(int(pixels[0, 0])) for pixels in images]

    def _one(self, difficulty):
        shapes = from_json(plates())
        if difficulty > self.skill:
            shapes["anode"] = shapes["anode"][:-1]
        scores = {key: np.ones(len(rows)) for key, rows in shapes.items()}
        return Prediction(shapes, scores, difficulty / 256, features=np.float32([difficulty, 1]))


class ScriptedRecipe:
    def __init__(self, monkeypatch, folder):
        monkeypatch.setattr("mlworker.mdcnext.recipe.RECIPE", self)
        self.starter = folder / "starter.safetensors"
        self.starter.write_text(json.dumps({"skill": 100}))
        self.next_skill = 200
        self.plans, self.steps_taken = [], []
        self.after_step = lambda step: None

    def train(self, plan, out, on_step):
        self.plans.append(plan)
        checkpoint = plan.workdir / "checkpoint.safetensors"
        for step in range(int(checkpoint.read_text()) + 1 if checkpoint.exists() else 1, STEPS + 1):
            checkpoint.write_text(str(step))
            self.steps_taken.append(step)
            on_step(Step(step, STEPS, 1 / step))
            self.after_step(step)
        out.parent.mkdir(exist_ok=True)
        out.write_text(json.dumps({"skill": self.next_skill}))

    def load(self, path, options=None):
        return ScriptedPredictor(json.loads(path.read_text())["skill"])

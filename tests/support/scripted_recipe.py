"""A recipe whose models are exactly as good as a test says, so that the rules of training can be checked.

Every image holds `plates()`, and its first pixel is its difficulty, from 0 to 255. A model's file holds its
skill: on harder images than that it misses an anode. Its uncertainty is the difficulty. Its anodes
are too long by its bias, in pixels.
"""

import json
from types import SimpleNamespace

import numpy as np

from annotation.jobs import table
from annotation.jobs.execution import call_handler
from annotation.models import Job
from labeling.imaging.decoding import read_image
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


def get(cast, path):
    response = cast.client("admin").get(f"{cast.url}/{path}")
    assert response.status_code == 200, response.content
    return response.json()


def post(cast, path, status=202, **body):
    response = cast.client("admin").post(f"{cast.url}/{path}", body)
    assert response.status_code == status, response.content
    return response.json()


def train(cast):
    number = post(cast, "models/")["number"]
    work()
    return get(cast, f"models/{number}/")


class ScriptedPredictor:
    def __init__(self, skill, bias=0, defects_found=10):
        self.skill, self.bias, self.defects_found = skill, bias, defects_found

    def predict(self, images):
        return [self._one(int(pixels[0, 0])) for pixels in images]

    def _one(self, difficulty):
        shapes = from_json(plates())
        shapes["anode"] += [self.bias, 0]
        if difficulty > self.skill:
            shapes["anode"] = shapes["anode"][:-1]
        scores = {key: np.ones(len(rows)) for key, rows in shapes.items()}
        return Prediction(
            shapes,
            scores,
            difficulty / 256,
            features=np.float32([difficulty, 1]),
            attributes=frozenset(["P", "clear"]),
        )


class ScriptedRecipe:
    def __init__(self, monkeypatch, folder):
        monkeypatch.setattr("mlworker.mdcnext.recipe.RECIPE", self)
        self.starter = folder / "starter.safetensors"
        self.starter.write_text(json.dumps({"skill": 100}))
        self.next_skill, self.next_traits = 200, {}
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
        out.write_text(json.dumps({"skill": self.next_skill, **self.next_traits}))

    def load(self, path, options=None):
        return ScriptedPredictor(**json.loads(path.read_text()))

    def self_check(self, path, frames, options=None):
        model, self.checked = self.load(path), frames
        return SimpleNamespace(
            stable=[read_image(frame.path)[0, 0] <= model.skill for frame in frames],
            defects_found=[number < model.defects_found for number in range(10)],
        )

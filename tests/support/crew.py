"""Scripted annotators at work in a running installation, through its API."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from PIL import Image

from labeling.kinds import kind_named
from labeling.shapes import from_json, to_json
from labeling.simulation.annotators import EXPERT, MIXED_SKILLS, Annotator, Scene, Skill
from labeling.simulation.products import Product
from labeling.simulation.radiographs import Radiograph, simulate
from tests.support.installation import Installation

KIND = kind_named("endpoints")
# A training run on a CPU may be among the jobs.
LONGEST_WAIT_SECONDS = 3600
TASKS = {"annotator": "label", "reviewer": "vote", "admin": "adjudicate"}


def write_frames(folder: Path, product: Product, seeds: Iterable[int]) -> dict[str, Radiograph]:
    """Simulated frames as files, and their truth by file name."""
    folder.mkdir(parents=True)
    frames = {f"sim_{seed:05}.png": simulate(seed, product) for seed in seeds}
    for name, frame in frames.items():
        Image.fromarray(frame.pixels).save(folder / name, compress_level=1)
    return frames


class Crew:
    """Annotators and reviewers of mixed skill, and an expert admin who adjudicates."""

    def __init__(
        self, installation: Installation, slug: str, annotators: Sequence[Skill] = MIXED_SKILLS
    ) -> None:
        skills = {"annotator": annotators, "reviewer": MIXED_SKILLS, "admin": [EXPERT]}
        self.roles: dict[str, str] = {}
        self.people: dict[str, Annotator] = {}
        for role, own in skills.items():
            for number, skill in enumerate(own, 1):
                name = f"{slug}-{role}{number}"
                self.roles[name], self.people[name] = role, Annotator(KIND, skill, seed=len(self.people))
        self.installation, self.slug = installation, slug
        self.clients = installation.accounts(slug, **self.roles)
        self.admin = self.clients[f"{slug}-admin1"]
        self.url = f"projects/{slug}"
        # Edits, and the number of tasks of each sort.
        self.effort = Counter[str]()
        self.started = set[str]()

    def add_unscreened(self, folder: Path) -> None:
        self.installation.call("tests.support.seeds.unscreened:admit_folder", self.slug, str(folder))

    def work(self, truth: Mapping[str, Radiograph], images: float = float("inf")) -> None:
        """Until nobody has anything to do, or this many images have been started in all."""
        self.settle()
        while len(self.started) < images and sum(self._take_a_turn(name, truth) for name in self.people):
            pass

    def settle(self) -> None:
        self.admin.settle(self.slug, LONGEST_WAIT_SECONDS)

    def configure(self, **settings: object) -> None:
        self.admin.call("PATCH", f"{self.url}/learning/", settings)

    def train(self, **request: object) -> dict[str, Any]:
        """Train a model, wait for its pre-labels, and return it."""
        number = self.admin.call("POST", f"{self.url}/models/", request)["number"]
        self.settle()
        return self.get(f"models/{number}/")

    def get(self, path: str) -> Any:
        return self.admin.call("GET", f"{self.url}/{path}")

    def _take_a_turn(self, name: str, truth: Mapping[str, Radiograph]) -> bool:
        client, person, sort = self.clients[name], self.people[name], TASKS[self.roles[name]]
        task = client.call("POST", f"{self.url}/next/", {"task": sort})["task"]
        if task is None:
            return False
        image = task["image"]
        frame = truth[image["name"]]
        scene = Scene(frame.shapes, image["width"], image["height"])
        self.started.add(image["name"])
        self.effort[sort] += 1
        if sort == "vote":
            choice = person.vote(scene, [from_json(one["shapes"]) for one in task["review"]["candidates"]])
            client.call("POST", f"seats/{task['id']}/vote/", {"candidate": choice})
            return True
        # An adjudicator starts from the marks on which the answers agree.
        given = (
            task["review"]["agreed"] if task["review"] else task["prelabel"] and task["prelabel"]["shapes"]
        )
        work = person.answer(scene, None if given is None else from_json(given))
        self.effort["edits"] += work.edits
        answer = {"shapes": to_json(work.shapes), "attributes": sorted(frame.attributes), "edits": work.edits}
        client.call("POST", f"seats/{task['id']}/answer/", answer)
        return True

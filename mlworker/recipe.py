"""What a project kind supplies so that training, routing and inspection can serve it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, Literal, Protocol, runtime_checkable

from labeling.imaging.pixels import Pixels
from labeling.prediction import Prediction
from labeling.shapes import Region, Shapes

# Each kind's package has `recipe`, `integrity` (which images are spoiled), `export` (its networks, for
# tracing) and `portable` (its predictor, without torch). They are imported on demand, so a process pays only
# for what it uses.
KIND_PACKAGES = {"endpoints": "mlworker.mdcnext", "defects": "mlworker.eafnet"}


@dataclass(frozen=True)
class Example:
    """One image to train on. An unlabeled one has no shapes."""

    path: Path
    page: int
    shapes: Shapes
    attributes: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Step:
    """How far training has come."""

    done: int
    total: int
    loss: float


# Called as training goes. It may raise to stop the run.
OnStep = Callable[[Step], None]


@dataclass(frozen=True)
class Plan:
    """One training run."""

    examples: Sequence[Example]
    classes: Sequence[str]
    preset: str
    # The model to continue from. Without one, training starts from ImageNet or random weights.
    start: Path | None
    # Checkpoints are written here, and a run that finds one resumes from it.
    workdir: Path
    # None lets the recipe choose by the number of examples and the device.
    steps: int | None = None
    seed: int = 0
    options: Mapping[str, Any] = field(default_factory=dict)
    # Pool images without gold, for a recipe that can make its own labels for them.
    unlabeled: Sequence[Example] = ()

    @property
    def taught_classes(self) -> list[str]:
        """Those of which the gold has at least one mark."""
        return [key for key in self.classes if any(len(one.shapes.get(key, ())) for one in self.examples)]


class Predictor(Protocol):
    def predict(self, images: Sequence[Pixels]) -> list[Prediction]: ...


@runtime_checkable
class RegionPredictor(Protocol):
    def predict_in(self, pixels: Pixels, region: Region) -> Prediction:
        """The marks in a box that someone has dragged round what the model missed."""


class SelfCheck(Protocol):
    @property
    def stable(self) -> Sequence[bool]:
        """For each frame, whether its counts stay the same in other views of it."""

    @property
    def defects_found(self) -> Sequence[bool]:
        """For each of some simulated defects, which are the same for every model."""


@runtime_checkable
class AdaptingRecipe(Protocol):
    """A recipe that learns from `Plan.unlabeled` can also judge a model without gold."""

    def self_check(
        self, path: Path, frames: Sequence[Example], options: Mapping[str, Any] | None = None
    ) -> SelfCheck: ...


class Recipe(Protocol):
    @property
    def starter(self) -> Path | None:
        """The model that ships in the package, if this kind has one."""

    def train(self, plan: Plan, out: Path, on_step: OnStep) -> None:
        """Write a model to `out`: one safetensors file holding all that `load` needs."""

    def load(self, path: Path, options: Mapping[str, Any] | None = None) -> Predictor: ...


def recipe_for(kind: str) -> Recipe:
    recipe: Recipe = kind_module(kind, "recipe").RECIPE
    return recipe


def kind_module(kind: str, name: Literal["recipe", "integrity", "export", "portable"]) -> ModuleType:
    return import_module(f"{KIND_PACKAGES[kind]}.{name}")

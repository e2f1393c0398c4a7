"""The endpoints recipe: MDCNeXt behind a zone detector.

Training and the authors' format are imported on demand, so that a prediction starts quickly.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mlworker.mdcnext.model import STARTER, Model
from mlworker.mdcnext.predict.predictor import EndpointPredictor
from mlworker.mdcnext.predict.runner import Options, torch_predictor
from mlworker.recipe import Example, OnStep, Plan

if TYPE_CHECKING:
    from mlworker.mdcnext.train.self_check import SelfCheck


class EndpointRecipe:
    starter = STARTER

    def train(self, plan: Plan, out: Path, on_step: OnStep) -> None:
        from mlworker.mdcnext.train.project import train_on_project

        train_on_project(plan, read_model_file(plan.start) if plan.start else None, out, on_step)

    def load(self, path: Path, options: Mapping[str, Any] | None = None) -> EndpointPredictor:
        chosen = Options.of(options or {})
        return torch_predictor(read_model_file(path), chosen)

    def self_check(
        self, path: Path, frames: Sequence[Example], options: Mapping[str, Any] | None = None
    ) -> "SelfCheck":
        from mlworker.mdcnext.train.self_check import self_check

        return self_check(self.load(path, options), frames)


def read_model_file(path: Path) -> Model:
    if path.suffix.lower() != ".pth":
        return Model.load(path)
    from mlworker.mdcnext.network.published import read_model

    return read_model(path)


RECIPE = EndpointRecipe()

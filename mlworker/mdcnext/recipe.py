"""The endpoints recipe: MDCNeXt behind a zone detector.

Training and the authors' format are imported on demand, so that a prediction starts quickly.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mlworker.mdcnext.model import STARTER, Model
from mlworker.mdcnext.predictor import EndpointPredictor, Options
from mlworker.recipe import OnStep, Plan


class EndpointRecipe:
    starter = STARTER

    def train(self, plan: Plan, out: Path, on_step: OnStep) -> None:
        from mlworker.mdcnext.rounds import train_round

        train_round(plan, _read(plan.start) if plan.start else None, out, on_step)

    def load(self, path: Path, options: Mapping[str, Any] | None = None) -> EndpointPredictor:
        chosen = Options.of(options or {})
        return EndpointPredictor(_read(path), chosen)


def _read(path: Path) -> Model:
    if path.suffix.lower() != ".pth":
        return Model.load(path)
    from mlworker.mdcnext.published import read_model

    return read_model(path)


RECIPE = EndpointRecipe()

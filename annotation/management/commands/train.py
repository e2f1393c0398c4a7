from argparse import ArgumentParser
from typing import Any

from annotation.learning.queries.gold import new_gold
from annotation.learning.queries.learning import learning_of, model_job
from annotation.learning.queries.pool import pool_routes
from annotation.learning.services.training import start_training
from annotation.management import base
from annotation.models import Project, TrainedModel


class Command(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--preset", help="the model's size (default: the project's setting)")
        parser.add_argument(
            "--steps", type=int, help="training steps (default: by the gold set and the device)"
        )

    def handle(self, *, slug: str, preset: str | None, steps: int | None, **options: Any) -> None:
        project = self.project_named(slug)
        self.warn_of_moves(project)
        model = self._under_way(project, preset, steps) or start_training(project, preset=preset, steps=steps)
        assert model.job
        self.wait(model.job, "predict")
        model.refresh_from_db()
        active, pool = learning_of(project).active, pool_routes(project)
        row = {
            "model": model.number,
            "promoted": model.was_promoted,
            "decision": model.decision,
            "trained_on": model.train_count,
            "unlabeled": len(model.unlabeled),
            "scores": model.scores,
            "threshold": active and active.threshold,
            "pool": pool,
        }
        outcome = "is now in use" if model.was_promoted else "was not promoted"
        routes = ", ".join(f"{count} {route}" for route, count in pool.items())
        self.emit(row, f"{model.name} {outcome}. {model.decision}\nThe pool: {routes}.")

    def _under_way(self, project: Project, preset: str | None, steps: int | None) -> TrainedModel | None:
        """An interrupted or scheduled run, if it is the one asked for. Any other is seen through first."""
        if not (job := model_job(project)):
            return None
        model = project.trained_models.get(number=job.params["model"])
        self.say(f"{model.name} is under way, and is finished first.")
        is_alike = preset in (None, model.preset) and steps in (None, model.steps)
        if job.kind == "train" and is_alike and not new_gold(project).exists():
            return model
        self.wait(job)
        return None

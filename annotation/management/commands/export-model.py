# Django names a command after its module.
# ruff: noqa: N999
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils.module_loading import import_string

from annotation.line.queries.setups import setup_for
from annotation.management import base
from labeling.errors import InputError
from labeling.inspection import command as predicting
from labeling.inspection.limits import Setup
from labeling.kinds import KIND_NAMES


class Command(base.Command):
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("out", type=Path, metavar="FILE", help="a new .zip")
        source = parser.add_argument_group("model (default: the starter)").add_mutually_exclusive_group()
        source.add_argument("--project", metavar="SLUG", help="use this project's model and limits")
        source.add_argument("--weights", type=Path, metavar="FILE", help="a model file")
        predicting.add_limits(parser)

    def handle(self, *, out: Path, project: str | None, weights: Path | None, **options: Any) -> None:
        if out.exists():
            raise InputError(f"{out} exists already. Name a new file.")
        if project:
            setup = setup_for(self.project_named(project))
        elif weights:
            kind = import_string("mlworker.inference.kind_of")(weights)
            setup = Setup(kind, weights=weights, model_name=weights.name)
        else:
            setup = Setup(KIND_NAMES[0])
        import_string("mlworker.export.writing.export_model")(predicting.with_limits(setup, options), out)
        self.emit({"path": str(out), "model": setup.model_name}, f"Wrote {setup.model_name} to {out}.")

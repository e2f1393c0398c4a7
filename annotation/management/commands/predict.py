from argparse import ArgumentParser, BooleanOptionalAction
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.utils.module_loading import import_string

from annotation.line.queries.setups import setup_for
from annotation.management import images
from labeling.imaging.sources import Entry
from labeling.inspection import command as predicting
from labeling.inspection.limits import Setup
from labeling.kinds import KIND_NAMES


class Command(images.Command):
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.add_paths(parser)
        model = parser.add_argument_group("model (default: the starter)")
        source = model.add_mutually_exclusive_group()
        source.add_argument("--project", metavar="SLUG", help="use this project's model and limits")
        source.add_argument(
            "--weights", type=Path, metavar="FILE", help="a model file, or the published MDCNeXt.pth"
        )
        model.add_argument("--tta", action=BooleanOptionalAction, help="average over several views")
        model.add_argument("--scan-directions", type=int, choices=(1, 4))
        predicting.add_options(parser)

    def handle(self, **options: Any) -> None:
        setup = predicting.with_limits(self._setup(options), options)

        def inspect(entries: list[Entry], overlay: bool) -> Iterable[predicting.Result]:
            return import_string("mlworker.inference.inspect_entries")(setup, entries, overlay)

        predicting.run(setup, options, inspect, emit=self.emit, say=self.say)

    def _setup(self, options: dict[str, Any]) -> Setup:
        if options["project"]:
            setup = setup_for(self.project_named(options["project"]))
        elif weights := options["weights"]:
            kind = import_string("mlworker.inference.kind_of")(weights)
            setup = Setup(kind, weights=weights, model_name=weights.name)
        else:
            setup = Setup(KIND_NAMES[0])
        if changed := {
            name: options[name] for name in ("tta", "scan_directions") if options[name] is not None
        }:
            # The threshold was calibrated for the model as it was set.
            setup = replace(setup, options={**setup.options, **changed}, threshold=None)
        return setup

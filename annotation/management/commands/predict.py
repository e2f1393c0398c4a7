from argparse import ArgumentParser, BooleanOptionalAction
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.utils.module_loading import import_string

from annotation.line.services.inspection import setup_for
from annotation.management import images
from annotation.management.progress import bar
from labeling.disk import whole_file
from labeling.errors import InputError
from labeling.formats import write
from labeling.formats.dataset import Dataset, Item
from labeling.formats.names import ExportNames, split_suffix
from labeling.formats.output import check_target
from labeling.formats.registry import format_named, formats_for
from labeling.inspection.reasons import RULES
from labeling.inspection.verdict import INSPECTORS, UNITS, Limits, Setup, as_csv, marks_of
from labeling.kinds import KIND_NAMES, kind_named
from labeling.wording import counted

Result = dict[str, Any]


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
        limits = parser.add_argument_group("limits (default: the project's)")
        limits.add_argument("--mm-per-pixel", type=float, metavar="MM")
        limits.add_argument("--anodes", type=int, metavar="N", help="the number that a cell must have")
        limits.add_argument("--min-overhang", type=float, metavar="LENGTH")
        limits.add_argument("--max-overhang", type=float, metavar="LENGTH")
        limits.add_argument("--overhang-unit", choices=UNITS, help="of the two limits above")
        limits.add_argument("--max-defects", type=int, metavar="N")
        limits.add_argument(
            "--ignore-rule", dest="ignored_rules", action="append", choices=RULES, help="may be repeated"
        )
        output = parser.add_argument_group("output")
        output.add_argument("--csv", type=Path, metavar="FILE", help="write every measurement, to a new file")
        output.add_argument(
            "--overlays",
            type=Path,
            metavar="FOLDER",
            help="write a marked picture of each image, to a new or empty folder",
        )
        output.add_argument("--out", type=Path, help="write the marks as labels, to a new folder or zip")
        output.add_argument("--format", help="of --out (default: pbd5k for points, coco for boxes)")

    def handle(
        self, *, paths: list[Path], overlays: Path | None, csv: Path | None, out: Path | None, **options: Any
    ) -> None:
        setup = self._setup(options)
        geometry = kind_named(setup.kind).geometry
        label_format = format_named(options["format"] or formats_for(geometry)[0].name, geometry)
        _prepare_outputs(overlays, csv, out)
        results = self._inspect(setup, paths, overlays)
        if csv:
            with whole_file(csv) as file:
                file.write(as_csv(setup.kind, results).encode())
        if out:
            items = [
                Item(r["file"], r["width"], r["height"], marks_of(r)) for r in results if "error" not in r
            ]
            labels = {label: label for item in items for label in item.shapes}
            write(label_format.name, Dataset(geometry, labels, items), out)
        if failed := [result for result in results if "error" in result]:
            raise CommandError(
                f"{len(failed)} of {len(results)} could not be read, such as {_line(setup, failed[0])}"
            )

    def _setup(self, options: dict[str, Any]) -> Setup:
        if options["project"]:
            setup = setup_for(self.project_named(options["project"]))
        elif weights := options["weights"]:
            setup = Setup(
                import_string("mlworker.inference.kind_of")(weights), weights=weights, model_name=weights.name
            )
        else:
            setup = Setup(KIND_NAMES[0])

        def given(*names: str) -> dict[str, Any]:
            return {name: options[name] for name in names if options[name] is not None}

        limits = given(*(field.name for field in fields(Limits)))
        calibrated = limits.get("mm_per_pixel", setup.limits.mm_per_pixel)
        if calibrated and given("min_overhang", "max_overhang") and not given("overhang_unit"):
            raise InputError("Say whether the overhang limits are in px or mm, with --overhang-unit.")
        if changed := given("tta", "scan_directions"):
            # The threshold was calibrated for the model as it was set.
            setup = replace(setup, options={**setup.options, **changed}, threshold=None)
        return replace(setup, limits=replace(setup.limits, **limits))

    def _inspect(self, setup: Setup, paths: list[Path], overlays: Path | None) -> list[Result]:
        results, names = [], ExportNames()
        with self.images(paths) as entries:
            stream = import_string("mlworker.inference.inspect_entries")(setup, entries, overlays is not None)
            for result in bar(stream, total=len(entries)):
                if overlays and "overlay" in result:
                    stem, _ = split_suffix(names.take(result["file"]))
                    (overlays / f"{stem}.overlay.jpg").write_bytes(result.pop("overlay"))
                self.emit(result, _line(setup, result))
                results.append(result)
        return results


def _prepare_outputs(overlays: Path | None, csv: Path | None, out: Path | None) -> None:
    """Whatever would keep the results from being written is found before the work."""
    for target in filter(None, (overlays, csv, out)):
        check_target(target)
    if csv and csv.is_dir():
        raise InputError(f"{csv} is a folder. Name a new file for --csv.")
    if out and any(other.resolve().is_relative_to(out.resolve()) for other in filter(None, (overlays, csv))):
        raise InputError(f"{out} is for the labels alone. Put --csv and --overlays outside it.")
    for folder in filter(None, (overlays, csv and csv.parent)):
        folder.mkdir(parents=True, exist_ok=True)


def _line(setup: Setup, result: Result) -> str:
    name = result["file"] + (f" (page {result['page']})" if result["page"] > 1 else "")
    if "error" in result:
        return f"{name}: {result['error']}"
    totals = [counted(result[total], total.removesuffix("_count")) for total in INSPECTORS[setup.kind].totals]
    figures = ", ".join([result["verdict"], *totals, f"uncertainty {result['uncertainty']:.2f}"])
    return " ".join([f"{name}: {figures}.", *result["reasons"]])

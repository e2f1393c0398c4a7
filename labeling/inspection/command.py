"""What `platemark predict` and `platemark-station predict` share: limits as options, and what they write."""

from argparse import ArgumentParser
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from labeling.disk import whole_file
from labeling.errors import InputError
from labeling.formats import write
from labeling.formats.dataset import Dataset, Item
from labeling.formats.names import ExportNames, split_suffix
from labeling.formats.output import check_target
from labeling.formats.registry import format_named, formats_for
from labeling.imaging.sources import Entry, images_at
from labeling.inspection.limits import UNITS, Limits, Setup
from labeling.inspection.reasons import RULES
from labeling.inspection.tables import as_csv
from labeling.inspection.verdict import marks_of
from labeling.kinds import kind_named
from labeling.wording import counted

Result = dict[str, Any]


def add_limits(parser: ArgumentParser) -> None:
    limits = parser.add_argument_group("limits (default: those of the project or the station file)")
    limits.add_argument("--product", help="whose limits to use (default: by each file's name)")
    limits.add_argument("--mm-per-pixel", type=float, metavar="MM")
    limits.add_argument("--anodes", type=int, metavar="N", help="the number that each stack must have")
    limits.add_argument("--min-overhang", type=float, metavar="LENGTH")
    limits.add_argument("--max-overhang", type=float, metavar="LENGTH")
    limits.add_argument("--overhang-unit", choices=UNITS, help="of the two limits above")
    limits.add_argument("--max-defects", type=int, metavar="N")
    limits.add_argument(
        "--ignore-rule", dest="ignored_rules", action="append", choices=RULES, help="may be repeated"
    )


def add_options(parser: ArgumentParser) -> None:
    add_limits(parser)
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


def with_limits(setup: Setup, options: Mapping[str, Any]) -> Setup:
    """An option that is None leaves its limit as it is. One that is given holds for every product."""
    setup = setup.for_frame("", options.get("product") or "")
    given = {one.name: options[one.name] for one in fields(Limits) if options.get(one.name) is not None}
    every = [setup.limits, *(product.limits for product in setup.products)]
    is_calibrated = "mm_per_pixel" in given or any(limits.mm_per_pixel for limits in every)
    if is_calibrated and given.keys() & {"min_overhang", "max_overhang"} and "overhang_unit" not in given:
        raise InputError("Say whether the overhang limits are in px or mm, with --overhang-unit.")
    products = tuple(replace(one, limits=replace(one.limits, **given)) for one in setup.products)
    return replace(setup, limits=replace(setup.limits, **given), products=products)


def run(
    setup: Setup,
    options: Mapping[str, Any],
    inspect: Callable[[list[Entry], bool], Iterable[Result]],
    emit: Callable[[Result, str], None],
    say: Callable[[str], None],
) -> None:
    """`inspect` takes the files, and whether to draw overlays. `emit` takes each result, also as a line."""
    overlays, csv, out = options["overlays"], options["csv"], options["out"]
    geometry = kind_named(setup.kind).geometry
    label_format = format_named(options["format"] or formats_for(geometry)[0].name, geometry)
    _prepare_outputs(overlays, csv, out)
    results, names = [], ExportNames()
    with images_at(options["paths"], say) as entries:
        for result in tqdm(inspect(entries, bool(overlays)), total=len(entries), disable=None, leave=False):
            if "overlay" in result:
                stem, _ = split_suffix(names.take(result["file"]))
                (overlays / f"{stem}.overlay.jpg").write_bytes(result.pop("overlay"))
            emit(result, _line(setup, result))
            results.append(result)
    if csv:
        with whole_file(csv) as file:
            file.write(as_csv(setup.kind, results).encode())
    if out:
        items = [Item(r["file"], r["width"], r["height"], marks_of(r)) for r in results if "error" not in r]
        labels = {label: label for item in items for label in item.shapes}
        write(label_format.name, Dataset(geometry, labels, items), out)
    if failed := [result for result in results if "error" in result]:
        raise InputError(
            f"{len(failed)} of {len(results)} could not be read, such as {_line(setup, failed[0])}"
        )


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
    totals = [
        counted(result[total], total.removesuffix("_count"))
        for total in kind_named(setup.kind).inspector.totals
    ]
    figures = ", ".join([result["verdict"], *totals, f"uncertainty {result['uncertainty']:.2f}"])
    return " ".join([f"{name}: {figures}.", *result["reasons"]])

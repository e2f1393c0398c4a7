"""Screening's accuracy, speed and growth, with CleanVision beside it.

    python -m benchmarks.screening [--full] [--only PART ...] [--peer PYTHON]

`--full` takes 5,000 simulated frames and every alteration of every real frame. `--peer` is an interpreter
with `cleanvision` installed.
"""

import json
import resource
import subprocess
import time
from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import torch

from labeling.imaging.decoding import read_image
from labeling.imaging.sources import walk
from labeling.imaging.tone import to_grey
from mlworker.device import default_device, device_name
from mlworker.pretrained import pretrained_model
from mlworker.screening import features
from mlworker.screening.files import screen_files
from mlworker.screening.findings import judge_for
from tests.support.images import screening_sets as sets
from tests.support.images.alterations import ALTERATIONS
from tests.support.images.spoiling import SPOILED, STILL_VALID
from tests.support.reporting import option_parser, report

Figures = dict[str, object]


@dataclass
class Answer:
    """What one tool says about one folder."""

    # The image that is kept comes first.
    clusters: list[list[str]]
    spoiled: list[str]
    seconds: float
    verdicts: dict[str, str] = field(default_factory=dict)


def ours(folder: Path) -> Answer:
    started = time.perf_counter()
    with walk([folder]) as entries:
        reports, warning = screen_files(entries, "endpoints")
    seconds = time.perf_counter() - started
    if warning:
        raise SystemExit(warning)
    copies = defaultdict(list)
    for row in reports:
        if row.duplicate_of:
            copies[row.duplicate_of].append(row.file)
    spoiled = {row.file: row.verdict for row in reports if row.verdict not in ("ok", "duplicate")}
    return Answer([[kept, *rest] for kept, rest in copies.items()], list(spoiled), seconds, spoiled)


def peer(python: str, folder: Path) -> Answer:
    # Isolated, or this folder's modules would shadow the peer's imports.
    command = [python, "-I", str(Path(__file__).with_name("screening_peer.py")), str(folder)]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return Answer(**json.loads(output.splitlines()[-1]))


def compared(options: Namespace, folder: Path, score: Callable[..., Figures], own: Answer) -> Figures:
    names = sorted(path.name for path in folder.iterdir())
    answers = {"platemark": own} | ({"cleanvision": peer(options.peer, folder)} if options.peer else {})
    scores = {tool: score(names, a) | {"seconds": round(a.seconds, 1)} for tool, a in answers.items()}
    return {"images": len(names), **scores}


def copy_figures(names: list[str], answer: Answer) -> Figures:
    """Recall counts copies that share a cluster with their original; precision counts pairs in clusters."""
    copies = [name for name in names if sets.change(name)]
    found, merged, pairs, true_pairs = set(), set(), 0, 0
    for cluster in answer.clusters:
        originals = {sets.origin(name) for name in cluster if not sets.change(name)}
        found |= {name for name in cluster if sets.change(name) and sets.origin(name) in originals}
        cells = Counter(sets.origin(name) for name in cluster)
        merged |= set(cells) if len(cells) > 1 else set()
        pairs += len(cluster) * (len(cluster) - 1)
        true_pairs += sum(count * (count - 1) for count in cells.values())
    return {
        "copies": len(copies),
        "recall": round(len(found) / len(copies), 4),
        "precision": round(true_pairs / pairs, 4) if pairs else None,
        "distinct_cells_merged": len(merged),
        "missed": Counter(sets.change(name) for name in copies if name not in found),
        "called_spoiled": len(answer.spoiled),
    }


def spoiled_figures(names: list[str], answer: Answer) -> Figures:
    missed = Counter(sets.change(name) for name in set(names) - set(answer.spoiled))
    expected = {alter.__name__: verdict for verdict, group in SPOILED.items() for alter in group}
    right = sum(verdict == expected[sets.change(name)] for name, verdict in answer.verdicts.items())
    named = {"right_verdict": round(right / len(names), 4)} if answer.verdicts else {}
    return {"caught": round(len(answer.spoiled) / len(names), 4), "missed": missed, **named}


def real(options: Namespace) -> Figures:
    """The real frames as they are: none may be set aside, and plain VGG-16 sets the pace."""

    def score(names: list[str], answer: Answer) -> Figures:
        aside = {*answer.spoiled, *(name for cluster in answer.clusters for name in cluster[1:])}
        return {"wrongly_set_aside": len(aside), "images_a_second": round(len(names) / answer.seconds, 2)}

    plain, own = plain_vgg_seconds(sets.REAL), ours(sets.REAL)
    pace = {"plain_vgg_seconds": round(plain, 1), "times_plain_vgg": round(plain / own.seconds, 2)}
    return compared(options, sets.REAL, score, own) | pace


def copies(options: Namespace) -> Figures:
    with scratch() as folder:
        sets.write_real_with_copies(folder, len(ALTERATIONS) if options.full else 1)
        own = ours(folder)
        # An enlarged, widened or shifted copy has lost nothing, so either may be kept.
        worse = [
            kept
            for kept, *_ in own.clusters
            if sets.change(kept) in ("recompressed", "dimmed", "noisy", "worn")
        ]
        return compared(options, folder, copy_figures, own) | {"worse_copy_kept": len(worse)}


def spoiled(options: Namespace) -> Figures:
    with scratch() as folder:
        sets.write_changed(folder, list(SPOILED.values()), options.full)
        return compared(options, folder, spoiled_figures, ours(folder))


def poor(options: Namespace) -> Figures:
    """Tight crops and dark and blurred versions, which must be kept."""

    def score(names: list[str], answer: Answer) -> Figures:
        return {"called_spoiled": Counter(sets.change(name) for name in answer.spoiled)}

    with scratch() as folder:
        sets.write_changed(folder, [STILL_VALID], options.full)
        return compared(options, folder, score, ours(folder))


def line(options: Namespace) -> Figures:
    """Copies among look-alikes, and how time and memory grow from a tenth of the frames to all."""
    frames = 5000 if options.full else 600
    with scratch() as tenth, scratch() as folder:
        sets.write_line(tenth, frames // 10)
        sets.write_line(folder, frames)
        (few, low), (own, high) = (in_fresh_process(path) for path in (tenth, folder))
        growth = {
            "time_for_ten_times": round(own.seconds / few.seconds, 2),
            "peak_megabytes": [round(low / 1024), round(high / 1024)],
        }
        return compared(options, folder, copy_figures, own) | growth


def plain_vgg_seconds(folder: Path) -> float:
    """Decoding and VGG-16's convolutions in float32 at 224², with no search and no other check."""
    network = pretrained_model(features.WEIGHTS, features_only=True).eval().to(default_device())

    def describe(paths: list[Path]) -> None:
        greys = [cv2.resize(to_grey(read_image(p)), (224, 224), interpolation=cv2.INTER_AREA) for p in paths]
        batch = torch.from_numpy(np.stack(greys))[:, None].repeat(1, 3, 1, 1)
        with torch.inference_mode():
            network(batch.to(default_device()))[-1].mean((2, 3)).cpu()

    paths = sorted(folder.iterdir())
    describe(paths[:1])
    started = time.perf_counter()
    for start in range(0, len(paths), 8):
        describe(paths[start : start + 8])
    return time.perf_counter() - started


def warm_up() -> None:
    """Loading the networks is left out of the times, ours and plain VGG's alike."""
    image = read_image(min(sets.REAL.iterdir()))
    judge_for("endpoints")(image)
    features.load_vgg().describe([image])


def with_peak_kilobytes(folder: Path) -> tuple[Answer, int]:
    warm_up()
    return ours(folder), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def in_fresh_process(folder: Path) -> tuple[Answer, int]:
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        return pool.submit(with_peak_kilobytes, folder).result()


@contextmanager
def scratch() -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        yield Path(folder)


def main() -> None:
    parts = {part.__name__: part for part in (real, copies, spoiled, poor, line)}
    parser = option_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--full", action="store_true")
    parser.add_argument("--peer", metavar="PYTHON")
    options = parser.parse_args()
    warm_up()
    report({"device": device_name(default_device())} | {name: parts[name](options) for name in options.only})


if __name__ == "__main__":
    main()

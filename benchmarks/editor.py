"""The editor in headless Chromium, without a GPU, against a real server.

    python -m benchmarks.editor [--images 200]

Times are medians, from the input event (or the start of navigation) to the end of the frame that shows its
result. The image is a simulated 3000 × 4000 16-bit PNG with 151 points, and the server has never sent it
before. A cold open also has an empty browser cache, and lasts until the exact pixels are on show.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil
from PIL import Image

from labeling.geometry.stack import ANODE, Stack
from labeling.shapes import Coordinates, to_json
from labeling.simulation.products import Product
from labeling.simulation.radiographs import simulate
from tests.support.browser.chromium import chromium, session_cookie, signed_in
from tests.support.browser.strokes import loose_stroke, tips_found
from tests.support.browser.workbench import Workbench
from tests.support.installation import Installation
from tests.support.paths import DATA
from tests.support.reporting import option_parser, report

COLD_OPENS, REPEATS = 5, 20
# Memory is compared from this image on, once the browser's caches have filled.
SETTLED_IMAGE = 10
STOPWATCH = """
window.times = {};
const afterFrame = (name, start) => {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => (times[name] ??= []).push(performance.now() - start);
  port2.postMessage(null);
};
const shown = () => document.querySelector(".workbench:has(.surface[data-view])")?.dataset.image;
const untilNewImage = (name, start, before = shown()) =>
  requestAnimationFrame(() =>
    shown() && shown() !== before ? afterFrame(name, start) : untilNewImage(name, start, before ?? null));
for (const type of ["pointerup", "wheel"]) {
  const time = (event) => event.button || requestAnimationFrame(() => afterFrame(type, event.timeStamp));
  addEventListener(type, time, true);
}
addEventListener("keydown", (event) => event.key === "Enter" && untilNewImage("next", event.timeStamp), true);
untilNewImage("open", 0);
"""
SCRIPT_BYTES = """performance.getEntriesByType("resource")
  .filter((entry) => entry.name.endsWith(".js")).reduce((sum, entry) => sum + entry.decodedBodySize, 0)"""


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("--images", type=int, default=25, help="how many large images to go through")
    count = max(parser.parse_args().images, SETTLED_IMAGE + 1)
    listed = DATA / "xray" / "anode_tips.json"
    references = json.loads(listed.read_text()) if listed.exists() else {}
    tips = {name: np.array(points) for name, points in references.items()}

    with TemporaryDirectory() as folder, Installation(Path(folder) / "home") as site, chromium() as browser:
        large = large_image(Path(folder) / "large.png")
        plan = {f"cold-{number}": [large] * 2 for number in range(COLD_OPENS + 1)}
        plan |= {"large": [large] * (count + 2), "real": [real_frame(*entry) for entry in tips.items()]}
        (Path(folder) / "plan.json").write_text(json.dumps(plan))
        site.serve("--no-worker")
        site.evaluate(f"from tests.support.seeds.editor_seed import seed; seed({folder + '/plan.json'!r})")
        cookie = session_cookie(site, "annotator1")

        @contextmanager
        def editor(slug: str) -> Iterator[Workbench]:
            with signed_in(browser, site, cookie) as context:
                context.add_init_script(STOPWATCH)
                page = context.new_page()
                page.goto(f"/p/{slug}/label")
                yield Workbench(page)

        opens = []
        for number in range(COLD_OPENS + 1):
            with editor(f"cold-{number}") as bench:
                opens += timed(bench, "open", 1)
                script_kb = bench.page.evaluate(SCRIPT_BYTES) / 1000
                wait_for_next_image(bench, 0)
        # The first one also pays for the server's start.
        figures = {"open_ms": median(opens[1:]), "first_open_ms": opens[0], "script_kb": script_kb}
        with editor("large") as bench:
            wait_for_next_image(bench, 0)
            figures |= editing(bench, large["shapes"]) | going_through(bench, count)
        if tips:
            with editor("real") as bench:
                figures |= strokes(bench, tips)
    report({name: round(value, 3 if value < 1 else 1) for name, value in figures.items()})


def large_image(path: Path) -> dict[str, Any]:
    product = replace(Product.random(1, anodes=76, pitch=30, direction="right"), size=(3000, 4000), bits=16)
    frame = simulate(1, product, attributes={"P"}, defect="none")
    Image.fromarray(frame.pixels).save(path, compress_level=1)
    return {"path": str(path), "region": list(frame.region), "shapes": to_json(frame.shapes)}


def real_frame(name: str, tips: Coordinates) -> dict[str, Any]:
    margin = 4 * Stack.of({ANODE: tips}).pitch
    region = [*(tips.min(0) - margin), *(tips.max(0) + margin)]
    return {"path": str(DATA / "xray" / "img" / name), "region": region, "shapes": None}


def timed(bench: Workbench, name: str, count: int) -> list[float]:
    bench.page.wait_for_function(f"() => times.{name}?.length >= {count}", polling=50)
    return bench.page.evaluate(f"times.{name}")


def wait_for_next_image(bench: Workbench, done: int) -> None:
    """Nobody finishes an image sooner than the next one arrives."""
    bench.wait_for_replies("/pixels/", done + 2)
    bench.page.wait_for_timeout(200)


def editing(bench: Workbench, shapes: dict[str, list[list[float]]]) -> dict[str, float]:
    def repeat(event: str, act: Callable[[int], None]) -> float:
        for number in range(REPEATS):
            act(number)
            times = timed(bench, event, number + 1)
        return median(times)

    def add(number: int) -> None:
        """Deletes a point and clicks its tip again, with snapping on."""
        tip = shapes[ANODE][3 * number]
        bench.click(tip, button="right")
        bench.click(tip)

    add_ms = repeat("pointerup", add)
    assert bench.class_counts() == [len(rows) for rows in shapes.values()]
    zoom_ms = repeat("wheel", lambda number: bench.page.mouse.wheel(0, -100 if number < REPEATS / 2 else 100))
    return {"add_point_ms": add_ms, "zoom_ms": zoom_ms}


def going_through(bench: Workbench, count: int) -> dict[str, float]:
    held, resident = [], []
    for done in range(1, count + 1):
        bench.finish()
        times = timed(bench, "next", done)
        wait_for_next_image(bench, done)
        resident.append(renderer_megabytes())
        if done in (SETTLED_IMAGE, count):
            held.append(bench.megabytes_held())
    half = count // 2
    return {
        "next_image_ms": median(times),
        "images": count,
        "held_mb_early": held[0],
        "held_mb_last": held[1],
        "renderer_peak_mb_first_half": max(resident[:half]),
        "renderer_peak_mb_second_half": max(resident[half:]),
    }


def renderer_megabytes() -> float:
    children = psutil.Process().children(recursive=True)
    renderers = [child for child in children if "--type=renderer" in " ".join(child.cmdline())]
    return max(child.memory_info().rss for child in renderers) / 1e6


def strokes(bench: Workbench, references: dict[str, Coordinates]) -> dict[str, float]:
    """One loose stroke on each real frame. The references lack outer plates, which lowers precision."""
    random = np.random.default_rng(2024)
    matched = placed = 0
    for _ in references:
        reference = references[bench.image_name()]
        bench.drag(*loose_stroke(reference, random))
        with bench.page.expect_request("**/answer/") as sent:
            bench.finish(*["Enter"] * (1 if any(bench.class_counts()) else 2))
        found = np.array(json.loads(sent.value.post_data or "")["shapes"].get(ANODE, []))
        matched += tips_found(reference, found)
        placed += len(found)
    total = sum(map(len, references.values()))
    return {"stroke_recall": matched / total, "stroke_precision": matched / placed, "stroke_tips": total}


if __name__ == "__main__":
    main()

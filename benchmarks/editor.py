"""The editor in headless Chromium, without a GPU, against a real server.

    python -m benchmarks.editor [--images 200] [--baseline CHECKOUT]

Times are medians, from the input event (or the start of navigation) to the end of the frame that shows its
result. The image is a simulated 3000 × 4000 16-bit PNG with 151 points, and the server has never sent it
before. A cold open also has an empty browser cache, and lasts until the exact pixels are on show. The next
image was fetched while the one before it was open.

`--baseline` serves another checkout too, such as the last release's, and opens the two in turn.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil
from PIL import Image
from playwright.sync_api import Browser

from labeling.geometry.stack import ANODE, Stack
from labeling.shapes import Coordinates, to_json
from labeling.simulation.products import Product
from labeling.simulation.radiographs import simulate
from tests.support.browser.chromium import chromium, signed_in
from tests.support.browser.strokes import loose_stroke, tips_found
from tests.support.browser.workbench import Workbench
from tests.support.installation import Installation
from tests.support.paths import DATA, ROOT
from tests.support.reporting import option_parser, report

# Opens a project's labeling queue in a fresh browser.
OpenEditor = Callable[[str], AbstractContextManager[Workbench]]

REPEATS = 20
# Memory is compared from this image on, once the browser's caches have filled.
SETTLED_IMAGE = 10
# This runs in the baseline too, so it uses nothing that only this checkout has.
PRINT_COOKIE = """
from django.test import Client
from annotation.models import User
client = Client()
client.force_login(User.objects.get())
print(client.cookies.output([], header="").partition(";")[0])
"""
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
SCRIPT_SIZES = """performance.getEntriesByType("resource").filter((entry) => entry.name.endsWith(".js"))
  .map((entry) => [entry.encodedBodySize, entry.decodedBodySize])"""


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("--images", type=int, default=25, help="how many large images to go through")
    parser.add_argument("--opens", type=int, default=7, help="how many cold opens to time")
    parser.add_argument("--baseline", type=Path, help="another checkout, to compare the cold open with")
    parser.add_argument("--cold-only", action="store_true", help="time nothing but the cold open")
    options = parser.parse_args()
    count = max(options.images, SETTLED_IMAGE + 1)
    listed = DATA / "xray" / "anode_tips.json"
    references = json.loads(listed.read_text()) if listed.exists() else {}
    tips = {name: np.array(points) for name, points in references.items()}

    with TemporaryDirectory() as name, ExitStack() as running:
        folder, browser = Path(name), running.enter_context(chromium())
        large = large_image(folder / "large.png")
        plan = {f"cold-{number}": [large] * 2 for number in range(options.opens + 1)}
        plan |= {"large": [large] * (count + 2), "real": [real_frame(*entry) for entry in tips.items()]}
        (folder / "plan.json").write_text(json.dumps(plan))
        checkouts = {"": ROOT} | ({"baseline_": options.baseline.resolve()} if options.baseline else {})
        sites = {
            prefix: running.enter_context(
                serving(checkout, folder / f"{prefix}home", folder / "plan.json", browser)
            )
            for prefix, checkout in checkouts.items()
        }
        figures = cold_opens(sites, options.opens)
        if not options.cold_only:
            with sites[""]("large") as bench:
                wait_for_next_image(bench, 0)
                figures |= editing(bench, large["shapes"]) | going_through(bench, count)
        if tips and not options.cold_only:
            with sites[""]("real") as bench:
                figures |= strokes(bench, tips)
    report({name: round(value, 3 if value < 1 else 1) for name, value in figures.items()})


@contextmanager
def serving(checkout: Path, home: Path, plan: Path, browser: Browser) -> Iterator[OpenEditor]:
    """A checkout's own server, seeded by its own code."""
    [seed] = (
        path for folder in ("tests", "benchmarks") for path in (checkout / folder).rglob("editor_seed.py")
    )
    module = ".".join(seed.relative_to(checkout).with_suffix("").parts)
    with Installation(home, {"PYTHONPATH": str(checkout), "PYTHONSAFEPATH": "1"}) as site:
        site.serve("--no-worker")
        site.evaluate(f"from {module} import seed; seed({str(plan)!r})")
        cookie = site.evaluate(PRINT_COOKIE).strip()

        @contextmanager
        def editor(slug: str) -> Iterator[Workbench]:
            with signed_in(browser, site, cookie) as context:
                context.add_init_script(STOPWATCH)
                page = context.new_page()
                page.goto(f"/p/{slug}/label")
                yield Workbench(page)

        yield editor


def cold_opens(sites: dict[str, OpenEditor], count: int) -> dict[str, float]:
    times: dict[str, list[float]] = {prefix: [] for prefix in sites}
    figures: dict[str, float] = {}
    for number in range(count + 1):
        for prefix, editor in sites.items():
            with editor(f"cold-{number}") as bench:
                times[prefix] += timed(bench, "open", 1)
                wait_for_next_image(bench, 0)
                sizes = bench.page.evaluate(SCRIPT_SIZES)
                sent, unpacked = (sum(column) / 1000 for column in zip(*sizes, strict=True))
                figures |= {
                    f"{prefix}script_files": len(sizes),
                    f"{prefix}script_downloaded_kb": sent,
                    f"{prefix}script_unpacked_kb": unpacked,
                }
    for prefix, (first, *later) in times.items():
        # The first one also pays for the server's start.
        figures |= {f"{prefix}cold_open_ms": median(later), f"{prefix}first_open_ms": first}
    if "baseline_" in sites:
        figures["cold_open_share_of_baseline"] = figures["cold_open_ms"] / figures["baseline_cold_open_ms"]
    return figures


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
        "prefetched_next_image_ms": median(times),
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

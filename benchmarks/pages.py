"""How long each page takes to show its data in headless Chromium, in a small project and a large one.

    python -m benchmarks.pages [--images 100000]

`cold_ms` runs from the start of navigation, with an empty browser cache. `click_ms` runs from a click on the
page's link, before any of its code is loaded. Both are medians, and last until the frame that shows the
data. `thumbnails_ms` is a cold gallery until its last picture, none of which the server has made before.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import BrowserContext, Page

from tests.support.browser.chromium import chromium, session_cookie, signed_in
from tests.support.installation import Installation
from tests.support.reporting import option_parser, report

SMALL_IMAGES, REPEATS = 100, 3
# Each page's path, and what is there only once its data is.
PAGES = {
    "queues": ("", "main .figure"),
    "label": ("/label", ".surface[data-view]"),
    "vote": ("/vote", ".surface[data-view]"),
    "overview": ("/overview", ".flow"),
    "images": ("/images", ".gallery"),
    "image": ("/images/", ".image-record"),
    "people": ("/people", "table"),
    "analysis": ("/analysis", ".chart canvas"),
    "upload": ("/upload", "[name=pattern]"),
    "screening": ("/screening", "main :is(.screened, .empty)"),
    "import": ("/import", "option[value=coco]"),
    "export": ("/export", "[name=validation]"),
    "models": ("/models", "table"),
    "inspect": ("/inspect", "[name=anodes]"),
    "team": ("/team", "table"),
    "settings": ("/settings", "[name=experts]"),
}
FIRST_PAGES = ("queues", "label", "overview", "images")
STOPWATCH = """
window.untilShown = (selector, start) => {
  window.elapsed = 0;
  requestAnimationFrame(() => document.querySelector(selector)
    ? setTimeout(() => (window.elapsed = performance.now() - start))
    : untilShown(selector, start));
};
"""
LAST_THUMBNAIL = """() => {
  const arrived = performance.getEntriesByType("resource").filter(({ name }) => name.includes("thumbnail"));
  const isAll = arrived.length && arrived.length >= document.querySelectorAll(".gallery li").length;
  return isAll && Math.max(...arrived.map((entry) => entry.responseEnd));
}"""

NewContext = Callable[[], BrowserContext]


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("--images", type=int, default=100_000, help="in the large project")
    sizes = {"small": SMALL_IMAGES, "large": parser.parse_args().images}
    with TemporaryDirectory() as folder, Installation(Path(folder)) as site, chromium() as browser:
        site.serve("--no-worker")
        for slug, images in sizes.items():
            site.call("tests.support.seeds.seeding:seed", slug, images)
        site.accounts(admin="admin")
        new_context = partial(signed_in, browser, site, session_cookie(site, "admin"))
        report({slug: {"images": images} | figures_of(new_context, slug) for slug, images in sizes.items()})


def figures_of(new_context: NewContext, slug: str) -> dict[str, object]:
    with new_context() as context:
        page = context.new_page()
        page.goto(f"/p/{slug}/images")
        thumbnails = page.wait_for_function(LAST_THUMBNAIL).json_value()
        image = page.locator(".gallery a").last.get_attribute("href")
    addresses = {name: f"/p/{slug}{path}" for name, (path, _) in PAGES.items()} | {"image": str(image)}
    cold, clicked = defaultdict(list), defaultdict(list)
    for _ in range(REPEATS):
        for name in FIRST_PAGES:
            with new_context() as context:
                context.add_init_script(f"{STOPWATCH} untilShown({PAGES[name][1]!r}, 0);")
                page = context.new_page()
                page.goto(addresses[name], wait_until="commit")
                cold[name].append(elapsed(page))
        with new_context() as context:
            context.add_init_script(STOPWATCH)
            page = context.new_page()
            page.goto(f"/p/{slug}/nowhere")
            for name, (_path, shown) in PAGES.items():
                clicked[name].append(click(page, addresses[name], shown))
    return {
        "cold_ms": {name: round(median(times)) for name, times in cold.items()},
        "click_ms": {name: round(median(times)) for name, times in clicked.items()},
        "thumbnails_ms": round(thumbnails),
    }


def click(page: Page, address: str, shown: str) -> float:
    link = page.locator(f"a[href='{address}']").first
    if page.locator(".workbench").count():
        page.go_back()
    link.wait_for()
    # The page before has done its own loading by the time that someone leaves it.
    page.wait_for_timeout(300)
    link.evaluate("(link, shown) => (untilShown(shown, performance.now()), link.click())", shown)
    return elapsed(page)


def elapsed(page: Page) -> float:
    return float(page.wait_for_function("() => window.elapsed", polling=100).json_value())


if __name__ == "__main__":
    main()

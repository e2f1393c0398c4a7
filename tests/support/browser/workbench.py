"""Drives the labeling, voting and adjudication screens with real events, in image coordinates."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Literal

from playwright.sync_api import Page, expect

Point = Sequence[float]
Button = Literal["left", "middle", "right"]

# Two frames on, whatever was asked for has been painted.
PAINTED = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
# The screens take the same key again, sooner than this, for a slip of the finger.
ECHO_SECONDS = 0.4
OPENING_MS = 60_000


class Workbench:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.surface = page.locator(".surface[data-view]").first
        self._left_at = 0.0

    def image_id(self) -> int:
        """Waits for an image to open."""
        self._wait_for_image()
        return int(self.page.locator(".workbench").get_attribute("data-image") or 0)

    def image_name(self) -> str:
        self._wait_for_image()
        return self.page.locator(".image-name").inner_text()

    def view(self) -> list[float]:
        """The rectangle of the image that is on show."""
        self._wait_for_image()
        self.page.evaluate(PAINTED)
        return [float(edge) for edge in (self.surface.get_attribute("data-view") or "").split()]

    def on_screen(self, points: Iterable[Point]) -> list[tuple[float, float]]:
        left, top, right, bottom = self.view()
        box = self.surface.bounding_box()
        assert box
        across, down = round(box["width"]) / (right - left), round(box["height"]) / (bottom - top)
        return [(box["x"] + (x - left) * across, box["y"] + (y - top) * down) for x, y in points]

    def press(self, *keys: str) -> None:
        self._wait_for_image()
        for key in keys:
            self.page.keyboard.press(key)

    def hover(self, point: Point) -> None:
        self.page.mouse.move(*self.on_screen([point])[0])

    def zoom(self, point: Point, wheel_pixels: int) -> None:
        self.hover(point)
        before = self.surface.get_attribute("data-view") or ""
        self.page.mouse.wheel(0, -wheel_pixels)
        expect(self.surface).not_to_have_attribute("data-view", before)

    def click(self, *points: Point, holding: str = "", button: Button = "left") -> None:
        with self._holding(holding):
            for place in self.on_screen(points):
                self.page.mouse.click(*place, button=button)

    def drag(self, *path: Point, holding: str = "", button: Button = "left") -> None:
        first, *rest = self.on_screen(path)
        with self._holding(holding):
            self.page.mouse.move(*first)
            self.page.mouse.down(button=button)
            for place in rest:
                self.page.mouse.move(*place)
            self.page.mouse.up(button=button)

    def place(self, shapes: Mapping[str, Iterable[Point]]) -> None:
        """Click points exactly, or drag boxes. Classes are given in the project's order, from the first."""
        for number, rows in enumerate(shapes.values(), 1):
            self.press(str(number))
            shapes_of_class = [list(row) for row in rows]
            self.click(*(row for row in shapes_of_class if len(row) == 2), holding="Alt")
            for box in (row for row in shapes_of_class if len(row) == 4):
                self.drag(box[:2], box[2:], holding="Alt")

    def finish(self, *keys: str) -> None:
        """Press keys that end this image (by default, submit), and wait until it has gone."""
        with self.leaving():
            self.press(*keys or ["Enter"])

    @contextmanager
    def leaving(self) -> Iterator[None]:
        image = self.page.locator(f".workbench[data-image='{self.image_id()}']")
        time.sleep(max(self._left_at + ECHO_SECONDS - time.monotonic(), 0))
        yield
        self._left_at = time.monotonic()
        image.wait_for(state="detached")

    def class_counts(self) -> list[int]:
        self._wait_for_image()
        return [int(text) for text in self.page.locator(".class-row strong").all_inner_texts()]

    def wait_for_replies(self, ending: str, count: int) -> None:
        """Until this many requests to paths with this ending have been answered in full."""
        self.page.evaluate("performance.setResourceTimingBufferSize(10_000)")
        arrived = f"performance.getEntries().filter((entry) => entry.name.endsWith({ending!r}))"
        self.page.wait_for_function(f"() => {arrived}.length >= {count}", polling=50)

    def megabytes_held(self) -> float:
        """What the page keeps alive, pixels included."""
        session = self.page.context.new_cdp_session(self.page)
        for _ in range(2):  # Arrays are freed a collection later than their owners.
            session.send("HeapProfiler.collectGarbage")
        usage = session.send("Runtime.getHeapUsage")
        session.detach()
        return (usage["usedSize"] + usage["embedderHeapUsedSize"] + usage["backingStorageSize"]) / 1e6

    def candidate_counts(self) -> list[int]:
        """The number of marks in each answer of a vote, in the order of their keys."""
        self._wait_for_image()
        texts = self.page.locator(".candidate .counts").all_inner_texts()
        return [sum(int(word) for word in text.split() if word.isdigit()) for text in texts]

    def _wait_for_image(self) -> None:
        """`Locator.wait_for` would keep the element, and with it the image's pixels, for the page's life."""
        expect(self.surface).to_be_visible(timeout=OPENING_MS)

    @contextmanager
    def _holding(self, key: str) -> Iterator[None]:
        if key:
            self.page.keyboard.down(key)
        yield
        if key:
            self.page.keyboard.up(key)

"""What the tests of the editor's screens share."""

import numpy as np
from playwright.sync_api import expect

from annotation.models import Seat
from tests.support.browser.workbench import Workbench


def open_bench(visit, name="annotator1", task="label", slug="line", **context_options):
    """With an image open, and the request for the one after it answered."""
    bench = Workbench(visit(name, f"/p/{slug}/{task}", **context_options))
    bench.image_id()
    bench.wait_for_replies("/next/", 2)
    return bench


def saved_draft(bench):
    """The draft on the server, once the page says that it is saved."""
    expect(bench.page.locator(".save-status")).to_have_text("Draft saved")
    return Seat.objects.get(round__sample=bench.image_id(), draft__isnull=False).draft


def answers(task="label"):
    return list(Seat.objects.filter(status=Seat.Status.ANSWERED, task=task).order_by("answered_at"))


def assert_shapes(stored, expected, within=0.01):
    """The same shapes in any order."""
    assert stored.keys() == expected.keys()
    for key, rows in expected.items():
        assert len(stored[key]) == len(rows), key
        apart = np.abs(np.array(stored[key])[:, None] - np.array(rows)[None]).max(-1)
        assert max(apart.min(0).max(), apart.min(1).max()) <= within, (key, stored[key], rows)


def colours_at(bench, points, layer=0):
    """The red, green, blue and alpha that are painted at places in the image. Layer 1 holds the marks."""
    return bench.page.evaluate(
        """([places, layer]) => {
          const canvas = document.querySelectorAll(".surface canvas")[layer];
          const { left, top } = canvas.getBoundingClientRect();
          return places.map(([x, y]) => [...canvas.getContext("2d")
            .getImageData((x - left) * devicePixelRatio, (y - top) * devicePixelRatio, 1, 1).data]);
        }""",
        [[list(place) for place in bench.on_screen(points)], layer],
    )

"""An inspection result drawn on its image."""

from collections.abc import Mapping
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from labeling.geometry.stack import ANODE, CATHODE, Stack
from labeling.inspection.reasons import NG, OK, RECHECK
from labeling.shapes import from_json

COLOURS = {
    ANODE: "#ff9f1c",
    CATHODE: "#38b6ff",
    "box": "#ff9f1c",
    NG: "#e11d48",
    OK: "#15803d",
    RECHECK: "#b45309",
}
ZONE_COLOUR = "#a3e635"
# The picture's longer side is brought within these, so that marks are neither coarse nor lost.
LEAST_SIDE, MOST_SIDE = 1600, 4096
# Pillow's own font has Latin letters only, and a line PC may have no other.
EVERY_SCRIPT = Path(__file__).with_name("fonts") / "unifont.woff2"
NUMBER_EVERY = 5


def overlay_jpeg(picture: Image.Image, result: Mapping[str, Any]) -> bytes:
    """Draw a result of `verdict.inspect` on the image, given in 8 bits at its own size."""
    canvas = _Canvas(picture)
    if result.get("region"):
        canvas.draw.rectangle(canvas.scaled(result["region"]), outline=ZONE_COLOUR)
    for stack in result.get("stacks", []):
        canvas.stack(stack)
    for box in result.get("boxes", []):
        canvas.box(box)
    for place in result["faults"]:
        canvas.draw.circle(canvas.scaled(place), 14, outline=COLOURS[NG], width=2)
    canvas.banner(result["verdict"], _figures(result))
    file = BytesIO()
    canvas.image.save(file, "JPEG", quality=90, subsampling=0)
    return file.getvalue()


class _Canvas:
    def __init__(self, picture: Image.Image) -> None:
        self.scale = min(max(*picture.size, LEAST_SIDE), MOST_SIDE) / max(picture.size)
        size = (max(round(picture.width * self.scale), 1), max(round(picture.height * self.scale), 1))
        self.image = picture.resize(size, Image.Resampling.BILINEAR).convert("RGB")
        self.draw = ImageDraw.Draw(self.image)

    def scaled(self, values: Any) -> list[float]:
        return (np.asarray(values) * self.scale).tolist()

    def text(self, at: Any, text: str, colour: str, size: int, anchor: str = "mm") -> None:
        font = _font(size, text.isascii())
        self.draw.text(
            tuple(at), text, colour, font, anchor, stroke_width=size // 16 + 1, stroke_fill="black"
        )

    def stack(self, measured: Mapping[str, Any]) -> None:
        """Its points, some plates' numbers, and a line along its shortest overhang."""
        stack = Stack.of(from_json({key: measured[key] for key in (ANODE, CATHODE)}))
        radius = float(np.clip(stack.pitch * self.scale / 5, 1.5, 6))
        size = int(np.clip(stack.pitch * self.scale * 1.1, 12, 32))
        overhangs = np.array(measured["overhangs_px"], np.float64).reshape(-1, 2)
        if np.isfinite(overhangs).any():
            end = np.array(measured[CATHODE][np.nanargmin(overhangs) // 2])
            self.draw.line(self.scaled([*end, *end + np.nanmin(overhangs) * stack.along]), ZONE_COLOUR, 2)
        for key, outwards in ((ANODE, stack.along), (CATHODE, -stack.along)):
            for number, point in enumerate(measured[key], 1):
                self.draw.circle(self.scaled(point), radius, fill=COLOURS[key])
                if number == 1 or number % NUMBER_EVERY == 0:
                    self.text(
                        self.scaled(point) + outwards * (radius + size), str(number), COLOURS[key], size
                    )

    def box(self, box: Mapping[str, Any]) -> None:
        left, top, *_ = corners = self.scaled(box["box"])
        self.draw.rectangle(corners, outline=COLOURS["box"], width=5)
        self.text(
            (left + 2, max(top - 40, 0)), f"{box['label']} {box['score']:.2f}", COLOURS["box"], 32, "la"
        )

    def banner(self, verdict: str, figures: str) -> None:
        right = 40 + self.draw.textlength(verdict, _font(36, True))
        self.draw.rounded_rectangle((10, 10, right, 64), 6, fill=COLOURS[verdict])
        self.draw.text((25, 37), verdict, "white", _font(36, True), anchor="lm")
        self.text((right + 14, 37), figures, "white", 28, "lm")


def _figures(result: Mapping[str, Any]) -> str:
    """In signs and units, which need no translation: - is the anodes and + the cathodes."""
    parts = []
    for stack in result.get("stacks", []):
        unit = "mm" if stack["overhangs_mm"] else "px"
        known = [length for pair in stack[f"overhangs_{unit}"] for length in pair if length is not None]
        shortest = f"  min {min(known):.4g} {unit}" if known else ""
        parts.append(f"{stack['anode_count']} (-)  {stack['cathode_count']} (+){shortest}")
    return "   |   ".join(parts)


@cache
def _font(size: int, is_ascii: bool) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size) if is_ascii else ImageFont.truetype(EVERY_SCRIPT, size)

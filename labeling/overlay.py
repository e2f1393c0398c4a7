"""An inspection result drawn on its image."""

from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from labeling.shapes import from_json
from labeling.stack import ANODE, CATHODE, Stack

COLOURS = {ANODE: "#ff9f1c", CATHODE: "#38b6ff", "box": "#ff9f1c", "NG": "#e11d48", "OK": "#15803d"}
# The picture's longer side is brought within these, so that marks are neither coarse nor lost.
LEAST_SIDE, MOST_SIDE = 1600, 4096


def overlay_jpeg(picture: Image.Image, result: dict[str, Any]) -> bytes:
    """Draw a result of `labeling.inspection.inspect` on the image, given in 8 bits at its own size."""
    scale = min(max(*picture.size, LEAST_SIDE), MOST_SIDE) / max(picture.size)
    size = (max(round(picture.width * scale), 1), max(round(picture.height * scale), 1))
    canvas = picture.resize(size, Image.Resampling.BILINEAR).convert("RGB")
    draw = ImageDraw.Draw(canvas)
    font = ImageFont.load_default(36)

    def scaled(values: Any) -> list[float]:
        return (np.asarray(values) * scale).tolist()

    if result.get("region"):
        draw.rectangle(scaled(result["region"]), outline="#a3e635")
    points = from_json({key: result.get(key, []) for key in (ANODE, CATHODE)})
    radius = float(np.clip(Stack.of(points).pitch * scale / 5, 1.5, 6))
    for key, rows in points.items():
        for point in rows:
            draw.circle(scaled(point), radius, fill=COLOURS[key])
    for box in result.get("boxes", []):
        left, top, *_ = corners = scaled(box["box"])
        draw.rectangle(corners, outline=COLOURS["box"], width=5)
        caption = f"{box['label']} {box['score']:.2f}"
        draw.text(
            (left + 2, max(top - 44, 0)), caption, COLOURS["box"], font, stroke_width=2, stroke_fill="black"
        )
    for place in result["faults"]:
        draw.circle(scaled(place), 3 * radius + 4, outline=COLOURS["NG"], width=2)
    draw.rounded_rectangle((10, 10, 100, 64), 6, fill=COLOURS[result["verdict"]])
    draw.text((55, 37), result["verdict"], "white", font, anchor="mm")

    file = BytesIO()
    canvas.save(file, "JPEG", quality=90, subsampling=0)
    return file.getvalue()

"""Points for a stack that the pre-label missed, in a box that someone has dragged round it."""

from typing import TypedDict

from annotation.errors import Conflict
from annotation.files import storage
from annotation.learning.queries.learning import learning_of
from annotation.learning.services import bias
from annotation.line.queries.setups import setup_for
from annotation.line.services.inspection import ask_model, turn
from annotation.models import Sample
from labeling.errors import InputError
from labeling.evaluation.offsets import usual_bias, without_bias
from labeling.shapes import Region, ShapesJson, to_json

PREDICT_IN = "mlworker.inference:predict_in_file"
SMALLEST_SIDE = 8


class Suggestion(TypedDict):
    shapes: ShapesJson
    # Row for row with the shapes.
    scores: dict[str, list[float]]


def suggest(sample: Sample, box: Region) -> Suggestion:
    """The caller has made sure that this person may see a model's marks on this image."""
    project = sample.project
    learning = learning_of(project)
    if not learning.can_adapt:
        raise Conflict("no_model", "This project has no model that can find points in a box.")
    left, right = sorted(min(max(x, 0), sample.width) for x in box[::2])
    top, bottom = sorted(min(max(y, 0), sample.height) for y in box[1::2])
    if min(right - left, bottom - top) < SMALLEST_SIDE:
        raise InputError("box_too_small", "Drag a box round the whole stack, inside the image.")
    with turn():
        path, region = storage.local_path(sample.file), (left, top, right, bottom)
        found = ask_model(setup_for(project), path, sample.page, region, function=PREDICT_IN)
    shapes = {key: rows for key, rows in found.shapes.items() if len(rows)}
    usual = usual_bias(bias.measurements(learning.active_id))
    return Suggestion(
        shapes=to_json(without_bias(project.kind, shapes, usual, sample.width, sample.height)),
        scores={key: found.scores[key].round(4).tolist() for key in shapes},
    )

"""Gold that deserves a second look."""

from typing import Literal, TypedDict

from django.db.models import Exists, OuterRef, Q, Subquery

from annotation.models import Confirmation, Flag, Project, Sample, SecondOpinion
from labeling.shapes import ShapesJson, from_json
from labeling.workflow.consensus import compare

Doubt = Literal["any", "model", "structure", "flagged"]
# What `suspicion` reads, for `select_related` and, as `is_flagged`, for `annotate`.
RELATED = ("label__second_opinion", "label__confirmation")
IS_FLAGGED = Exists(Flag.objects.filter(label=OuterRef("label")))
MODEL_UNCERTAINTY = Subquery(
    SecondOpinion.objects.filter(label=OuterRef("label"), faults__gt=0).values("uncertainty")
)


class Suspicion(TypedDict):
    # What a model that never trained on the image sees, if that differs, and in how many marks.
    model_shapes: ShapesJson | None
    faults: int
    # Of `labeling.geometry.structure.RULES`.
    oddities: list[str]
    # Someone flagged it, in a check or after their answer.
    is_flagged: bool
    spots: list[list[float]]


def suspect_gold(project: Project, doubt: Doubt) -> Q:
    doubted = Q(label__in=SecondOpinion.objects.filter(project=project, faults__gt=0).values("label"))
    flagged, odd = Q(label__in=Flag.objects.values("label")), Q(is_odd=True)
    grounds = {"model": doubted, "structure": odd, "flagged": flagged, "any": doubted | odd | flagged}[doubt]
    return Q(state=Sample.State.GOLD) & grounds & ~Q(label__in=Confirmation.objects.values("label"))


def suspicion(project: Project, sample: Sample) -> Suspicion | None:
    """Why an image is among the suspects, and where to look."""
    label = sample.label
    if label is None or sample.state != Sample.State.GOLD or hasattr(label, "confirmation"):
        return None
    opinion = getattr(label, "second_opinion", None)
    faults = opinion.faults if opinion else 0
    is_flagged = sample.is_flagged  # type: ignore[attr-defined]
    if not (faults or sample.is_odd or is_flagged):
        return None
    gold = from_json(label.shapes)
    oddities = project.kind.oddities(gold, project.ignored_rules) if sample.is_odd else []
    found: Suspicion = {
        "model_shapes": None,
        "faults": faults,
        "oddities": sorted({oddity.type for oddity in oddities}),
        "is_flagged": is_flagged,
        "spots": [list(oddity.at) for oddity in oddities],
    }
    if opinion and faults:
        conflicts = compare(project.kind, project.policy, [gold, from_json(opinion.shapes)]).conflicts
        found["model_shapes"] = opinion.shapes
        found["spots"] += [conflict.at for conflict in conflicts]
    return found

"""What a project kind supplies so that one workflow can serve it."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from itertools import permutations
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from labeling.errors import InputError
from labeling.geometry.stack import Oddity
from labeling.inspection.inspector import Inspector
from labeling.shapes import MAX_SHAPES, Coordinates, Shapes
from labeling.workflow.policy import Policy

if TYPE_CHECKING:
    from labeling.kinds.networks import Network

# Formats round, so a mark on the image's edge may come back this many pixels outside it.
EDGE_SLACK = 1.0
# Of a sample's 31 attribute bits, the first are the kind's, and the rest a project's own.
KIND_BITS, MAX_OWN_ATTRIBUTES = 16, 15


@dataclass(frozen=True)
class Attribute:
    """A property of a whole image. Of those that share a group, at most one holds."""

    key: str
    name: str
    group: str | None = None
    # It says that these are absent, so it gives way to any of them.
    denies: tuple[str, ...] = ()
    # No longer offered, though labels may have it.
    is_retired: bool = False


@dataclass(frozen=True)
class Case:
    """One image's gold beside a model's prediction."""

    truth: Shapes
    predicted: Shapes
    width: int
    height: int
    scores: Mapping[str, NDArray[np.float64]] | None = None
    # As in `Prediction`.
    doubtful: Shapes = field(default_factory=dict)


@dataclass(frozen=True)
class Summary:
    """The figures by which labeled images are filtered and charted."""

    count: int
    overhang: float | None = None
    is_odd: bool = False


class Gauge(ABC):
    """Measures how far apart marks are on one image."""

    # The cost up to which two marks are taken for the same object.
    gate: float

    @abstractmethod
    def cost(self, ours: Coordinates, theirs: Coordinates) -> Coordinates:
        """A matrix of our rows by theirs. Marks agree where it is at most 1."""


class Kind(ABC):
    name: str
    geometry: Literal["point", "box"]
    # Key -> name.
    default_classes: Mapping[str, str]
    classes_editable: bool
    attributes: Sequence[Attribute] = ()
    # The share of images kept for testing, and the share of the rest kept for validation.
    test_share: float
    validation_share: float
    # Model sizes, the default first.
    presets: Sequence[str]
    # The entry of `metrics` that is shown first: from 0 to 1, higher is better.
    headline_metric: str
    network: "Network"
    inspector: Inspector

    @property
    def row_width(self) -> int:
        return {"point": 2, "box": 4}[self.geometry]

    @abstractmethod
    def gauge(self, answers: Sequence[Shapes], policy: Policy) -> Gauge:
        """The gauge for comparing these answers. It must not depend on their order."""

    @abstractmethod
    def summary(self, shapes: Shapes, ignored_rules: Collection[str] = ()) -> Summary: ...

    @abstractmethod
    def metrics(self, cases: Sequence[Case]) -> dict[str, float | None]:
        """The kind's standard scores; None where one is undefined."""

    @abstractmethod
    def miscount(self, case: Case) -> int:
        """The number of objects that a prediction has too many or too few."""

    def is_correct(self, case: Case) -> bool:
        return not self.miscount(case)

    @abstractmethod
    def position_errors(self, gold: Shapes, offsets: Shapes) -> Coordinates:
        """The kind's measuring errors in pixels, given each gold row's offset. NaN is unknown."""

    @abstractmethod
    def outward(self, shapes: Shapes) -> Shapes:
        """For each row, the step that moves it outwards by a unit that follows the image's scale."""

    @abstractmethod
    def difficulty(self, shapes: Shapes, attributes: Collection[str]) -> str:
        """Grade a test image regular, difficult or tough."""

    def oddities(self, shapes: Shapes, ignored_rules: Collection[str] = ()) -> list[Oddity]:
        return []

    def ordered(self, shapes: Shapes) -> Shapes:
        """The same shapes in the order in which gold is stored."""
        return {key: rows[np.lexsort(rows.T[::-1])] for key, rows in shapes.items()}

    def attribute_bits(self, keys: Collection[str]) -> int:
        """Stored in the database: new attributes go at the end."""
        built_in = len(type(self).attributes)
        return sum(
            1 << (number if number < built_in else KIND_BITS + number - built_in)
            for number, attribute in enumerate(self.attributes)
            if attribute.key in keys
        )

    def with_attributes(self, own: Sequence[Attribute]) -> "Kind":
        """The kind as one project has it."""
        extended = copy(self)
        extended.attributes = (*self.attributes, *own)
        return extended

    def validate(self, data: object, classes: Collection[str], width: int, height: int) -> Shapes:
        """Shapes from untrusted input, in the order given."""
        if not isinstance(data, Mapping):
            raise InputError("shapes_malformed", "Shapes must map each class to a list of coordinates.")
        if unknown := [key for key in data if key not in classes]:
            raise InputError(
                "unknown_class",
                "Unknown class {key!r}; this project has {classes}.",
                key=unknown[0],
                classes=classes,
            )
        if not all(isinstance(rows, list | tuple | np.ndarray) for rows in data.values()):
            raise InputError("shapes_malformed", "Each class must hold a list of coordinates.")
        if sum(len(rows) for rows in data.values()) > MAX_SHAPES:
            raise InputError("too_many_shapes", "An image holds at most {most} shapes.", most=MAX_SHAPES)
        return {key: self._checked_rows(key, rows, width, height) for key, rows in data.items() if len(rows)}

    def validate_attributes(self, keys: Collection[str]) -> list[str]:
        if unknown := set(keys) - {attribute.key for attribute in self.attributes}:
            raise InputError("unknown_attribute", "Unknown attribute {key!r}.", key=min(unknown))
        chosen = [attribute for attribute in self.attributes if attribute.key in keys]
        groups = [attribute.group for attribute in chosen if attribute.group]
        if repeated := [group for group in groups if groups.count(group) > 1]:
            raise InputError("attributes_clash", "Choose one {group} only.", group=repeated[0])
        for one, other in permutations(chosen, 2):
            if other.key in one.denies:
                raise InputError(
                    "attributes_clash",
                    "An image cannot be both {one} and {other}.",
                    one=one.name,
                    other=other.name,
                )
        return [attribute.key for attribute in chosen]

    def without_denied(self, keys: Collection[str]) -> list[str]:
        """The keys, less any that says that another of them is absent."""
        untrue = {attribute.key for attribute in self.attributes if set(attribute.denies) & set(keys)}
        return [key for key in keys if key not in untrue]

    def excluded_by(self, attribute: Attribute) -> list[str]:
        """The keys that cannot hold together with this attribute."""
        return [
            other.key
            for other in self.attributes
            if other.key in attribute.denies
            or attribute.key in other.denies
            or (other != attribute and other.group and other.group == attribute.group)
        ]

    def _checked_rows(self, key: str, raw: Sequence[object], width: int, height: int) -> Coordinates:
        malformed = InputError(
            "shapes_malformed",
            "Each {key} point must be 2 finite numbers."
            if self.geometry == "point"
            else "Each {key} box must be 4 finite numbers.",
            key=key,
        )
        try:
            rows = np.asarray(raw)
        except ValueError:
            raise malformed from None
        if rows.dtype.kind not in "iuf" or rows.shape[1:] != (self.row_width,) or not np.isfinite(rows).all():
            raise malformed
        inside = np.minimum(np.maximum(rows, 0, dtype=np.float64), (width, height) * (self.row_width // 2))
        outside = np.abs(rows - inside) > EDGE_SLACK
        if outside.any():
            where = rows[outside.any(1).argmax()].tolist()
            raise InputError(
                "outside_image",
                "The {key} point at [{where}] is outside the {width} × {height} image."
                if self.geometry == "point"
                else "The {key} box at [{where}] is outside the {width} × {height} image.",
                key=key,
                where=where,
                width=width,
                height=height,
            )
        return inside

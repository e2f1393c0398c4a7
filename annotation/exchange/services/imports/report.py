"""What a person chooses for an import, and what they are told about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from labeling.formats.records import Problem

# Entries of each list that a report holds; the rest are only counted.
LISTED = 200


@dataclass(frozen=True)
class Options:
    target: Literal["gold", "prelabel"] = "gold"
    # Blank to recognise it from the layout.
    format: str = ""
    # Of label files that state none. Blank to guess it.
    encoding: str = ""
    # The file's label -> a class, the name of a new class, or "" to leave its shapes out.
    mapping: Mapping[str, str] = field(default_factory=dict)
    # Exchange anodes and cathodes, after `mapping`. Labels that look swapped wait for a yes or a no.
    swap: bool | None = None
    # Import the rest although some images have problems.
    skip_problems: bool = False
    # Supersede different gold, and cancel rounds that are under way.
    replace: bool = False
    # The `replaced` and `cancelled` of a dry run, added up. If there are more by now, nothing is imported.
    announced: int | None = None
    keep_splits: bool = True
    # For every image that gets labels.
    tags: str = ""
    # Only report.
    dry_run: bool = False


@dataclass(frozen=True)
class LabelUse:
    name: str
    count: int
    # The class that it becomes, after any swap: "" if it is left out, None while nobody has said.
    target: str | None
    is_new: bool


@dataclass
class Listing:
    count: int = 0
    first: list[Problem] = field(default_factory=list)

    def add(self, file: str, reason: str) -> None:
        self.count += 1
        if self.count <= LISTED:
            self.first.append(Problem(file, reason))


@dataclass
class Report:
    format: str
    labels: list[LabelUse]
    # Images that get labels; those of them that are new to the project; those that have no shapes.
    images: int = 0
    new_images: int = 0
    empty_images: int = 0
    shapes: int = 0
    # Shapes that this kind of project has no use for, by type.
    ignored: dict[str, int] = field(default_factory=dict)
    # The file's own splits, if they are kept.
    splits: dict[str, int] = field(default_factory=dict)
    # Images that the files put in another split than the one that they have, and keep.
    other_splits: int = 0
    # Images whose earlier gold is superseded, and those on which labeling is cancelled.
    replaced: int = 0
    cancelled: int = 0
    # Images that came without labels and that the project lacks. They are not added.
    unlabeled_images: int = 0
    # Set if the labels' encoding had to be guessed.
    guessed_encoding: str = ""
    # Whether some file is not in the encoding that it declares or that was chosen.
    is_misencoded: bool = False
    # Faults, which stop the import; and images that there is nothing to do for, which do not.
    problems: Listing = field(default_factory=Listing)
    skipped: Listing = field(default_factory=Listing)
    looks_swapped: bool = False
    # Whether `Options.replace` would settle some of the problems.
    can_replace: bool = False
    # Why the import cannot go ahead: the option that would settle it -> the cause.
    obstacles: dict[str, str] = field(default_factory=dict)
    is_applied: bool = False
    # The id of its lasting report, once it is applied.
    batch: int | None = None

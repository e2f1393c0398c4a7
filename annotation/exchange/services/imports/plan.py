"""Working out what an import would do. Nothing here writes."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import filterfalse
from unicodedata import normalize

import numpy as np

from annotation.bulk import batched
from annotation.exchange.services.imports.images import Content, Image, ImageFinder
from annotation.exchange.services.imports.report import LabelUse, Options, Report
from annotation.models import BatchFile, Label, Project, Sample
from annotation.projects.services.projects import MAX_CLASSES
from labeling.errors import InputError, Refusal
from labeling.evaluation.splits import TEST, TRAIN, VALIDATION
from labeling.formats import mapping, read_entries
from labeling.formats.names import clean_text
from labeling.formats.records import Found, Record
from labeling.imaging.sources import Entry
from labeling.messages import Message, code_of, phrase
from labeling.quality.tags import parse_new
from labeling.shapes import Shapes, count, from_json

Progress = Callable[[int, int, str], None]

MAX_CLASS_NAME = 64
# Labels this close, in pixels, are the same ones after a trip through a format of whole pixels.
SAME_PX = 0.501
IDENTICAL_PX = 0.001
LOOKS_SWAPPED = phrase(
    "The names look swapped: most images have more cathodes than anodes, but anodes are the "
    "longer plates, and a cell has one more of them."
)


class NothingToDo(Refusal):
    """The image is passed over, and that is no fault."""


class NeedsReplace(InputError):
    """Importing would undo somebody's work."""


@dataclass(slots=True)
class Match:
    record: Record
    image: Image
    # By class key; a class that is still to be made goes by its name.
    shapes: Shapes


class Plan:
    def __init__(
        self, project: Project, entries: Sequence[Entry], options: Options, progress: Progress
    ) -> None:
        self.project, self.options = project, options
        parse_new(options.tags)
        progress(0, 0, phrase("Reading labels"))
        found = read_entries(entries, project.kind.geometry, options.format, options.encoding)
        self.report = Report(found.format, _label_uses(project, found, options))
        self.report.guessed_encoding = found.guessed_encoding
        # Every file that is left out, for the batch. The report lists only the first.
        self.notes: list[tuple[BatchFile.Outcome, str, str]] = []
        for problem in found.problems:
            self.note(problem.file, InputError(problem.reason))
        self.report.ignored = dict(Counter(kind for record in found.records for kind in record.ignored))
        self._targets = {use.name: use.target for use in self.report.labels if use.target}
        self._had_labels = False
        # Label id -> whether the import says the same.
        self._repeats: dict[int, bool] = {}

        finder = ImageFinder(project)
        claims: dict[Content, list[Match]] = {}
        for done, record in enumerate(found.records):
            progress(done, len(found.records), phrase("Matching images"))
            try:
                match = self._matched(record, finder)
                claims.setdefault(match.image.content, []).append(match)
            except (InputError, NothingToDo) as error:
                self.note(record.name, error)
        self.matches = [match for rivals in claims.values() for match in self._one_of(rivals)]
        self._note_unlabeled(found.unlabeled_images, finder)
        self.splits = _splits_to_keep(found.records) if options.keep_splits else set()
        # Training needs validation images. If the files name none, they must come out of the training set.
        self.fixed_splits = self.splits if VALIDATION in self.splits else self.splits - {TRAIN}
        self.check_states()

    def keep(self, check: Callable[[Match], object]) -> None:
        """Drop the matches for which `check` raises, and bring the report up to date."""
        kept = []
        for match in self.matches:
            try:
                check(match)
                kept.append(match)
            except (InputError, NothingToDo) as error:
                self.note(match.record.name, error)
        self.matches = kept
        self._sum_up()

    def note(self, name: str, error: Refusal) -> None:
        is_fault = isinstance(error, InputError)
        (self.report.problems if is_fault else self.report.skipped).add(name, error.message)
        self.notes.append(
            (BatchFile.Outcome.REFUSED if is_fault else BatchFile.Outcome.SKIPPED, name, error.message)
        )
        self.report.is_misencoded |= code_of(error.message) == "wrong_encoding"
        self.report.can_replace |= isinstance(error, NeedsReplace)

    def _note_unlabeled(self, entries: Sequence[Entry], finder: ImageFinder) -> None:
        for entry in entries:
            with suppress(InputError):
                if not finder.has(entry):
                    self.report.unlabeled_images += 1
                    self.note(
                        entry.name,
                        NothingToDo("unlabeled_image", "It has no labels, so it is not added. Upload it."),
                    )

    def check_states(self) -> None:
        """Call it again whenever a match's image has moved on."""
        if self.options.target == "gold":
            self._compare({match.image.label: match for match in self.matches if match.image.label})
        self.keep(lambda match: self._check_state(match.image.state, match.image.label))

    def _compare(self, by_label: dict[int, Match]) -> None:
        pixels = IDENTICAL_PX if self.options.replace else SAME_PX
        for batch in batched(list(by_label.keys() - self._repeats.keys())):
            for label, gold in Label.objects.filter(pk__in=batch).values_list("id", "shapes"):
                self._repeats[label] = _same(from_json(gold), by_label[label].shapes, pixels)

    def _check_state(self, state: str, label_id: int | None) -> None:
        if state == Sample.State.SET_ASIDE:
            raise NothingToDo("set_aside", "The image is set aside; restore it first.")
        if not label_id and state not in Sample.IN_ROUND:
            return
        self._had_labels = True
        if self.options.target == "prelabel":
            raise NothingToDo("has_work", "The image is gold, or people are labeling it already.")
        if label_id and self._repeats[label_id]:
            raise NothingToDo("same_labels", "The image has these labels already.")
        if label_id and not self.options.replace:
            raise NeedsReplace("other_gold", "The image has other gold already.")
        if not self.options.replace:
            raise NeedsReplace("in_round", "People are labeling the image.")

    def _matched(self, record: Record, finder: ImageFinder) -> Match:
        kind = self.project.kind
        if record.is_unlabeled:
            raise NothingToDo("unlabeled_task", "Nobody has labeled the image.")
        if record.is_prediction and self.options.target == "gold":
            raise InputError(
                "predictions_as_gold",
                "These are a model's predictions, which can only be imported as pre-labels.",
            )
        # No boxes is an answer; no points is a frame that nobody got to.
        if not record.shapes and (record.ignored or kind.geometry == "point"):
            raise NothingToDo("no_usable_shapes", "It holds no shapes of this project's type.")
        image = finder.find(record)
        shapes = mapping.relabeled(record.in_pixels(image.width, image.height), self._targets)
        if not shapes and kind.geometry == "point":
            raise NothingToDo("nothing_mapped", "None of its labels is mapped to a class.")
        shapes = {key: mapping.trimmed(rows, image.width, image.height) for key, rows in shapes.items()}
        record.attributes = record.attributes and kind.validate_attributes(
            kind.without_denied(record.attributes)
        )
        return Match(record, image, kind.validate(shapes, shapes, image.width, image.height))

    def _one_of(self, rivals: list[Match]) -> list[Match]:
        """One image gets one label. Copies of a file are common in datasets; a name used twice is a fault."""
        first, *others = rivals
        are_copies = len({rival.record.image.name for rival in rivals if rival.record.image}) == len(rivals)
        if are_copies or all(_same(first.shapes, other.shapes, IDENTICAL_PX) for other in others):
            for other in others:
                self.note(
                    other.record.name,
                    NothingToDo(
                        "same_image",
                        "It is the same image as {name}, whose labels are used.",
                        name=first.record.name,
                    ),
                )
            return [first]
        for rival in rivals:
            self.note(
                rival.record.name,
                InputError(
                    "conflicting_labels",
                    "Its labels in {file} differ from others for the image {name}.",
                    file=rival.record.file,
                    name=first.image.name,
                ),
            )
        return []

    def _sum_up(self) -> None:
        report, matches = self.report, self.matches
        report.images = len(matches)
        report.new_images = sum(match.image.entry is not None for match in matches)
        report.empty_images = sum(not match.shapes for match in matches)
        report.shapes = sum(count(match.shapes) for match in matches)
        split = [
            (match.record.split, match.image.split) for match in matches if match.record.split in self.splits
        ]
        report.splits = dict(Counter(named for named, own in split if own in ("", named)))
        report.other_splits = sum(own not in ("", named) for named, own in split)
        report.replaced = sum(match.image.label is not None for match in matches)
        report.cancelled = sum(match.image.state in Sample.IN_ROUND for match in matches)
        report.looks_swapped = mapping.looks_swapped(match.shapes for match in matches)

        report.obstacles = dict(self._obstacles())
        if not (matches or self._had_labels or report.obstacles):
            report.obstacles["files"] = phrase("None of the labels can be imported.")

    def _obstacles(self) -> Iterator[tuple[str, Message]]:
        """Each by the option that would settle it."""
        report, options = self.report, self.options
        # A class that the project has already bears a guess out. Nothing else does.
        unknown_words = [use.target or use.name for use in report.labels if use.is_new or use.target is None]
        unknown_words += [str(tag) for match in self.matches for tag in match.record.tags]
        if report.guessed_encoding and (doubtful := next(filterfalse(str.isascii, unknown_words), None)):
            yield (
                "encoding",
                phrase(
                    "The files do not say how their text is encoded, so {label!r} may be misread.",
                    label=doubtful,
                ),
            )
        if unknown := [repr(use.name) for use in report.labels if use.target is None]:
            yield (
                "mapping",
                phrase("These labels are no class of this project: {labels}.", labels=unknown[:20]),
            )
        if report.looks_swapped and options.swap is None:
            yield "swap", LOOKS_SWAPPED
        if options.announced is not None and report.replaced + report.cancelled > options.announced:
            yield (
                "announced",
                phrase("People have worked on more of these images meanwhile. Check the new numbers."),
            )
        if report.problems.count and not options.skip_problems:
            yield (
                "skip_problems",
                phrase("There are problems with {files:,} of the files.", files=report.problems.count),
            )


def _same(ours: Shapes, theirs: Shapes, pixels: float) -> bool:
    if {key: len(rows) for key, rows in ours.items()} != {key: len(rows) for key, rows in theirs.items()}:
        return False
    # Each shape has a twin on the other side, in whatever order.
    close = (np.abs(ours[key][:, None] - theirs[key][None]).max(2) <= pixels for key in ours)
    return all(pairs.any(0).all() and pairs.any(1).all() for pairs in close)


def _label_uses(project: Project, found: Found, options: Options) -> list[LabelUse]:
    counts = found.label_counts()
    if len(counts) > MAX_CLASSES:
        raise InputError(
            "too_many_labels",
            "The files use {labels:,} different labels; the limit is {most}.",
            labels=len(counts),
            most=MAX_CLASSES,
        )
    chosen = {clean_text(label): clean_text(target) for label, target in options.mapping.items()}
    if strangers := chosen.keys() - counts.keys():
        raise InputError(
            "no_such_label",
            "The files have no label {label!r}. They have {labels}.",
            label=min(strangers),
            labels=list(map(repr, counts)),
        )
    known = project.class_names
    classes, uses = dict(known), []
    for label, number in counts.items():
        wanted = chosen.get(label, label)
        target = mapping.LEAVE_OUT if label in chosen and not wanted else mapping.class_for(wanted, classes)
        if options.swap:
            target = mapping.OTHER_POLARITY.get(target or "", target)
        if target is None and project.kind.classes_editable and 0 < len(wanted) <= MAX_CLASS_NAME:
            # Full-width Latin letters are the same name as plain ones.
            target = normalize("NFKC", wanted)
            classes[target] = target
        if target is None and label in chosen:
            raise InputError(
                "no_such_class",
                "There is no class {wanted!r}; this project has {classes}.",
                wanted=wanted,
                classes=list(known),
            )
        uses.append(LabelUse(label, number, target, is_new=bool(target) and target not in known))
    return uses


def _splits_to_keep(records: Sequence[Record]) -> set[str]:
    """A lone folder called `test` may be anything. Beside `train`, or graded, it is a test set."""
    named = {record.split for record in records} - {""}
    if TRAIN in named and len(named) > 1:
        return named
    return {TEST} if any(record.grade for record in records) else set()

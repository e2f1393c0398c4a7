"""Reading cells' serial numbers from their images' names."""

from collections import Counter

import regex
from django.db import transaction

from annotation.bulk import in_turns, update_rows
from annotation.errors import Conflict
from annotation.exchange.services import splits
from annotation.models import Project, Sample, SerialPattern
from annotation.projects.services import projects
from labeling.errors import InputError

MAX_PATTERN_LENGTH = MAX_SERIAL_LENGTH = 200
# The standard library's `re` cannot be stopped once a pattern starts backtracking.
MATCH_SECONDS = 0.5
# One cell is not imaged more often than this.
MAX_IMAGES_OF_A_CELL = 20


def pattern_of(project: Project) -> str:
    return SerialPattern.objects.filter(project=project).values_list("expression", flat=True).first() or ""


def check_pattern(pattern: str) -> None:
    if len(pattern) > MAX_PATTERN_LENGTH:
        raise InputError(f"A serial pattern is at most {MAX_PATTERN_LENGTH} characters.")
    # Compiling writes each repeat out, so nested large counts would fill the memory.
    counts = 1
    for count in regex.findall(r"\{(\d+)", pattern):
        counts *= max(1, int(count))
    if counts > 10**6:
        raise InputError("The serial pattern's repeat counts are too large.")
    try:
        regex.compile(pattern)
    except (regex.error, ValueError, KeyError) as error:
        raise InputError(f"The serial pattern is not a regular expression: {error}.") from None


def serial_in(name: str, pattern: str) -> str:
    """The group named `serial`, or else the first group that matched, or else the whole match."""
    try:
        match = regex.search(pattern, name, timeout=MATCH_SECONDS)
    except TimeoutError:
        raise InputError(f"The serial pattern takes too long on {name}; simplify it.") from None
    if match is None:
        return ""
    found = (match.groupdict().get("serial"), *match.groups(), match.group())
    return next(text for text in found if text is not None)[:MAX_SERIAL_LENGTH]


def set_pattern(project: Project, pattern: str, confirmed: bool = False) -> None:
    """Use this pattern from now on, and for the images that are already there. An empty one finds none."""
    check_pattern(pattern)
    # Tried on every name first, so that a pattern that is too slow changes nothing.
    serials = {name: serial_in(name, pattern) for name in project.samples.values_list("name", flat=True)}
    if not confirmed:
        _check_effect(project, serials)
    with transaction.atomic():
        # An intake under way has either registered its images by now, or will read the new pattern.
        projects.lock(project)
        SerialPattern.objects.update_or_create(project=project, defaults={"expression": pattern})
    changed = [
        Sample(pk=id, serial=serial)
        for id, name, old in project.samples.order_by("id").values_list("id", "name", "serial")
        if (serial := serials[name] if name in serials else serial_in(name, pattern)) != old
    ]
    for batch in in_turns(changed):
        with transaction.atomic():
            projects.lock(project)
            if pattern_of(project) != pattern:
                return  # another admin has set a newer one
            # In the order of their ids, which is the order in which samples are locked.
            update_rows(batch, ["serial"])


def _check_effect(project: Project, serials: dict[str, str]) -> None:
    """Images of one serial number share a split, so a pattern that matches a constant ruins the splits."""
    by_id = {id: serials.get(name, "") for id, name in project.samples.values_list("id", "name")}
    serial, images = next(iter(Counter(filter(None, by_id.values())).most_common(1)), ("", 0))
    moves = splits.held_out_moves(project, by_id)
    if moves or images > max(MAX_IMAGES_OF_A_CELL, len(by_id) // 10):
        effect = f" {moves:,} test or validation images would lose their split." if moves else ""
        raise Conflict(
            "ties_splits",
            f"With this pattern, {images:,} images get the number {serial!r} and share one split.{effect}",
        )

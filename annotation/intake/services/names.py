"""Reading serial numbers and metadata from images' names."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress

import regex
from django.db import transaction

from annotation.audit import services as audit
from annotation.bulk import in_turns
from annotation.errors import Conflict
from annotation.exchange.queries.splits import held_out_moves
from annotation.models import Action, Project, Sample, SerialPattern, User
from annotation.projects.services import projects
from annotation.quality.services import tags
from annotation.workflow.services import samples
from labeling.errors import InputError
from labeling.messages import phrase
from labeling.quality.tags import Tag, tag_of

MAX_PATTERN_LENGTH = MAX_SERIAL_LENGTH = 200
# The standard library's `re` cannot be stopped once a pattern starts backtracking.
MATCH_SECONDS = 0.5
# A serial number that more images share than this, and more than a tenth of all, is probably a constant.
MAX_IMAGES_OF_A_CELL = 20


def patterns_of(project: Project) -> SerialPattern:
    return SerialPattern.objects.filter(project=project).first() or SerialPattern(project=project)


def check_pattern(pattern: str) -> None:
    if len(pattern) > MAX_PATTERN_LENGTH:
        raise InputError(
            "pattern_too_long", "A pattern is at most {most} characters.", most=MAX_PATTERN_LENGTH
        )
    # Compiling writes each repeat out, so nested large counts would fill the memory.
    counts = 1
    for count in regex.findall(r"\{(\d+)", pattern):
        counts *= max(1, int(count))
    if counts > 10**6:
        raise InputError("pattern_too_large", "The pattern's repeat counts are too large.")
    try:
        regex.compile(pattern)
    except (regex.error, ValueError, KeyError) as error:
        raise InputError(
            "bad_pattern", "The pattern is not a regular expression: {error}.", error=error
        ) from None


def serial_in(name: str, pattern: str) -> str:
    """The group named `serial`, or else the first group that matched, or else the whole match."""
    if (match := _search(pattern, name)) is None:
        return ""
    found = (match.groupdict().get("serial"), *match.groups(), match.group())
    return next(text for text in found if text is not None)[:MAX_SERIAL_LENGTH]


def metadata_in(name: str, pattern: str) -> list[Tag]:
    """A value for each named group that matched something that a tag can hold."""
    match, found = _search(pattern, name), []
    for key, value in match.groupdict().items() if match else ():
        with suppress(InputError):
            found.append(tag_of(key, value or ""))
    return [tag for tag in found if tag.value]


def set_serial_pattern(
    project: Project, pattern: str, confirmed: bool = False, user: User | None = None
) -> None:
    """Use this pattern from now on, and for the images that are already there. An empty one finds none."""
    check_pattern(pattern)
    # Tried on every name first, so that a pattern that is too slow changes nothing.
    serials = {id: serial_in(name, pattern) for id, name in project.samples.values_list("id", "name")}
    if not confirmed:
        _check_effect_on_splits(project, serials)
    _save(project, "expression", pattern, user)
    changed = [
        Sample(pk=id, serial=serial)
        for id, name, old in project.samples.order_by("id").values_list("id", "name", "serial")
        if (serial := serials[id] if id in serials else serial_in(name, pattern)) != old
    ]
    for part in in_turns(changed):
        with transaction.atomic():
            projects.lock(project)
            if patterns_of(project).expression != pattern:
                return  # another admin has set a newer one
            samples.lock(Sample.objects.filter(pk__in=[sample.pk for sample in part]).values_list("id"))
            Sample.objects.bulk_update(part, ["serial"], batch_size=100)


def set_metadata_pattern(project: Project, pattern: str, user: User | None = None) -> None:
    """What the last pattern read is taken away. A value that someone gave in another way stays."""
    check_pattern(pattern)
    if pattern and not regex.compile(pattern).groupindex:
        raise InputError("no_named_group", "Name each group after its key, as in (?P<lot>[0-9]+).")
    read = {id: metadata_in(name, pattern) for id, name in project.samples.values_list("id", "name")}
    earlier = _save(project, "metadata", pattern, user)
    for part in in_turns(list(project.samples.order_by("id").values_list("id", "name"))):
        outdated = {id: metadata_in(name, earlier) for id, name in part}
        current = {id: read[id] if id in read else metadata_in(name, pattern) for id, name in part}
        with transaction.atomic():
            projects.lock(project)
            tags.take_away(project, outdated)
            if patterns_of(project).metadata == pattern:
                tags.give(project, current)


@transaction.atomic
def _save(project: Project, field: str, pattern: str, user: User | None) -> str:
    """Returns the pattern that it replaces."""
    # An intake under way has either registered its images by now, or will read the new pattern.
    projects.lock(project)
    patterns = patterns_of(project)
    earlier: str = getattr(patterns, field)
    setattr(patterns, field, pattern)
    patterns.save()
    audit.record(
        Action.SERIAL_PATTERN_CHANGED, user, project, before={field: earlier}, after={field: pattern}
    )
    return earlier


def _search(pattern: str, name: str) -> regex.Match[str] | None:
    try:
        return regex.search(pattern, name, timeout=MATCH_SECONDS) if pattern else None
    except TimeoutError:
        raise InputError(
            "slow_pattern", "The pattern takes too long on {name}; simplify it.", name=name
        ) from None


def _check_effect_on_splits(project: Project, serials: Mapping[int, str]) -> None:
    """Images of one serial number share a split, so a pattern that matches a constant ruins the splits."""
    commonest = Counter(serial for serial in serials.values() if serial).most_common(1)
    serial, images = commonest[0] if commonest else ("", 0)
    tied = phrase(
        "With this pattern, {images:,} images get the serial number {serial!r} and share a split.",
        images=images,
        serial=serial,
    )
    if moves := held_out_moves(project, serials):
        raise Conflict(
            "ties_splits",
            (
                "{tied} {count:,} test or validation image would lose its split.",
                "{tied} {count:,} test or validation images would lose their split.",
            ),
            tied=tied,
            count=moves,
        )
    if images > max(MAX_IMAGES_OF_A_CELL, len(serials) // 10):
        raise Conflict("ties_splits", "{tied} Does it match something that every name has?", tied=tied)

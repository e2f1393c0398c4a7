"""Finding images by their tags."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db.models import Count, Q

from annotation.bulk import batched
from annotation.models import Project, Sample, SampleTag
from labeling.quality.tags import Tag, parse

MAX_LISTED = 1000


def having(project: Project, texts: str | Iterable[str]) -> Q:
    """A filter for samples that have every one of these tags. Values of one key are alternatives."""
    groups: dict[str | Tag, Q] = defaultdict(Q)
    for tag in parse(texts):
        groups[tag.key or tag] |= matching(tag)
    return Q(*(Q(pk__in=project.tags.filter(group).values("sample")) for group in groups.values()))


def matching(tag: Tag) -> Q:
    return Q(key=tag.key, value=tag.value) if tag.value else Q(key=tag.key)


def tags_of(sample_ids: Sequence[int]) -> dict[int, list[Tag]]:
    """Each sample's tags, free ones first. One without any gives an empty list."""
    tags: dict[int, list[Tag]] = defaultdict(list)
    for batch in batched(sample_ids):
        rows = SampleTag.objects.filter(sample__in=batch).values_list("sample", "key", "value")
        for sample, key, value in sorted(rows):
            tags[sample].append(Tag(key, value))
    return tags


def tag_counts(project: Project) -> dict[Tag, int]:
    """The number of images with each of the most used tags, in alphabetical order."""
    live = project.tags.filter(sample__in=Sample.objects.filter(project=project))
    rows = live.values_list("key", "value").annotate(images=Count("*")).order_by("-images", "key", "value")
    return {Tag(key, value): images for key, value, images in sorted(rows[:MAX_LISTED])}

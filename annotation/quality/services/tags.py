"""Giving images tags and metadata."""

from collections.abc import Collection, Iterable, Mapping

from django.db import transaction
from django.db.models import QuerySet

from annotation.bulk import batched
from annotation.models import Batch, Project, Sample, SampleTag
from annotation.quality.queries.tags import matching, tags_of
from annotation.workflow.services import samples
from labeling.quality.tags import Tag, parse, parse_new


@transaction.atomic
def change(
    project: Project,
    chosen: QuerySet[Sample],
    add: str | Iterable[str] = (),
    remove: str | Iterable[str] = (),
) -> int:
    """Add and remove tags on some hundreds of images, and count those that changed.

    Adding `lot=A12` replaces any other lot. Removing `lot=` removes it whatever its value.
    """
    added, removed = parse_new(add), parse(remove)
    ids = [id for (id,) in samples.lock(chosen.values_list("id"))]
    before = tags_of(ids)
    for tag in removed:
        project.tags.filter(matching(tag), sample__in=ids).delete()
    give(project, dict.fromkeys(ids, added), replace=True)
    after = tags_of(ids)
    return sum(before[id] != after[id] for id in ids)


def give(
    project: Project, tags: Mapping[int, Collection[Tag]], batch: Batch | None = None, replace: bool = False
) -> None:
    """Tag samples by id. A key keeps its value unless `replace`. The caller holds a transaction."""
    if replace:
        _remove_other_values(project, tags)
    rows = (
        SampleTag(project=project, sample_id=id, key=key, value=value, batch=batch)
        for id in sorted(tags)
        for key, value in tags[id]
    )
    SampleTag.objects.bulk_create(rows, ignore_conflicts=True)


def _remove_other_values(project: Project, tags: Mapping[int, Collection[Tag]]) -> None:
    outdated = []
    for ids in batched(list(tags)):
        wanted = {(id, tag.key): tag.value for id in ids for tag in tags[id] if tag.key}
        rows = project.tags.filter(sample__in=ids).values_list("id", "sample", "key", "value")
        outdated += [id for id, sample, key, value in rows if wanted.get((sample, key), value) != value]
    for ids in batched(outdated):
        project.tags.filter(pk__in=ids).delete()


def take_away(project: Project, tags: Mapping[int, Collection[Tag]]) -> None:
    """Remove exactly these tags from some hundreds of samples, by id."""
    rows = project.tags.filter(sample__in=[id for id in tags if tags[id]]).values_list(
        "id", "sample", "key", "value"
    )
    for ids in batched([id for id, sample, key, value in rows if Tag(key, value) in tags[sample]]):
        project.tags.filter(pk__in=ids).delete()

"""Freezing the gold set."""

import re
from collections.abc import Sequence
from dataclasses import asdict

from django.db import IntegrityError
from django.db.models import QuerySet
from django.utils import timezone

from annotation.audit import services as audit
from annotation.bulk import in_turns
from annotation.errors import Conflict
from annotation.exchange.queries import release_facts
from annotation.exchange.queries.exports import Pick, tag_texts
from annotation.exchange.services.splits import assign_splits
from annotation.intake.queries.screening import is_searching_gold_for_copies
from annotation.jobs.handlers import LARGE, LARGE_IMAGES
from annotation.jobs.run import Run
from annotation.jobs.table import enqueue
from annotation.line.services import webhooks
from annotation.models import Action, Job, Project, Release, ReleaseItem, Sample, User
from labeling.errors import InputError
from labeling.formats.card import card
from labeling.messages import Message, phrase

NAME = re.compile(r"\w[\w.-]{0,63}")
NO_GOLD = Message("no_gold", "There is no gold to release yet.")
FACTS_VERSION = 1
ITEMS_PER_TRANSACTION = 500


def start_release(project: Project, name: str, note: str = "", user: User | None = None) -> Job:
    if not NAME.fullmatch(name):
        raise InputError(
            "bad_release_name", "A release's name is up to 64 letters, digits, dots and dashes, such as v1.0."
        )
    if project.releases.filter(name=name).exists():
        raise _taken(name)
    if not (images := project.samples.filter(state=Sample.State.GOLD).count()):
        raise InputError(NO_GOLD)
    if is_searching_gold_for_copies(project):
        raise Conflict(
            "screening", "Imported gold is still being searched for copies, which must share a split."
        )
    return enqueue("release", project, {"name": name, "note": note, LARGE: images > LARGE_IMAGES}, user=user)


def release_named(project: Project, name: str) -> Release:
    if release := project.releases.filter(name=name).first():
        return standing(release)
    known = list(project.releases.order_by("id").values_list("name", flat=True)) or phrase("none yet")
    raise InputError(
        "no_such_release", "There is no release {name}. This project has: {known}.", name=name, known=known
    )


def standing(release: Release) -> Release:
    if release.withdrawn_at:
        raise Conflict(
            "release_withdrawn",
            "The release {name} was withdrawn, since some of its images were purged.",
            name=release.name,
        )
    return release


def freeze(run: Run) -> None:
    project, name, note = run.project, run.params["name"], run.params["note"]
    assign_splits(project)
    # One query, so one moment's gold. Gold newer than the splits waits for the next release.
    gold = project.samples.filter(state=Sample.State.GOLD).exclude(split="").order_by("id")
    rows = list(gold.values_list("id", "label", "region", "split"))
    if not rows:
        raise InputError(NO_GOLD)
    picks = [Pick(*row[1:]) for row in rows]
    grades, classes, counts = release_facts.contents(project, picks, run.progress)
    run.progress(len(picks), len(picks), phrase("Measuring agreement"))
    now = timezone.now()
    facts = counts | release_facts.provenance(project, [pick.label_id for pick in picks])
    facts |= {
        "version": FACTS_VERSION,
        "date": timezone.localdate(now).isoformat(),
        "policy": asdict(project.policy),
    }
    tags = tag_texts(project)
    items = [
        ReleaseItem(
            sample_id=sample, label_id=label, region=region, split=split, grade=grade, tags=tags.get(sample)
        )
        for (sample, label, region, split), grade in zip(rows, grades, strict=True)
    ]
    release = Release(project=project, name=name, note=note, author=run.job.user, created_at=now, facts=facts)
    release.classes, release.card = list(classes.items()), card(f"{project.name} {name}", note, facts)
    # Only one release of a project is made at a time, so any other is what a killed attempt left.
    _discard(Release.with_pending.filter(project=project))
    try:
        _write(run, release, items)
    finally:
        _discard(Release.with_pending.filter(pk=release.pk or 0))


def _write(run: Run, release: Release, items: Sequence[ReleaseItem]) -> None:
    """In short transactions, of which the last makes the release appear."""
    project, name, release.is_pending = run.project, release.name, True
    try:
        with run.transaction():
            release.save()
    except IntegrityError:
        raise _taken(name) from None
    for part in in_turns(items, ITEMS_PER_TRANSACTION):
        for item in part:
            item.release = release
        with run.transaction():
            ReleaseItem.objects.bulk_create(part)
    with run.transaction():
        Release.with_pending.filter(pk=release.pk).update(is_pending=False)
        audit.record(Action.RELEASE_MADE, run.job.user, project, name, after={"images": len(items)})
        webhooks.announce(project, "release.made", {"release": name})
        run.finish({"release": release.pk, "name": name, "images": len(items)})


def _discard(releases: QuerySet[Release]) -> None:
    """Those of them that are pending."""
    for release in releases.filter(is_pending=True):
        for ids in in_turns(list(release.items.values_list("id", flat=True))):
            ReleaseItem.objects.filter(pk__in=ids).delete()
        release.delete()


def _taken(name: str) -> InputError:
    return InputError(
        "release_exists", "There is already a release called {name}, and a release never changes.", name=name
    )

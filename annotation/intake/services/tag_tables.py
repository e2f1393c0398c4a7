"""Tags from a spreadsheet: a column of image names, and a column for each key."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from django.db import transaction

from annotation.audit import services as audit
from annotation.bulk import in_turns
from annotation.models import Action, Project, User
from annotation.quality.services import tags
from annotation.workflow.services import samples
from labeling.errors import InputError
from labeling.formats.files import Files
from labeling.formats.names import NameIndex, in_other_folders
from labeling.formats.records import Problem
from labeling.formats.tag_tables import tag_rows
from labeling.imaging.sources import Entry
from labeling.messages import code_of
from labeling.quality.tags import Tag

MAX_TABLE_BYTES = 20 * 10**6
LISTED = 200


@dataclass
class TableReport:
    images: int = 0
    # The first few different tags, for the admin to check.
    examples: list[str] = field(default_factory=list)
    problem_count: int = 0
    problems: list[Problem] = field(default_factory=list)
    guessed_encoding: str = ""
    is_applied: bool = False


def tag_from_table(
    project: Project, table: Entry, dry_run: bool = False, encoding: str = "", user: User | None = None
) -> TableReport:
    """Rows that name no single image are reported, and the rest applied. An empty cell changes nothing."""
    files, report = Files([table], encoding), TableReport()
    finder = _Finder(project)
    wanted: dict[int, list[Tag]] = {}
    disputed: set[int] = set()
    for name, row_tags in _rows(files, table):
        ids: Sequence[int] = ()
        try:
            for id in (ids := finder.find(name)):
                wanted[id] = _merged(wanted.get(id, []), row_tags)
        except InputError as error:
            # Neither of two rows that disagree is believed.
            disputed.update(ids)
            report.problem_count += 1
            if len(report.problems) < LISTED:
                report.problems.append(Problem(name, str(error)))
    wanted = {id: own for id, own in wanted.items() if id not in disputed}
    report.images = len(wanted)
    report.examples = list(dict.fromkeys(str(tag) for own in wanted.values() for tag in own))[:20]
    report.guessed_encoding = next(iter(files.guessed_encodings), "")
    doubtful = next((tag for own in wanted.values() for tag in own if not str(tag).isascii()), None)
    if doubtful and report.guessed_encoding and not dry_run:
        raise InputError(
            "doubtful_encoding",
            "The files do not say how their text is encoded, so {label!r} may be misread.",
            label=str(doubtful),
        )
    if not dry_run:
        for ids in in_turns(sorted(wanted)):
            with transaction.atomic():
                locked = samples.lock(project.samples.filter(pk__in=ids).values_list("id", flat=True))
                tags.give(project, {id: wanted[id] for id in locked}, replace=True)
        audit.record(Action.TAGS_CHANGED, user, project, table.name, after={"images": report.images})
        report.is_applied = True
    return report


def _rows(files: Files, table: Entry) -> Iterator[tuple[str, list[Tag]]]:
    with files.stream(table) as text:
        try:
            yield from tag_rows(text)
        except InputError as error:
            if files.guessed_encodings and code_of(error.message) == "no_header":
                raise InputError(
                    "doubtful_encoding",
                    "{cause} The file's encoding had to be guessed; save it as UTF-8.",
                    cause=error,
                ) from error
            raise


def _merged(earlier: list[Tag], later: list[Tag]) -> list[Tag]:
    values = dict(earlier)
    for key, value in later:
        if key and values.get(key, value) != value:
            raise InputError("conflicting_rows", "An earlier row gives this image another {key}.", key=key)
    return earlier + later


class _Finder:
    """A name stands for every page of its file, and for the copies of that name that screening set aside."""

    def __init__(self, project: Project) -> None:
        self._ids: dict[str, list[int]] = {}
        self._contents: dict[str, set[str]] = {}
        for id, name, sha256, verdict in project.samples.values_list("id", "name", "sha256", "verdict"):
            self._ids.setdefault(name, []).append(id)
            if verdict != "duplicate":
                self._contents.setdefault(name, set()).add(sha256)
        self._index = NameIndex((name, name) for name in self._ids)

    def find(self, stated: str) -> list[int]:
        name = self._index.find([stated])
        if name is None or in_other_folders(stated, name):
            raise InputError("missing_image", "The project has no image of this name.")
        if len(self._contents.get(name, ())) > 1:
            raise InputError("ambiguous_name", "The project has several different images of this name.")
        return self._ids[name]

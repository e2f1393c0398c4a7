"""The `screen` job. The index lives in the database, so any worker can take it up."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from annotation.bulk import batched, paged
from annotation.files.originals import read_original
from annotation.intake.queries.screening import displaced_in_vain, with_work
from annotation.intake.services import screening
from annotation.jobs.run import Run
from annotation.learning.services.predictions import request_predictions
from annotation.models import Fingerprint, Project, Sample
from labeling.imaging.pixels import Pixels
from labeling.imaging.verdicts import UNRECOGNISED
from labeling.messages import phrase
from mlworker.screening.findings import Finding, Judge, judge_for
from mlworker.screening.fingerprint import VERSION
from mlworker.screening.screener import Outcome, Screener

State = Sample.State


class ProjectLibrary:
    """A key is a sample's id."""

    def __init__(self, project: Project) -> None:
        self.samples = project.samples
        # Filled ahead for the images being screened, since threads of the screener have no connection.
        self.files: dict[int, tuple[str, int]] = {}
        self.areas: dict[int, int] = {}

    def pixels(self, key: int) -> Pixels:
        file, page = self.files.get(key) or Sample.with_trashed.values_list("file", "page").get(pk=key)
        return read_original(file, page)

    def area(self, key: int) -> int:
        return self.areas.get(key, 0)

    def sketch(self, key: int) -> bytes:
        return bytes(Fingerprint.objects.values_list("sketch", flat=True).get(sample=key))

    def has_work(self, key: int) -> bool:
        return with_work(self.samples.filter(pk=key)).exists()


def screen_project(run: Run) -> dict[str, Any]:
    project = run.project
    with run.transaction():
        screening.reinstate(displaced_in_vain(project))
    library = ProjectLibrary(project)
    run.progress(0, 0, phrase("Loading the networks"))
    screener = Screener(library)
    indexed = set() if run.params.get("rebuild") else _load_index(project, screener)
    # Imported and restored images, and outdated fingerprints, join the index first. They are not judged.
    accepted = project.samples.exclude(state__in=[State.SCREENING, State.SET_ASIDE]).order_by("id")
    unindexed = [key for key in accepted.values_list("id", flat=True).iterator() if key not in indexed]
    waiting = list(project.samples.filter(state=State.SCREENING).order_by("id").values_list("id", flat=True))

    done, total = 0, len(unindexed) + len(waiting)
    run.progress(done, total)
    passes: list[tuple[list[int], Judge]] = [
        (unindexed, lambda _: Finding()),
        (waiting, judge_for(project.kind_name)),
    ]
    for keys, judge in passes:
        for part in batched(keys):
            rows = project.samples.filter(pk__in=part).values_list("id", "file", "page", "width", "height")
            library.files = {key: (file, page) for key, file, page, _, _ in rows}
            library.areas = {key: width * height for key, _, _, width, height in rows}
            for outcomes in screener.screen(part, judge):
                with run.transaction():
                    _record(project, outcomes)
                done += len(outcomes)
                run.progress(done, total)
            request_predictions(project)
    return {"screened": len(waiting), "indexed": len(unindexed), "warning": screener.warning}


def _load_index(project: Project, screener: Screener) -> set[int]:
    current = Fingerprint.objects.filter(sample__project=project, version=VERSION)
    current = current.exclude(sample__state__in=[State.SCREENING, State.SET_ASIDE, State.TRASHED])
    if screener.vgg:
        current = current.exclude(features=None)
    keys = set()
    for key, spectrum, features in paged(current, "sample", "spectrum", "features"):
        screener.remember(key, bytes(spectrum), bytes(features) if features else None)
        keys.add(key)
    return keys


def _record(project: Project, outcomes: Sequence[Outcome]) -> None:
    keepers = {copy: keeper for outcome in outcomes for copy, keeper in outcome.copies.items()}
    screening.record(project, {outcome.key: _screened(outcome) for outcome in outcomes}, keepers)


def _screened(outcome: Outcome) -> screening.Screened:
    finding, row = outcome.finding, None
    if outcome.fingerprint:
        row = Fingerprint(sample_id=outcome.key, version=VERSION, **asdict(outcome.fingerprint))
    verdict = UNRECOGNISED if finding.unrecognised else finding.verdict
    return screening.Screened(verdict, finding.reason, finding.region, row)

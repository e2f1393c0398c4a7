"""Screening files where they lie, without a project."""

from collections.abc import Callable, Sequence

from labeling.imaging.pixels import Pixels
from labeling.imaging.sources import Entry, pages_of
from labeling.imaging.verdicts import Report
from mlworker.screening.findings import judge_for
from mlworker.screening.screener import Screener


class FileLibrary:
    """A key is a place in `reports`."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.pages = list(pages_of(entries))
        self.reports = [Report(page.entry.name, page=page.index + 1) for page in self.pages]
        self.sketches: dict[int, bytes] = {}

    def pixels(self, key: int) -> Pixels:
        return self.pages[key].pixels()

    def area(self, key: int) -> int:
        return self.pages[key].area

    def sketch(self, key: int) -> bytes:
        return self.sketches[key]

    def has_work(self, key: int) -> bool:
        return False


def screen_files(
    entries: Sequence[Entry], kind: str, progress: Callable[[int, int], None] = lambda done, total: None
) -> tuple[list[Report], str]:
    """A report for each image, and a warning if there is one. A later copy can displace an earlier one."""
    library = FileLibrary(entries)
    screener, reports = Screener(library), library.reports
    keepers: dict[int, int] = {}
    for outcomes in screener.screen(range(len(reports)), judge_for(kind)):
        for outcome in outcomes:
            reports[outcome.key].verdict = outcome.finding.verdict
            reports[outcome.key].reason = outcome.finding.reason
            if outcome.finding.unrecognised:
                reports[outcome.key].mark_unrecognised()
            if outcome.fingerprint:
                library.sketches[outcome.key] = outcome.fingerprint.sketch
            keepers |= outcome.copies
        progress(outcomes[-1].key + 1, len(reports))
    for key, kept in keepers.items():
        while kept in keepers:
            kept = keepers[kept]
        reports[key].mark_copy_of(reports[kept].image)
    return reports, screener.warning

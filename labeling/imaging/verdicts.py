"""What screening says about an image."""

from dataclasses import dataclass


@dataclass
class Report:
    """One line of `platemark screen` or `platemark ingest`."""

    file: str
    # ok, duplicate, blank, overexposed, cut_off or unreadable.
    verdict: str = "ok"
    duplicate_of: str | None = None
    reason: str = ""
    # From 1.
    page: int = 1

    @property
    def image(self) -> str:
        return image_name(self.file, self.page - 1)

    def mark_copy_of(self, kept: str) -> None:
        self.verdict, self.duplicate_of, self.reason = "duplicate", kept, copy_reason(kept)


def image_name(file: str, page: int) -> str:
    return f"{file} (page {page + 1})" if page else file


def copy_reason(kept: str) -> str:
    return f"The same picture as {kept}."

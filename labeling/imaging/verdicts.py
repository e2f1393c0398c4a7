"""What screening says about an image."""

from dataclasses import dataclass

from labeling.messages import Message, phrase

# Stored as the verdict of an image that stays in the pool.
UNRECOGNISED = "unrecognised"
UNRECOGNISED_REASON = Message(
    "unrecognised", "No endpoint zone was recognised, so a pre-label may be far off."
)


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
    # It is ok, but no endpoint zone was recognised in it.
    unrecognised: bool = False

    @property
    def image(self) -> str:
        return image_name(self.file, self.page - 1)

    def mark_unrecognised(self) -> None:
        self.verdict, self.unrecognised, self.reason = "ok", True, UNRECOGNISED_REASON

    def mark_copy_of(self, kept: str) -> None:
        self.verdict, self.duplicate_of, self.reason = "duplicate", kept, copy_reason(kept)


def image_name(file: str, page: int) -> str:
    return phrase("{file} (page {page})", file=file, page=page + 1) if page else file


def copy_reason(kept: str) -> str:
    return Message("duplicate", "The same picture as {kept}.", kept=kept)

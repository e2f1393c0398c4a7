"""What a linked station remembers, so that it starts and works without the server."""

from dataclasses import replace

import msgspec

from labeling.errors import InputError
from labeling.inspection.limits import Setup


class Connection(msgspec.Struct, frozen=True):
    server: str
    token: str


class Published(msgspec.Struct, frozen=True):
    number: int
    sha256: str


class Assignment(msgspec.Struct, frozen=True):
    """What the server asks of this station."""

    name: str
    project: str
    # None is the starter.
    model: Published | None
    setup: Setup
    # The share of OK and NG frames that are kept for labeling. RECHECK frames always are.
    keep_share: float

    def with_model_of(self, other: "Assignment") -> "Assignment":
        """The project's limits, with another model and all that belongs to that model."""
        own = {
            name: getattr(other.setup, name) for name in ("options", "threshold", "model_name", "has_skill")
        }
        return msgspec.structs.replace(self, model=other.model, setup=replace(self.setup, **own))


class History(msgspec.Struct, frozen=True):
    current: Assignment
    # The last one with another model.
    previous: Assignment | None = None
    # After going back: the one whose model is not taken again, until another has been published.
    rejected: Assignment | None = None

    def following(self, offered: Assignment) -> "History":
        if self.rejected and offered.model == self.rejected.model:
            return History(offered.with_model_of(self.current), self.previous, self.rejected)
        return History(offered, self.previous if offered.model == self.current.model else self.current)

    def rolled_back(self) -> "History":
        if not self.previous:
            raise InputError("This station has no earlier model to go back to.")
        return History(self.current.with_model_of(self.previous), None, self.current)

import logging
from dataclasses import dataclass

from annotation.errors import Unavailable

logger = logging.getLogger(__name__)

TIME_LIMIT_SECONDS = 4


@dataclass(frozen=True)
class Identity:
    # The directory's own id, which outlasts a change of name and is never given to another person.
    subject: str
    username: str
    # None when the directory did not say.
    groups: frozenset[str] | None
    # Encrypted; only from OpenID Connect.
    refresh_token: str = ""


class DirectoryUnavailable(Unavailable):
    def __init__(self, cause: object) -> None:
        logger.error("The company's directory cannot be used: %s", cause)
        super().__init__(
            "directory_unavailable",
            "The company's directory cannot be used just now. The server's log has the cause.",
        )

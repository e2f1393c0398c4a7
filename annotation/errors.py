from typing import Any


class Conflict(Exception):
    """The request was sound, but things have moved on. Clients act on `code`; people read the message."""

    def __init__(self, code: str, message: str, **details: Any) -> None:
        super().__init__(message)
        self.code = code
        self.details = details


class TooManyAttempts(Exception):
    def __init__(self, wait_seconds: float) -> None:
        super().__init__(f"Too many failed attempts. Try again in {wait_seconds / 60:.0f} minutes.")
        self.wait_seconds = wait_seconds

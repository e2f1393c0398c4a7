from typing import NamedTuple


class Finding(NamedTuple):
    """One line of `platemark doctor`."""

    subject: str
    found: str
    # What to do about it. Empty if nothing is wrong.
    advice: str = ""

"""A cell's verdict, from those of its views."""

from collections.abc import Collection, Sequence

from labeling.inspection.reasons import NG, OK, RECHECK


def cell_verdict(seen: Sequence[tuple[str, str]], views: Collection[str]) -> tuple[str, list[str]]:
    """The verdict on these (view, verdict) pairs, and the expected `views` that are missing.

    A view that was imaged again and measured settles its own RECHECK. An NG stays, or a cell could be
    imaged until it passes. Frames without a view may show different sides, so each of them counts.
    """
    seen = [(view.casefold(), verdict) for view, verdict in seen]
    missing = [view for view in views if all(view.casefold() != shown for shown, _ in seen)]
    if any(verdict == NG for _, verdict in seen):
        return NG, missing
    passed = {view for view, verdict in seen if view and verdict == OK}
    in_doubt = any(verdict == RECHECK and view not in passed for view, verdict in seen)
    return (RECHECK if missing or in_doubt or not seen else OK), missing

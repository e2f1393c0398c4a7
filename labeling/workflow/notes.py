"""The lines of an image's history. Each is stored with its code, and worded in the reader's language."""

from labeling.messages import Message
from labeling.workflow.decision import Impasse, Route, Source

ROUTES = {
    Route.BLIND: Message("blind", "To be labeled from nothing"),
    Route.UNCERTAIN: Message("uncertain", "A panel revises the pre-label"),
    Route.CONFIDENT: Message("confident", "One person refines the pre-label"),
}
IMPASSES = {
    Impasse.FLAGGED: Message("flagged", "Flagged"),
    Impasse.DISAGREEMENT: Message("disagreement", "Disputed, with no voters in the policy"),
    Impasse.DEPTH_LIMIT: Message("depth_limit", "Every vote was split"),
    Impasse.ROUND_LIMIT: Message("round_limit", "Every round was rejected"),
    Impasse.NO_VOTERS: Message("no_voters", "An admin decides in place of a vote"),
    Impasse.TOO_FEW_PEOPLE: Message("too_few_people", "Too few people are left"),
}
SOURCES = {
    Source.AGREEMENT: Message("agreement", "The answers agreed"),
    Source.VOTE: Message("vote", "Chosen by a vote"),
    Source.REFINEMENT: Message("refinement", "A refinement was accepted"),
    Source.SINGLE: Message("single", "A single answer"),
    Source.ADJUDICATION: Message("adjudication", "Decided by an admin"),
    Source.IMPORT: Message("import", "Imported"),
    Source.EDIT: Message("edit", "Edited"),
    Source.REVERT: Message("revert", "Back to an earlier label"),
}
REJECTED = Message("rejected", "The vote rejected every answer")
NOT_STARTED = Message("not_started", "Nobody had started on it")
TAKEN_BACK = Message("taken_back", "An answer was taken back to be changed")
RESTORED = Message("restored", "Restored")
SET_ASIDE = Message("set_aside", "Set aside by an admin")
SENT_BACK = Message("sent_back", "Sent back by an admin")
FLAG_DISMISSED = Message("flag_dismissed", "Flag dismissed")
BLOCKED = Message("blocked", "Some images have too few people left to label them or vote on them.")


def with_reason(line: Message, reason: str) -> Message:
    return Message(line.code, "{line}: {reason}", line=line, reason=reason) if reason else line


def vote_opened(depth: int) -> Message:
    return Message("vote_opened", "Vote {depth}", depth=depth)


def reopened(reason: str) -> Message:
    return with_reason(Message("reopened", "Reopened"), reason)


def sent_to_panel(reason: str) -> Message:
    return with_reason(Message("sent_to_panel", "Sent to a panel that starts from its gold"), reason)

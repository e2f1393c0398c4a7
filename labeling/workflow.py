"""What a round needs next: a pure function of its answers, its votes and who is left to ask."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from labeling.consensus import compare
from labeling.kinds.base import Kind
from labeling.policy import Policy
from labeling.shapes import Shapes
from labeling.voting import Choice, Undecided, Winners, majority, tally


class Route(StrEnum):
    BLIND = "blind"  # experts start from nothing
    UNCERTAIN = "uncertain"  # experts each revise the prediction
    CONFIDENT = "confident"  # one expert refines it, and a vote accepts or rejects


class Source(StrEnum):
    """How a label became gold."""

    AGREEMENT = "agreement"
    VOTE = "vote"
    REFINEMENT = "refinement"
    SINGLE = "single"
    ADJUDICATION = "adjudication"
    IMPORT = "import"


class Impasse(StrEnum):
    """Why a round needs an admin."""

    FLAGGED = "flagged"
    DISAGREEMENT = "disagreement"
    DEPTH_LIMIT = "depth_limit"
    ROUND_LIMIT = "round_limit"
    TOO_FEW_PEOPLE = "too_few_people"


@dataclass(frozen=True)
class Progress:
    route: Route
    # 1 for an image's first round since it left the pool or was reopened.
    attempt: int
    answers: Sequence[Shapes] = ()
    # The votes cast at each depth that has been opened.
    ballots: Sequence[Sequence[Choice]] = ()
    flagged: bool = False


@dataclass(frozen=True)
class People:
    """How many could still label, or vote, in this round."""

    labelers: int
    voters: int


@dataclass(frozen=True)
class Collect:
    """Fill the seats of a stage: 0 is labeling, and later stages are voting depths."""

    stage: int
    seats: int


@dataclass(frozen=True)
class Gold:
    shapes: Shapes
    source: Source
    answers: Winners


@dataclass(frozen=True)
class Relabel:
    pass


@dataclass(frozen=True)
class Adjudicate:
    impasse: Impasse


Decision = Collect | Gold | Relabel | Adjudicate


def panel_size(policy: Policy, route: Route) -> int:
    return 1 if route == Route.CONFIDENT else policy.experts


def decide(kind: Kind, policy: Policy, progress: Progress, people: People) -> Decision:
    if progress.flagged:
        return Adjudicate(Impasse.FLAGGED)
    answers = progress.answers
    if progress.ballots:
        return _after_votes(kind, policy, progress, people)

    experts = panel_size(policy, progress.route)
    if len(answers) < experts:
        return _collect(0, experts, enough=people.labelers >= experts - len(answers))
    if progress.route == Route.CONFIDENT and policy.voters:
        return _open_vote(1, policy, people)
    if len(answers) == 1:
        return Gold(kind.ordered(answers[0]), Source.SINGLE, (0,))
    comparison = compare(kind, policy, answers)
    if comparison.unanimous:
        return Gold(comparison.agreed, Source.AGREEMENT, tuple(range(len(answers))))
    return _open_vote(1, policy, people)


def _after_votes(kind: Kind, policy: Policy, progress: Progress, people: People) -> Decision:
    def chosen(winners: Winners) -> list[Shapes]:
        return [progress.answers[index] for index in winners]

    if not policy.voters:
        return Adjudicate(Impasse.DISAGREEMENT)
    depth, votes = len(progress.ballots), progress.ballots[-1]
    outcome = tally(votes, policy.voters, lambda group: compare(kind, policy, chosen(group)).unanimous)
    match outcome:
        case Undecided.OPEN:
            needed = max(majority(policy.voters) - len(votes), 1)
            return _collect(depth, policy.voters, enough=people.voters >= needed)
        case Undecided.SPLIT if depth < policy.max_depth:
            return _open_vote(depth + 1, policy, people)
        case Undecided.SPLIT:
            return Adjudicate(Impasse.DEPTH_LIMIT)
        case Undecided.REJECTED:
            return Relabel() if progress.attempt < policy.max_rounds else Adjudicate(Impasse.ROUND_LIMIT)
    source = Source.REFINEMENT if progress.route == Route.CONFIDENT else Source.VOTE
    return Gold(compare(kind, policy, chosen(outcome)).agreed, source, outcome)


def _open_vote(depth: int, policy: Policy, people: People) -> Decision:
    if not policy.voters:
        return Adjudicate(Impasse.DISAGREEMENT)
    return _collect(depth, policy.voters, enough=people.voters >= majority(policy.voters))


def _collect(stage: int, seats: int, *, enough: bool) -> Decision:
    return Collect(stage, seats) if enough else Adjudicate(Impasse.TOO_FEW_PEOPLE)

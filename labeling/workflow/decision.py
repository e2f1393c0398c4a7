"""What a round needs next: a pure function of its answers, its votes and who is left to ask."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from labeling.kinds.base import Kind
from labeling.shapes import Shapes
from labeling.workflow.consensus import compare
from labeling.workflow.policy import Policy
from labeling.workflow.voting import Choice, Undecided, Winners, majority, tally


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
    EDIT = "edit"  # an admin changed the label before it
    REVERT = "revert"  # an admin went back to an earlier label


class Ruling(StrEnum):
    """How an admin ended an adjudication."""

    GOLD = "gold"
    SET_ASIDE = "set_aside"
    RELABEL = "relabel"
    RESUME = "resume"  # the flag is dismissed


class Impasse(StrEnum):
    """Why a round needs an admin."""

    FLAGGED = "flagged"
    DISAGREEMENT = "disagreement"
    DEPTH_LIMIT = "depth_limit"
    ROUND_LIMIT = "round_limit"
    # The answers are in, and the team is too small to hold a vote on them. That is usual in a small team.
    NO_VOTERS = "no_voters"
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
    # Nobody has answered or skipped it.
    is_untouched: bool = False
    # The stage in which someone has gone back to their answer.
    revised_stage: int | None = None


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
    experts, answered = panel_size(policy, progress.route), len(progress.answers)
    if progress.revised_stage:
        return Collect(progress.revised_stage, policy.voters)
    if progress.revised_stage == 0:
        return Collect(0, 0 if progress.ballots else experts)
    # Voters have seen the answers, so a panel cannot grow once a vote has opened.
    if answered < experts and not progress.ballots:
        # A team that is still being set up is not short of people: an untouched image can wait for it.
        return _collect(0, experts, enough=progress.is_untouched or people.labelers >= experts - answered)
    if gold := _gold_without_a_vote(kind, policy, progress):
        return gold
    if not policy.voters:
        return Adjudicate(Impasse.DISAGREEMENT)
    if progress.ballots:
        return _after_votes(kind, policy, progress, people)
    if people.voters < majority(policy.voters):
        return Adjudicate(Impasse.NO_VOTERS)
    return Collect(1, policy.voters)


def _gold_without_a_vote(kind: Kind, policy: Policy, progress: Progress) -> Gold | None:
    """Asked during a vote too, which a change of policy can make needless. An objection still stands."""
    answers = progress.answers
    if any(None in votes for votes in progress.ballots):
        return None
    if progress.route == Route.CONFIDENT and policy.voters:
        return None
    if len(answers) == 1:
        return Gold(kind.ordered(answers[0]), Source.SINGLE, (0,))
    comparison = compare(kind, policy, answers)
    if comparison.unanimous:
        return Gold(comparison.agreed, Source.AGREEMENT, tuple(range(len(answers))))
    return None


def _after_votes(kind: Kind, policy: Policy, progress: Progress, people: People) -> Decision:
    def chosen(winners: Winners) -> list[Shapes]:
        return [progress.answers[index] for index in winners]

    depth, votes = len(progress.ballots), progress.ballots[-1]
    # If the policy shrank, a majority is still one of all who voted.
    panel = max(policy.voters, len(votes))
    outcome = tally(votes, panel, lambda group: compare(kind, policy, chosen(group)).unanimous)
    match outcome:
        case Undecided.OPEN:
            needed = max(majority(policy.voters) - len(votes), 1)
            if people.voters < needed and not any(progress.ballots):
                return Adjudicate(Impasse.NO_VOTERS)
            return _collect(depth, policy.voters, enough=people.voters >= needed)
        case Undecided.SPLIT if depth < policy.max_depth:
            return _collect(depth + 1, policy.voters, enough=people.voters >= majority(policy.voters))
        case Undecided.SPLIT:
            return Adjudicate(Impasse.DEPTH_LIMIT)
        case Undecided.REJECTED:
            return Relabel() if progress.attempt < policy.max_rounds else Adjudicate(Impasse.ROUND_LIMIT)
    source = Source.REFINEMENT if progress.route == Route.CONFIDENT else Source.VOTE
    return Gold(compare(kind, policy, chosen(outcome)).agreed, source, outcome)


def _collect(stage: int, seats: int, *, enough: bool) -> Decision:
    return Collect(stage, seats) if enough else Adjudicate(Impasse.TOO_FEW_PEOPLE)

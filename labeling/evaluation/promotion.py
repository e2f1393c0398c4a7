"""Whether a new model is better than the one in use, image by image."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from labeling.evaluation.holdout import Trial, scores_of
from labeling.kinds.base import Kind
from labeling.messages import Message, phrase

# Validation gold decides alone from this many images.
ENOUGH_IMAGES = 20
# How often two equally good models may give so one-sided a result. Four wins with no loss are just enough.
GOLD_CHANCE = 0.1
# Small pools have few unstable frames, and the simulated defects guard against harm. Two wins are enough.
STABILITY_CHANCE = 0.25
# Position errors that differ by less than this share of the larger, or these pixels, are a tie.
TIE_SHARE, TIE_PIXELS = 0.1, 0.1


class Outcome(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    NOT_ENOUGH_EVIDENCE = "not_enough_evidence"


@dataclass(frozen=True)
class Wins:
    """The number of images on which the new model did better, worse and the same."""

    better: int = 0
    worse: int = 0
    same: int = 0

    @classmethod
    def of(cls, gains: Iterable[float]) -> "Wins":
        gains = list(gains)
        return cls(sum(gain > 0 for gain in gains), sum(gain < 0 for gain in gains), gains.count(0))

    @property
    def images(self) -> int:
        return self.better + self.worse + self.same

    def outcome(self, chance: float) -> Outcome:
        """By a one-sided sign test."""
        differing = self.better + self.worse
        as_one_sided = sum(math.comb(differing, n) for n in range(min(self.better, self.worse) + 1))
        if as_one_sided / 2**differing > chance:
            return Outcome.NOT_ENOUGH_EVIDENCE
        return Outcome.BETTER if self.better > self.worse else Outcome.WORSE


@dataclass(frozen=True)
class GoldEvidence:
    # Images on which people placed or removed marks: by counts, then by wrong marks, then by position.
    marked: Wins
    # All images, by counts alone. A model cannot lose where its own pre-label was accepted as it stood,
    # so this can hold a new model back but never shows it to be worse.
    counts: Wins

    @classmethod
    def of(cls, new: Sequence[Trial], old: Sequence[Trial]) -> "GoldEvidence":
        pairs = list(zip(new, old, strict=True))
        return cls(
            marked=Wins.of(_gain(ours, theirs) for ours, theirs in pairs if not ours.gold.is_accepted),
            counts=Wins.of(theirs.miscount - ours.miscount for ours, theirs in pairs),
        )

    @property
    def outcome(self) -> Outcome:
        """A closer position never makes up for worse counts."""
        if self.counts.outcome(GOLD_CHANCE) == Outcome.BETTER:
            return Outcome.BETTER
        outcome = self.marked.outcome(GOLD_CHANCE)
        if outcome == Outcome.BETTER and self.counts.worse > self.counts.better:
            return Outcome.NOT_ENOUGH_EVIDENCE
        return outcome

    @property
    def has_objection(self) -> bool:
        """Whether it leans against the new model, although that may not be proven."""
        return self.marked.worse > self.marked.better or self.counts.outcome(GOLD_CHANCE) == Outcome.WORSE


@dataclass(frozen=True)
class PoolEvidence:
    """What can be known without labels. Each pair is the new model's figure and then the old one's."""

    # Frames that neither trained on, by whether their counts stay the same when they are flipped or rescaled.
    stability: Wins
    unstable: tuple[int, int]
    # Simulated defective cells. A model that always gives the usual count is stable, but fails here.
    defects: Wins
    defects_found: tuple[int, int]

    @classmethod
    def of(
        cls, stable: tuple[Sequence[bool], Sequence[bool]], found: tuple[Sequence[bool], Sequence[bool]]
    ) -> "PoolEvidence":
        return cls(
            stability=Wins.of(int(new) - int(old) for new, old in zip(*stable, strict=True)),
            unstable=(list(stable[0]).count(False), list(stable[1]).count(False)),
            defects=Wins.of(int(new) - int(old) for new, old in zip(*found, strict=True)),
            defects_found=(list(found[0]).count(True), list(found[1]).count(True)),
        )

    @property
    def outcome(self) -> Outcome:
        """Stability never makes up for a defect that is no longer found."""
        if self.defects.worse > self.defects.better:
            return self.defects.outcome(GOLD_CHANCE)
        return self.stability.outcome(STABILITY_CHANCE)


@dataclass(frozen=True)
class Decision:
    outcome: Outcome
    reason: Message

    @property
    def takes_over(self) -> bool:
        return self.outcome == Outcome.BETTER


def against_rival(rival: str, gold: GoldEvidence, pool: PoolEvidence | None) -> Decision:
    """The pool decides only what the gold leaves open."""
    outcome = gold.outcome
    if outcome == Outcome.NOT_ENOUGH_EVIDENCE and pool and not gold.has_objection:
        outcome = pool.outcome
    facts = [*_gold_facts(gold), *_pool_facts(pool)] or [phrase("There was no gold to judge it by.")]
    match outcome:
        case Outcome.BETTER:
            reason = Message("better", "It is better than {rival}. {facts: }", rival=rival, facts=facts)
        case Outcome.WORSE:
            reason = Message("worse", "It is worse than {rival}. {facts: }", rival=rival, facts=facts)
        case Outcome.NOT_ENOUGH_EVIDENCE:
            reason = Message(
                "not_enough_evidence",
                "There is not enough evidence that it is better than {rival}. {facts: }",
                rival=rival,
                facts=facts,
            )
    return Decision(outcome, reason)


def against_no_model(kind: Kind, trials: Sequence[Trial], unmarked: Sequence[Trial]) -> Decision:
    """A first model must show skill, or at least leave people less to do than an empty image would."""
    if not trials:
        return Decision(
            Outcome.BETTER, Message("only_model", "There was no other model, and no gold to judge it by.")
        )
    scores = scores_of(kind, trials)
    saves_work = sum(trial.faults for trial in trials) < sum(trial.faults for trial in unmarked)
    facts = {
        "metric": kind.headline_metric,
        "score": scores["metrics"][kind.headline_metric] or 0,
        "count": len(trials),
    }
    if saves_work or kind.network.shows_skill(scores["metrics"]):
        return Decision(
            Outcome.BETTER,
            Message(
                "better_than_nothing",
                (
                    "It is better than no model, with {metric} {score:.3f} on {count:,} gold image.",
                    "It is better than no model, with {metric} {score:.3f} on {count:,} gold images.",
                ),
                **facts,
            ),
        )
    return Decision(
        Outcome.WORSE,
        Message(
            "no_skill",
            (
                "It is no better than marking nothing, with {metric} {score:.3f} on {count:,} gold image.",
                "It is no better than marking nothing, with {metric} {score:.3f} on {count:,} gold images.",
            ),
            **facts,
        ),
    )


def for_having_skill(rival: str) -> Decision:
    reason = Message("has_skill", "It has shown skill on validation gold, and {rival} has not.", rival=rival)
    return Decision(Outcome.BETTER, reason)


def for_an_admin(missing_classes: Sequence[str]) -> Decision:
    reason = Message(
        "missing_classes",
        "It cannot find {classes}, so an admin must decide whether to use it.",
        classes=missing_classes,
    )
    return Decision(Outcome.NOT_ENOUGH_EVIDENCE, reason)


def _gold_facts(gold: GoldEvidence) -> Iterator[Message]:
    marked, counts = gold.marked, gold.counts
    if marked.images:
        yield phrase(
            (
                "Of {count:,} gold image that people marked, it won {better:,} and lost {worse:,}.",
                "Of {count:,} gold images that people marked, it won {better:,} and lost {worse:,}.",
            ),
            count=marked.images,
            better=marked.better,
            worse=marked.worse,
        )
    if accepted := counts.images - marked.images:
        yield phrase(
            (
                "{count:,} gold image is a pre-label that nobody changed.",
                "{count:,} gold images are pre-labels that nobody changed.",
            ),
            count=accepted,
        )
    if (counts.better, counts.worse) != (marked.better, marked.worse):
        yield phrase(
            "On all this gold, it counted better on {better:,} and worse on {worse:,}.",
            better=counts.better,
            worse=counts.worse,
        )


def _pool_facts(pool: PoolEvidence | None) -> Iterator[Message]:
    if pool:
        yield phrase(
            "Unstable pool frames: {new:,} of {frames:,}, against {old:,}.",
            new=pool.unstable[0],
            old=pool.unstable[1],
            frames=pool.stability.images,
        )
        yield phrase(
            "Simulated defects found: {new:,} of {defects:,}, against {old:,}.",
            new=pool.defects_found[0],
            old=pool.defects_found[1],
            defects=pool.defects.images,
        )


def _gain(new: Trial, old: Trial) -> float:
    return old.miscount - new.miscount or old.faults - new.faults or _closer_by(new, old)


def _closer_by(new: Trial, old: Trial) -> float:
    if new.position_error is None or old.position_error is None:
        return 0
    gain = old.position_error - new.position_error
    return gain if abs(gain) > max(TIE_SHARE * max(new.position_error, old.position_error), TIE_PIXELS) else 0

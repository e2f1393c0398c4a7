import random
from collections import Counter, defaultdict
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labeling.evaluation.splits import Member, assign, shares

PAPER = shares(test=0.4, validation=0.1)


def population(count):
    rng = random.Random(1)
    return [
        Member(
            number,
            traits=[
                *rng.choices(["clear", "blur"], [9, 1]),
                *rng.choices(["close", "medium", "long"], [5, 3, 1]),
                *(key for key, odds in {"T": 0.3, "A": 0.02, "TRI": 0.1}.items() if rng.random() < odds),
            ],
        )
        for number in range(count)
    ]


def grow(members, batch, wanted=PAPER):
    settled = []
    for start in range(0, len(members), batch):
        settled += members[start : start + batch]
        changes = assign(settled, wanted)
        assert set(changes) == {member.id for member in settled if not member.split}
        settled = [replace(member, split=changes.get(member.id, member.split)) for member in settled]
    return settled


def test_validation_is_a_share_of_what_testing_leaves():
    assert shares(0.1, 0.1) == pytest.approx({"train": 0.81, "validation": 0.09, "test": 0.1})


@pytest.mark.parametrize("batch", [600, 25])
def test_every_trait_is_balanced_whether_gold_arrives_at_once_or_slowly(batch):
    settled = grow(population(600), batch)
    for trait in [None, "clear", "blur", "close", "medium", "long", "T", "A", "TRI"]:
        counts = Counter(member.split for member in settled if trait in [None, *member.traits])
        for split, share in PAPER.items():
            assert abs(counts[split] - share * counts.total()) <= 2, (trait, counts)


def test_a_split_with_no_share_stays_empty():
    assert {member.split for member in grow(population(50), 50, shares(0, 0.1))} == {"train", "validation"}


def test_no_members():
    assert assign([], PAPER) == {}


def test_a_new_view_of_a_cell_joins_the_earlier_ones():
    members = [Member(1, ["cell"], split="validation"), Member(2, ["cell", "copy"]), Member(3, ["copy"])]
    assert assign(members, PAPER) == {2: "validation", 3: "validation"}


def test_an_image_that_is_not_gold_ties_others_but_gets_no_split():
    members = [
        Member(1, ["cell"], split="test"),
        Member(2, ["cell", "copy"], is_counted=False),
        Member(3, ["copy"]),
    ]
    assert assign(members, PAPER) == {3: "test"}


def test_a_test_image_found_to_show_a_training_cell_leaves_the_test_set():
    assert assign([Member(1, ["cell"], split="train"), Member(2, ["cell"], split="test")], PAPER) == {
        2: "train"
    }


@settings(max_examples=50)
@given(st.lists(st.sets(st.integers(0, 15), max_size=2), max_size=40), st.randoms())
def test_ties_never_span_splits_and_order_does_not_matter(ties, rng):
    members = [Member(number, held) for number, held in enumerate(ties)]
    splits = assign(members, PAPER)
    seen = defaultdict(set)
    for member in members:
        for tie in member.ties:
            seen[tie].add(splits[member.id])
    assert all(len(found) == 1 for found in seen.values())
    assert assign(rng.sample(members, len(members)), PAPER) == splits

from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from labeling.kinds import kind_named
from labeling.shapes import from_json
from labeling.workflow.decision import Adjudicate, Collect, Gold, People, Progress, Relabel, Route, decide
from labeling.workflow.policy import Policy
from labeling.workflow.voting import Undecided, tally
from tests.support.cast import plates

ANSWERS = [from_json(shapes) for shapes in (plates(), plates(shift=8), plates(shift=16), plates(7), {})]
policies = st.builds(
    Policy,
    experts=st.integers(1, 4),
    voters=st.integers(0, 4),
    max_depth=st.integers(1, 3),
    max_rounds=st.integers(1, 3),
)


@settings(max_examples=400)
@given(policy=policies, route=st.sampled_from(Route), team=st.integers(0, 18), data=st.data())
def test_every_sequence_of_answers_ends(policy, route, team, data):
    progress, left = Progress(route, 1), team
    longest = policy.max_rounds * (policy.experts + policy.max_depth * (policy.voters + 1) + 1)
    for _ in range(longest + 1):
        match decide(kind_named("endpoints"), policy, progress, People(left, left)):
            case Gold(answers=winners):
                assert winners, "nothing becomes gold without a person"
                return
            case Adjudicate():
                return
            case Relabel():
                progress, left = Progress(Route.BLIND, progress.attempt + 1), team
            case Collect(stage=0, seats=seats):
                assert left > 0
                assert len(progress.answers) < seats
                answer = ANSWERS[data.draw(st.integers(0, len(ANSWERS) - 1))]
                progress, left = replace(progress, answers=[*progress.answers, answer]), left - 1
            case Collect(stage) if stage > len(progress.ballots):
                progress = replace(progress, ballots=[*progress.ballots, []])
            case Collect(seats=seats):
                *earlier, votes = progress.ballots
                assert left > 0
                assert len(votes) < seats
                vote = data.draw(st.none() | st.integers(0, len(progress.answers) - 1))
                progress, left = replace(progress, ballots=[*earlier, [*votes, vote]]), left - 1
    raise AssertionError("the image is still open")


@given(votes=st.lists(st.none() | st.integers(0, 2), max_size=5), data=st.data())
def test_the_order_of_votes_changes_nothing(votes, data):
    def agree(group):
        return group == (0, 1)

    assert tally(votes, 5, agree) == tally(data.draw(st.permutations(votes)), 5, agree)


def test_a_panel_of_three():
    cases = [[0], [1, 1], [0, 1], [0, 1, 0], [None, None], [0, None, 2]]
    expected = [Undecided.OPEN, (1,), Undecided.OPEN, (0,), Undecided.REJECTED, Undecided.SPLIT]
    assert [tally(votes, 3, lambda group: False) for votes in cases] == expected

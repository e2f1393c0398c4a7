"""One closed round's tallies, against answers whose differences are known."""

import pytest

from labeling.kinds import kind_named
from labeling.quality.tallies import ClosedRound, is_mistake
from labeling.shapes import from_json
from labeling.workflow.decision import Route
from labeling.workflow.policy import Policy
from tests.support.cast import plates


def stack(anodes=6, shift=0.0):
    return from_json(plates(anodes, shift))


def closed(answers, route=Route.BLIND, kind="endpoints", **facts):
    return ClosedRound(kind_named(kind), Policy(), route, answers, **facts)


def test_distance_and_bias_leave_the_person_out():
    round = closed([stack(), stack(), stack(shift=3)], gold=stack(shift=1))
    odd_one, colleague = round.answer_tally(2), round.answer_tally(0)
    assert (odd_one["distance"], odd_one["outward"], odd_one["rightward"], odd_one["downward"]) == (
        3,
        3,
        3,
        0,
    )
    assert (colleague["distance"], colleague["outward"]) == (1.5, -1.5)
    assert round.route_tally() == pytest.approx(
        {"rounds": 1, "reworked": 0, "disputed": 0, "compared": 1, "deviation": 4 / 3}
    )


def test_outward_follows_the_plates_and_not_the_screen():
    def pointing_up(shift):
        return {key: rows[:, ::-1] * [1, -1] + [0, 200] for key, rows in stack(shift=shift).items()}

    tally = closed([pointing_up(0), pointing_up(2)]).answer_tally(1)
    assert (tally["outward"], tally["rightward"], tally["downward"]) == pytest.approx((2, 0, -2))


def test_a_larger_box_leans_outward():
    answers = [from_json({"dirt": [box]}) for box in ([20, 20, 80, 80], [17, 16, 83, 84])]
    tally = closed(answers, kind="defects").answer_tally(1)
    assert (tally["outward"], tally["rightward"], tally["distance"]) == (3.5, 0, 5)


def test_answers_without_marks_agree_and_have_no_distance():
    round = closed([{}, {}, from_json({"dirt": [[1, 1, 9, 9]]})], kind="defects", gold={}, votes=[0, 0])
    assert round.answer_tally(2)["miscounts"]
    assert "distance" not in round.answer_tally(2) | round.answer_tally(0)
    assert round.answer_tally(1)["contests_won"]


def test_counts_are_judged_only_where_the_others_agree():
    round = closed([stack(6), stack(6), stack(7)])
    assert "counts" not in round.answer_tally(0)
    assert (round.answer_tally(2)["miscounts"], round.answer_tally(2)["distance"]) == (1, 0)
    assert [is_mistake(round.answer_tally(number)) for number in range(3)] == [False, False, True]


def test_the_twin_of_the_chosen_answer_also_wins():
    round = closed([stack(), stack(shift=1), stack(7)], votes=[0, 2, 0], gold=stack(), winners=[0])
    assert [round.answer_tally(number)["contests_won"] for number in range(3)] == [True, True, False]
    assert [round.vote_tally(choice)["votes_upheld"] for choice in (0, 1, 2, None)] == [
        True,
        True,
        False,
        False,
    ]


def test_a_rejected_refinement_is_disputed_and_reworked():
    round = closed([stack(7)], Route.CONFIDENT, prediction=stack(7), votes=[None, None], is_rejected=True)
    assert round.route_tally() == {"rounds": 1, "reworked": 1, "disputed": 1}
    assert round.answer_tally(0)["prelabels_left"]
    assert round.vote_tally(None)["votes_upheld"]


def test_a_prelabel_is_wrong_when_most_others_changed_it():
    round = closed([stack(7, shift=1), stack(), stack()], Route.UNCERTAIN, prediction=stack(7))
    lazy, careful = round.answer_tally(0), round.answer_tally(1)
    assert (lazy["prelabels_wrong"], lazy["prelabels_left"], lazy["prelabels_corrected"]) == (1, 1, 0)
    assert (careful["prelabels_left"], careful["prelabels_corrected"]) == (0, 1)


def test_a_hidden_prediction_is_nobodys_fault():
    round = closed([stack(7), stack(), stack()], prediction=stack(7), gold=stack())
    assert "prelabels_wrong" not in round.answer_tally(0)
    assert round.prediction_was_wrong()


def test_a_check_is_judged_against_the_known_gold():
    passed, failed = (closed([stack(shift=shift)], reference=stack()).answer_tally(0) for shift in (2, 13))
    assert (passed["checks_passed"], passed["distance"], is_mistake(passed)) == (True, 2, False)
    assert (failed["checks_passed"], failed["miscounts"], is_mistake(failed)) == (False, False, True)


def test_a_cancelled_round_decides_nothing():
    round = closed([stack(), stack(7)], prediction=stack(), votes=[0])
    assert (round.route_tally(), round.vote_tally(0), round.prediction_was_wrong()) == ({}, {}, None)
    assert "contests" not in round.answer_tally(0)

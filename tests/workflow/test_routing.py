import numpy as np
import pytest

from labeling.workflow.routing import calibrate, is_confident, opening_order


def ladder(correct):
    """Uncertainties 0.001, 0.002 and so on, for these outcomes."""
    return np.arange(1, len(correct) + 1) / 1000, correct


@pytest.mark.parametrize(
    ("correct", "threshold"),
    [
        ([], None),
        ([True] * 18, None),
        ([True] * 19, 0.019),
        ([True] * 25 + [False] * 5, 0.025),
        ([False] + [True] * 37, None),
        ([False] + [True] * 38, 0.039),
    ],
)
def test_the_threshold_needs_evidence(correct, threshold):
    assert calibrate(*ladder(correct)) == threshold


def test_images_of_equal_uncertainty_pass_or_fail_together():
    assert calibrate([0.2] * 30, [True] * 25 + [False] * 5) is None


def test_a_lower_target_needs_less_and_a_perfect_one_is_never_met():
    assert calibrate(*ladder([True] * 4), target=0.8) == 0.004
    assert calibrate(*ladder([True] * 500), target=1.0) is None


def test_without_a_threshold_nothing_is_confident():
    assert [is_confident(0, None), is_confident(0.3, 0.3), is_confident(0.31, 0.3)] == [False, True, False]


def test_the_target_holds_on_new_images():
    rng = np.random.default_rng(0)

    def draw(count):
        uncertainty = rng.random(count)
        return uncertainty, rng.random(count) > 0.6 * uncertainty**3

    shares = []
    for _ in range(100):
        threshold = calibrate(*draw(100))
        uncertainty, correct = draw(1000)
        if threshold is not None:
            shares.append(correct[uncertainty <= threshold].mean())
    assert len(shares) > 90
    assert np.mean(shares) >= 0.95


def test_without_features_the_most_uncertain_come_first():
    assert opening_order([0.1, 0.9, 0.5]).tolist() == [1, 2, 0]


def test_look_alikes_do_not_fill_the_queue():
    rng = np.random.default_rng(0)
    family = np.repeat([0, 1, 2], 20)
    features = np.eye(3)[family] + rng.normal(0, 0.01, (60, 3))
    order = opening_order(np.linspace(1, 0.1, 60), features)
    assert order[0] == 0
    assert family[order[:3]].tolist() == [0, 1, 2]
    assert sorted(order) == list(range(60))


def test_identical_features_leave_the_order_to_uncertainty():
    assert opening_order([0.2, 0.4, 0.3, 0.1], np.ones((4, 8))).tolist() == [1, 2, 0, 3]

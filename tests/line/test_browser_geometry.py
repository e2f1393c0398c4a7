"""One set of vectors holds frontend/workbench/geometry/stack.js equal to labeling/geometry/stack.py."""

import numpy as np
import pytest

from labeling.geometry.stack import stacks_of
from labeling.geometry.structure import RULES
from labeling.shapes import from_json
from tests.support.cast import plates

READ = """async (cases) => {
  const { stacksOf } = await import("/static/workbench/geometry/stack.js");
  return cases.map(({ anode, cathode }) => stacksOf(anode, cathode).map((stack) => ({
    rules: stack.oddities.map(({ type }) => type),
    figures: [stack.pitch, stack.along, stack.points, stack.overhangs(),
      stack.oddities.map(({ at }) => at)].flat(3),
  })));
}"""


def damaged(random, shift):
    """A stack with marks lost, doubled and strayed, and a first anode that may fan out."""
    rows = from_json(plates(random.integers(4, 20)))
    rows["anode"][0, 1] -= random.choice([0, 25])
    for key, row in rows.items():
        picked = np.repeat(row, random.choice(3, len(row), p=[0.06, 0.9, 0.04]), 0)
        strays = random.uniform(-300, 900, (random.choice(3, p=[0.8, 0.15, 0.05]), 2))
        rows[key] = np.concatenate([picked + random.normal(0, 1, picked.shape), strays]) + shift
    return rows


def vectors():
    random = np.random.default_rng(0)
    for number in range(200):
        cells = [damaged(random, shift) for shift in [(0, 0), (50, 550)][: 1 + number % 2]]
        angle = random.uniform(0, 2 * np.pi)
        turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        yield {key: (np.concatenate([cell[key] for cell in cells]) @ turn).tolist() for key in cells[0]}
    yield from ({"anode": plates()["anode"][:count], "cathode": []} for count in (0, 1, 6))


def test_the_browser_reads_stacks_as_the_server_does(visit):
    cases = list(vectors())
    read = visit("annotator1", "/").evaluate(READ, cases)
    assert {rule for stacks in read for stack in stacks for rule in stack["rules"]} == set(RULES)
    for case, their_stacks in zip(cases, read, strict=True):
        for stack, theirs in zip(stacks_of(from_json(case)), their_stacks, strict=True):
            overhangs, places = stack.overhangs(), [oddity.at for oddity in stack.oddities()]
            figures = [stack.pitch, stack.along, stack.points, overhangs[~np.isnan(overhangs)], places]
            assert theirs["rules"] == [oddity.type for oddity in stack.oddities()]
            assert theirs["figures"] == pytest.approx(np.concatenate([*map(np.ravel, figures)]), abs=1e-6)

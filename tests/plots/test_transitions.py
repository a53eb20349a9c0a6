from itertools import combinations

import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from course.examples.chains import rich_and_poor, ring, weather
from course.markov import MarkovChain
from course.plots import ACCEPTED, ESTIMATE
from course.plots.transitions import draw_chain, draw_flows


@pytest.fixture
def ax():
    return Figure(figsize=(5, 3.2)).subplots()


@pytest.mark.parametrize(
    "chain", [weather(), rich_and_poor(), ring(6, 0.45, 0.25), MarkovChain([[1]], ["$x^$"])]
)
def test_each_arrow_has_its_number_and_no_text_is_clipped_or_overlaps(chain, ax):
    drawing = draw_chain(chain, ax)
    ax.figure.draw_without_rendering()
    written = np.zeros_like(chain.transition)
    for pair, label in drawing.labels.items():
        written[pair] = float(label.get_text())
    np.testing.assert_allclose(written, chain.transition)
    boxes = [text.get_window_extent() for text in ax.texts]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(ax.bbox.contains(*corner) for box in boxes for corner in box.corners())


def test_an_arrow_points_at_the_next_state(ax):
    drawing = draw_chain(MarkovChain([[0, 1], [0, 1]]), ax)
    outline = drawing.arrows.get_paths()[0].vertices
    barb = outline[outline[:, 1].argmax()]
    start, end = (np.hypot(*(barb - node.center)) for node in drawing.nodes)
    assert end < start


@pytest.mark.parametrize(
    ("heads", "texts", "colour"),
    [([5000, 35000], ["200", "2,800"], ESTIMATE), (None, ["0.0267", "0.0267"], ACCEPTED)],
)
def test_flows_are_coloured_by_balance(heads, texts, colour, ax):
    drawing = draw_flows(rich_and_poor(), heads, ax)
    assert [label.get_text() for label in drawing.labels.values()] == texts
    assert {to_hex(face) for face in drawing.arrows.get_facecolor()} == {colour.lower()}


def test_an_arrow_vanishes_at_zero(ax):
    drawing = draw_chain(weather(), ax)
    drawing.show(np.eye(3))
    assert len(drawing.arrows.get_paths()) == 3
    assert drawing.labels[0, 1].get_text() == ""


def test_bad_input(ax):
    with pytest.raises(ValueError, match="limit of 20"):
        draw_chain(ring(21, 0.5), ax)
    with pytest.raises(ValueError, match="3 positions"):
        draw_chain(weather(), ax, [(0, 0)])

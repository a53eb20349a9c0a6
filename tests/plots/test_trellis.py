import numpy as np
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

from course.plots.trellis import Bands, Beliefs, Trellis, path_edges


def test_a_trellis_puts_edges_and_numbers_at_their_time_and_state():
    trellis = Trellis(Figure().subplots(), ["a", "b"], ["x", "y", "z"])
    values = [[np.nan, 0.5], [np.nan, np.nan], [0.25, np.nan]]
    edges, _, numbers = trellis.show(values, path_edges([1, 0, 0])).artists
    assert_allclose(edges.get_segments(), [[(0, 1), (1, 0)], [(1, 0), (2, 0)]])
    assert_allclose(numbers.get_offsets(), [(0, 1), (2, 0)])


def test_bands_span_each_run_of_one_state():
    bands = Bands(Figure().subplots(), ["path"], [10, 12, 14])
    artist = bands.show([[1, 1, 0]], ["#ff0000", "#0000ff"]).artist
    spans = [path.get_extents().intervalx for path in artist.get_paths()]
    assert_allclose(spans, [(9, 13), (13, 15)])
    assert [to_hex(colour) for colour in artist.get_facecolor()] == ["#0000ff", "#ff0000"]


def test_beliefs_stack_from_state_zero_upwards():
    beliefs = Beliefs(Figure().subplots(), [0, 1])
    artist = beliefs.show(np.array([[0.2, 0.8], [0.7, 0.3]]), ["#ff0000", "#0000ff"]).artist
    on_top = artist.get_paths()[-1]
    assert to_hex(artist.get_facecolor()[-1]) == "#ff0000"
    assert on_top.contains_points([(0, 0.1), (0, 0.3), (1, 0.6)]).tolist() == [True, False, True]

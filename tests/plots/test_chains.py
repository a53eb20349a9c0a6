import numpy as np
import pytest
from matplotlib.figure import Figure

from course.mcmc.diagnostics import autocorrelation
from course.plots.chains import plot_autocorrelation, plot_ranks, plot_trace, rank_shares

DRAWS = np.random.default_rng(0).normal(size=(3, 60))


def test_each_chain_is_drawn():
    trace, ranks, lags = Figure().subplots(3)
    assert plot_trace(DRAWS, trace).lines[2].get_ydata() == pytest.approx(DRAWS[2])
    assert len(plot_ranks(DRAWS, ranks).patches) == 3
    drawn = plot_autocorrelation(DRAWS, lags).lines[-1].get_ydata()
    assert drawn == pytest.approx(autocorrelation(DRAWS[2]))


def test_ties_do_not_make_mixed_chains_look_uneven():
    assert rank_shares(np.array([[0, 0, 0, 1], [0, 1, 0, 0]]), 5) == pytest.approx(np.ones((2, 5)))


def test_several_variables_are_refused():
    with pytest.raises(ValueError, match="Pick one"):
        plot_trace(np.ones((2, 50, 3)))

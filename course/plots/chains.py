"""Pictures of one variable's chains. Each takes (draw,) or (chain, draw), and returns its axes."""

from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from course._inputs import as_count
from course._types import Array
from course.mcmc.diagnostics import as_draws, autocorrelation
from course.plots.style import MUTED, SERIES, TARGET


def plot_trace(x: ArrayLike, ax: Axes | None = None, name: str = "x") -> Axes:
    """Draw each chain's value against time. Chains that have mixed lie on top of one another."""
    chains, ax = _prepare(x, ax)
    for chain, colour in zip(chains, cycle(SERIES)):
        ax.plot(chain, color=colour, linewidth=0.7, alpha=0.85)
    ax.set(xlabel="draw", ylabel=name, xlim=(0, chains.shape[1] - 1))
    return ax


def plot_ranks(x: ArrayLike, ax: Axes | None = None, n_bins: int = 20) -> Axes:
    """Rank all the draws together, and draw a histogram of each chain's ranks.

    Chains that have mixed hold equal shares of every rank, and stay near their dashed lines.
    """
    chains, ax = _prepare(x, ax)
    shares = rank_shares(chains, as_count(n_bins, "n_bins", maximum=1000))
    edges = np.linspace(0, 100, shares.shape[1] + 1)
    height = 0.9 / max(shares.max(), 1.5)
    for row, (share, colour) in enumerate(zip(shares, cycle(SERIES))):
        ax.stairs(row + height * share, edges, baseline=row, fill=True, color=colour)
    rows = np.arange(len(chains))
    ax.hlines(rows + height, 0, 100, color=TARGET, linestyle="--", linewidth=0.8)
    ax.set_yticks(rows + height / 2, map(str, rows))
    ax.set(xlabel="rank among all draws (%)", ylabel="chain", xlim=(0, 100))
    return ax


def plot_autocorrelation(x: ArrayLike, ax: Axes | None = None, max_lag: int = 100) -> Axes:
    """Draw each chain's autocorrelation against the lag, as far as the chain's length allows."""
    chains, ax = _prepare(x, ax)
    ax.axhline(0, color=MUTED, linewidth=0.8)
    for rho, colour in zip(
        autocorrelation(chains, min(max_lag, len(chains[0]) - 1)), cycle(SERIES)
    ):
        ax.plot(rho, color=colour, linewidth=1.2)
    ax.set(xlabel="lag k", ylabel="autocorrelation")
    return ax


def rank_shares(chains: Array, n_bins: int) -> Array:
    """Return (chain, bin): each chain's draws in each band of ranks, over its fair share.

    Tied draws are spread evenly over the ranks that they hold, so a discrete variable looks flat.

    >>> rank_shares(np.array([[1, 2, 3, 4], [5, 6, 7, 8]]), n_bins=2).tolist()
    [[2.0, 0.0], [0.0, 2.0]]
    """
    values, counts = np.unique(chains, return_counts=True)
    ranks = np.append(0, counts.cumsum())
    edges = np.linspace(0, chains.size, n_bins + 1)
    below = [
        np.interp(edges, ranks, np.append(0, np.sort(chain).searchsorted(values, side="right")))
        for chain in chains
    ]
    return np.diff(below) * n_bins / chains.shape[1]


def _prepare(x: ArrayLike, ax: Axes | None) -> tuple[Array, Axes]:
    draws = as_draws(x)
    if draws.shape[2] != 1:
        raise ValueError(f"These draws hold {draws.shape[2]} variables. Pick one: draws[:, :, 0].")
    if ax is None:
        import matplotlib.pyplot as plt

        _, ax = plt.subplots()
    return draws[:, :, 0], ax

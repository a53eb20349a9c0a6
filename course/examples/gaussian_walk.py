"""Exact results for random-walk Metropolis on the standard normal in any dimension."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtri, ndtr

from course._inputs import as_count
from course._types import Array


def acceptance_and_jump(step_size: ArrayLike, dim: int = 1) -> tuple[Array, Array]:
    """Return the long-run acceptance rate and mean squared length of a step, rejections included.

    For a proposed move of length r, the log ratio is N(-r²/2, r²) over the target, which makes
    the mean acceptance 2Φ(-r/2). That is averaged over r, to about three decimals.

    >>> print(f"{acceptance_and_jump(2.38)[0]:.3f}")
    0.445
    """
    lengths = np.multiply.outer(step_size, _unit_lengths(as_count(dim, "dim")))
    accepted = 2 * ndtr(-abs(lengths) / 2)
    return accepted.mean(axis=-1), (accepted * lengths**2).mean(axis=-1)


@lru_cache(maxsize=64)
def _unit_lengths(dim: int) -> Array:
    """Evenly spaced quantiles of the length of a standard normal vector."""
    return np.sqrt(chdtri(dim, (np.arange(500) + 0.5) / 500))

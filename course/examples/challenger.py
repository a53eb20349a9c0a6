"""O-ring damage on the space shuttle flights before Challenger, and a logistic model of it.

The data are NASA's (public domain), as tabulated by Dalal, Fowlkes and Hoadley, "Risk analysis
of the space shuttle", JASA 84 (1989): the 23 flights whose boosters were recovered, in order.
"""

import numpy as np
from numpy.typing import ArrayLike

from course._types import Array

#: Of the joints at launch, in °F.
TEMPERATURE = np.array(
    [66, 70, 69, 68, 67, 72, 73, 70, 57, 63, 70, 78, 67, 53, 67, 75, 70, 81, 76, 79, 75, 76, 58]
)
#: 1 where a primary O-ring of a field joint showed heat damage.
DAMAGED = np.array([0, 1, 0, 0, 0, 0, 0, 0, 1, 1, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1, 0, 1])
PRIOR_SD = np.array([5.0, 1.0])


def log_posterior(
    theta: ArrayLike, x: ArrayLike = TEMPERATURE - 70, damaged: ArrayLike = DAMAGED
) -> Array:
    """The unnormalised log posterior of θ = (a, b), of shape (2,) or (..., 2).

    The log odds of damage are a + b·x, with x the temperature above 70 °F. The priors are
    independent normals with mean 0 and standard deviations `PRIOR_SD`.

    >>> bool(log_posterior([-1, -0.2]) > log_posterior([-1, 0.2]))
    True
    """
    theta = np.asarray(theta, dtype=float)
    if theta.shape[-1:] != (2,):
        raise ValueError(f"theta holds an intercept and a slope, so not shape {theta.shape}.")
    log_odds = theta[..., :1] + theta[..., 1:] * np.asarray(x)
    log_likelihood = (np.asarray(damaged) * log_odds - np.logaddexp(0, log_odds)).sum(axis=-1)
    return log_likelihood - 0.5 * ((theta / PRIOR_SD) ** 2).sum(axis=-1)


def posterior_on_grid() -> tuple[Array, Array]:
    """Return 200 × 200 values of θ, (200, 200, 2), and the posterior probability of each.

    With only two parameters a grid is affordable, and gives exact answers to check a sampler by.
    """
    axes = np.linspace(-6, 3, 200), np.linspace(-1.3, 0.3, 200)
    theta = np.stack(np.meshgrid(*axes), axis=-1)
    density = np.exp(log_posterior(theta))
    return theta, density / density.sum()

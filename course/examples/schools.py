"""Eight schools: a hierarchical model whose posterior is a funnel.

The data are from D. B. Rubin, "Estimation in parallel randomized experiments", Journal of
Educational Statistics 6 (1981), as rounded in Gelman et al., Bayesian Data Analysis: each school's
estimated effect of coaching on a test score, and its standard error. They are published facts.

    m ~ N(0, 10²),   r ~ half-normal(10),   θ_j ~ N(m, r²),   y_j ~ N(θ_j, se_j²)

A *centred* point is (log r, m, θ_1 ... θ_8). A *non-centred* one has z_j = (θ_j - m) / r for θ_j.
The functions take (..., 10).

>>> centred_log_density(np.zeros((4, 10))).shape
(4,)
"""

import numpy as np

from course._types import Array

EFFECTS = np.array([28.0, 8, -3, 7, -1, 1, 18, 12])
ERRORS = np.array([15.0, 10, 16, 11, 9, 11, 10, 18])
PRIOR_SD = 10.0


def _log_prior(log_r: Array, m: Array) -> Array:
    """The term ``log_r`` is the Jacobian of working with log r."""
    return log_r - 0.5 * (np.exp(2 * log_r) + m**2) / PRIOR_SD**2


def non_centred_log_density(x: Array) -> Array:
    z = x[..., 2:]
    misfit = (EFFECTS - x[..., 1:2] - np.exp(x[..., :1]) * z) / ERRORS
    return _log_prior(x[..., 0], x[..., 1]) - 0.5 * (z**2 + misfit**2).sum(axis=-1)


def non_centred_gradient(x: Array) -> Array:
    r, m, z = np.exp(x[..., :1]), x[..., 1:2], x[..., 2:]
    pull = (EFFECTS - m - r * z) / ERRORS**2
    by_log_r = 1 - (r / PRIOR_SD) ** 2 + r * (pull * z).sum(axis=-1, keepdims=True)
    by_m = pull.sum(axis=-1, keepdims=True) - m / PRIOR_SD**2
    return np.concatenate([by_log_r, by_m, r * pull - z], axis=-1)


def centred_log_density(x: Array) -> Array:
    z, misfit = (x[..., 2:] - x[..., 1:2]) * np.exp(-x[..., :1]), (EFFECTS - x[..., 2:]) / ERRORS
    return _log_prior(x[..., 0], x[..., 1]) - (x[..., :1] + (z**2 + misfit**2) / 2).sum(axis=-1)


def centred_gradient(x: Array) -> Array:
    r, m, theta = np.exp(x[..., :1]), x[..., 1:2], x[..., 2:]
    z = (theta - m) / r
    by_log_r = 1 - (r / PRIOR_SD) ** 2 + (z**2 - 1).sum(axis=-1, keepdims=True)
    by_m = (z / r).sum(axis=-1, keepdims=True) - m / PRIOR_SD**2
    return np.concatenate([by_log_r, by_m, (EFFECTS - theta) / ERRORS**2 - z / r], axis=-1)


def exact_log_spread() -> tuple[Array, Array]:
    """A fine grid of log r, and its exact posterior density there.

    Given r everything is Gaussian, so m and θ integrate out: y ~ N(0, diag(se² + r²) + 10²).
    """
    log_r = np.linspace(-12, 5, 1701)
    covariance = np.diag(ERRORS**2) + np.exp(2 * log_r)[:, None, None] * np.eye(8) + PRIOR_SD**2
    misfit = np.linalg.inv(covariance) @ EFFECTS @ EFFECTS
    density = np.exp(_log_prior(log_r, 0 * log_r) - (misfit + np.linalg.slogdet(covariance)[1]) / 2)
    return log_r, density / np.trapezoid(density, log_r)

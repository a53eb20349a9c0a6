import numpy as np
import pytest

from course.examples import schools
from course.mcmc import hmc, mcse

POINTS = np.random.default_rng(0).normal(size=(5, 10))


@pytest.mark.parametrize("form", ["centred", "non_centred"])
def test_gradients(form):
    f, gradient = (getattr(schools, f"{form}_{name}") for name in ("log_density", "gradient"))
    slopes = [(f(POINTS + h) - f(POINTS - h)) / 2e-6 for h in 1e-6 * np.eye(10)]
    np.testing.assert_allclose(gradient(POINTS), np.transpose(slopes), atol=1e-5)


def test_the_two_forms_differ_by_their_jacobian():
    centred = POINTS.copy()
    centred[:, 2:] = POINTS[:, 1:2] + np.exp(POINTS[:, :1]) * POINTS[:, 2:]
    np.testing.assert_allclose(
        schools.centred_log_density(centred) + 8 * POINTS[:, 0],
        schools.non_centred_log_density(POINTS),
    )


def test_hmc_agrees_with_the_exact_posterior():
    functions = schools.non_centred_log_density, schools.non_centred_gradient
    log_r = hmc(*functions, np.zeros(10), 1000, vectorized=True, n_chains=16, rng=0).draws[..., 0]
    grid, density = schools.exact_log_spread()
    assert abs(log_r.mean() - np.trapezoid(grid * density, grid)) < 4 * mcse(log_r) < 0.08

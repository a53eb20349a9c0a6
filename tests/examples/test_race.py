import numpy as np
import pytest

from course.examples.race import race


@pytest.mark.parametrize(("dim", "correlation"), [(1, 0.0), (2, 0.8), (5, 0.5)])
def test_every_entrant_samples_the_target_within_the_budget(dim, correlation):
    index = np.arange(dim)
    for entrant in race(dim, correlation, 500, n_chains=200, rng=0).values():
        covariance = np.cov(entrant.run.draws.reshape(-1, dim).T)
        np.testing.assert_allclose(
            covariance, correlation ** abs(index[:, None] - index), atol=0.08
        )
        assert entrant.spent[-1] == pytest.approx(500, rel=0.15)


def test_gibbs_on_independent_coordinates_makes_independent_draws():
    assert race(4, 0.0, 2000, 4, rng=0)["Gibbs"].efficiency() == pytest.approx(1000, rel=0.1)

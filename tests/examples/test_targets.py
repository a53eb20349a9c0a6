import numpy as np
import pytest

from course.examples import targets

PLANE = {name: make() for name, make in targets.TARGETS.items()}
LARGER = [targets.correlated(-0.5, 5), targets.two_modes(dim=3), targets.funnel(1.0, 4)]


@pytest.mark.parametrize("target", PLANE.values(), ids=PLANE)
def test_density_marginal_mean_and_sampler_agree(target):
    axis, h = np.linspace(-15, 25, 1000, endpoint=False) + 0.02, 0.04
    grid = np.stack(np.meshgrid(axis, axis, indexing="ij"), axis=-1)
    mass = np.exp(target.log_density(grid)) * h * h
    assert mass.sum() == pytest.approx(1, abs=2e-3)
    np.testing.assert_allclose(mass.sum(axis=1) / h, target.marginal(axis), atol=1e-3)
    np.testing.assert_allclose(np.tensordot(mass, grid), target.mean, atol=0.01)

    draws = target.sample(100_000, rng=0)
    counts = np.histogram2d(*draws.T, bins=np.arange(-15, 26))[0]
    expected = 100_000 * mass.reshape(40, 25, 40, 25).sum(axis=(1, 3))
    assert (abs(counts - expected) < 5 * np.sqrt(expected) + 4).all()
    assert (abs(draws) > targets.WINDOW[1]).any(axis=1).mean() < 0.015


@pytest.mark.parametrize("target", [*PLANE.values(), *LARGER], ids=lambda t: f"{t.name} {t.dim}")
def test_gradient_and_shapes(target):
    x = target.sample(12, rng=0).reshape(3, 4, target.dim)
    steps = 1e-6 * np.eye(target.dim)
    slopes = [(target.log_density(x + h) - target.log_density(x - h)) / 2e-6 for h in steps]
    np.testing.assert_allclose(target.gradient(x), np.stack(slopes, axis=-1), atol=1e-5)
    assert target.log_density(list(x[1, 2])) == pytest.approx(target.log_density(x)[1, 2])
    np.testing.assert_allclose(target.gradient(x[1, 2]), target.gradient(x)[1, 2])


@pytest.mark.parametrize("target", LARGER, ids=lambda t: t.name)
def test_in_more_dimensions_the_sampler_satisfies_steins_identity(target):
    x = target.sample(200_000, rng=0)
    np.testing.assert_allclose(x.T @ target.gradient(x) / len(x), -np.eye(target.dim), atol=0.05)


@pytest.mark.filterwarnings("error")
def test_edges():
    assert (targets.skewed().log_density([[0, 1], [-1, -1], [1, -1]]) == -np.inf).all()
    assert (targets.ring().gradient([0, 0]) == 0).all()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: targets.correlated(1), "correlation"),
        (lambda: targets.two_modes(weight=0), "weight"),
        (lambda: targets.ring(width=0), "width"),
        (lambda: targets.banana().log_density([1, 2, 3]), "2 coordinates"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()

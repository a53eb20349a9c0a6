import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course.examples.autoregression import autoregression


@given(st.floats(-0.999, 0.999), st.integers(1, 300))
def test_it_follows_the_recursion(a, n):
    x, z = autoregression(a, n, 2, rng=1), np.random.default_rng(1).standard_normal((2, n))
    assert x[:, 0] == pytest.approx(z[:, 0])
    assert x[:, 1:] == pytest.approx(a * x[:, :-1] + np.sqrt(1 - a * a) * z[:, 1:])


def test_a_chain_with_no_stationary_law_is_refused():
    with pytest.raises(ValueError, match="between -1 and 1"):
        autoregression(1, 10)

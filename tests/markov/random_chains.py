import numpy as np
from hypothesis import strategies as st


def random_transition(seed, n, density=1.0):
    rng = np.random.default_rng(seed)
    weights = rng.random((n, n)) * (rng.random((n, n)) < density)
    weights[np.arange(n), rng.integers(n, size=n)] += 0.1
    return weights / weights.sum(axis=1, keepdims=True)


seeds = st.integers(0, 10**6)
transitions = st.builds(random_transition, seeds, st.integers(1, 8), st.sampled_from([0, 0.2, 1]))

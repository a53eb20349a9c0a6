"""Independent samples against the nearest routines of NumPy and SciPy, set-up included."""

import numpy as np
from scipy import stats
from scipy.stats import sampling

from course.sampling import accept_reject, sample_continuous, sample_discrete
from tests.benchmarks.harness import compare

rng = np.random.default_rng(0)


def discrete(size, n):
    p = rng.dirichlet(np.ones(size))
    return compare(
        f"{n:,} draws from {size:,} outcomes",
        lambda: sample_discrete(p, n, rng=rng),
        {
            "NumPy choice": lambda: rng.choice(size, n, p=p),
            "SciPy guide table": lambda: sampling.DiscreteGuideTable(p, random_state=rng).rvs(n),
            "SciPy alias": lambda: sampling.DiscreteAliasUrn(p, random_state=rng).rvs(n),
        },
    )


def by_row(n):
    table = rng.dirichlet(np.ones(4), n)
    return compare(
        f"one draw from each of {n:,} rows of 4",
        lambda: sample_discrete(table, rng=rng),
        {"NumPy multinomial": lambda: rng.multinomial(1, table).argmax(axis=1)},
    )


def continuous(n):
    return compare(
        f"{n:,} exponentials by inverse CDF",
        lambda: sample_continuous(lambda u: -np.log(u), n, rng=rng),
        {"NumPy inverse": lambda: rng.standard_exponential(n, method="inv")},
    )


def rejection(n):
    q, v = stats.logistic(0, 0.65), np.sqrt(2 / np.e)
    peer = sampling.RatioUniforms(
        lambda x: np.exp(-x * x / 2), umax=1, vmin=-v, vmax=v, random_state=rng
    )
    return compare(
        f"{n:,} normals by rejection (we find k; SciPy is given its bounds)",
        lambda: accept_reject(lambda x: -x * x / 2, q, n, rng=rng),
        {"SciPy RatioUniforms": lambda: peer.rvs(n)},
    )


def rows():
    for size, n in [(3, 100), (3, 10**6), (1000, 10**6), (10**5, 10**6)]:
        yield from discrete(size, n)
    for job in (by_row, continuous, rejection):
        yield from job(1000)
        yield from job(10**6)

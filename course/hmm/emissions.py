"""What a hidden state gives off: a symbol, a count or a measurement."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course._inputs import as_distributions, as_floats
from course._logs import log
from course._types import Array
from course.hmm.arithmetic import Arithmetic
from course.hmm.sequences import as_names, require, to_indices, to_names, to_numbers
from course.sampling import sample_discrete


class Emission(ABC):
    """A distribution of observations for each state. Subclass it to add a family.

    ``weights`` is always (state, time): how much each observation belongs to each state.
    """

    n_states: int

    @abstractmethod
    def columns(self) -> dict[Any, Array]:
        """The parameters by name, each with one entry for each state."""

    @abstractmethod
    def check(self, values: Array) -> Array:
        """Return flat observations in the form that the other methods take, or refuse them."""

    @abstractmethod
    def log_prob(self, values: Array) -> Array:
        """log p(y | state), as a new array of shape (state, *values.shape)."""

    @abstractmethod
    def sample(self, states: Array, rng: np.random.Generator) -> Array:
        """One observation for each of the given state indices."""

    @abstractmethod
    def fit(self, values: Array, weights: Array) -> Emission:
        """The weighted maximum-likelihood fit. A state with no weight stays as it is."""

    @abstractmethod
    def random_start(self, values: Array, rng: np.random.Generator) -> Emission:
        """Random parameters on the scale of the data, for a restart."""

    @abstractmethod
    def draw_posterior(self, values: Array, weights: Array, rng: np.random.Generator) -> Emission:
        """Draw parameters given the states, under a weak conjugate prior set by this emission."""

    def weigh(self, values: Array, arithmetic: Arithmetic, out: Array) -> Array:
        """Put `log_prob` in ``out``, in the given arithmetic; return the log factors taken out."""
        out[:], shift = arithmetic.from_logs(self.log_prob(values))
        return shift

    def is_collapsed(self, values: Array) -> bool:
        """Whether a state has shrunk on to a single value, where the density has no maximum."""
        return False

    def __repr__(self) -> str:
        columns = {name: column.round(4).tolist() for name, column in self.columns().items()}
        return f"{type(self).__name__}({columns})"


def ratio(top: Array, bottom: Array, otherwise: Array) -> Array:
    """top / bottom, or ``otherwise`` where there is nothing to divide by."""
    return np.divide(top, bottom, out=np.array(otherwise), where=bottom > 1e-290)


def normalise_rows(counts: Array, otherwise: Array) -> Array:
    return ratio(counts, counts.sum(axis=-1, keepdims=True), otherwise)


def draw_rows(counts: Array | float, like: Array, rng: np.random.Generator) -> Array:
    """Draw each row from Dirichlet(1 + counts). What is impossible in ``like`` stays so."""
    return normalise_rows(rng.gamma(1 + counts, size=like.shape) * (like > 0), like)


def _per_state(values: ArrayLike, name: str) -> Array:
    array = as_floats(values, name)
    if array.ndim != 1 or array.size == 0 or not np.isfinite(array).all():
        raise ValueError(f"{name} must be a list of finite numbers, one per state, not {values!r}.")
    return array


class Categorical(Emission):
    """``matrix[i, k]`` is the probability of symbol k in state i: the matrix B.

    Its prior in `gibbs` is uniform over each row's possible symbols.
    """

    def __init__(self, matrix: ArrayLike, symbols: Any = None) -> None:
        self.matrix = as_distributions(matrix, "emission")
        if self.matrix.ndim != 2:
            raise ValueError(f"emission must be (state, symbol), not of shape {self.matrix.shape}.")
        self.n_states, self.n_symbols = self.matrix.shape
        self.symbols = as_names(symbols, self.n_symbols, "symbols")

    def columns(self) -> dict[Any, Array]:
        return dict(zip(self.symbols or range(self.n_symbols), self.matrix.T))

    def check(self, values: Array) -> Array:
        return to_indices(values, self.n_symbols, self.symbols)

    def log_prob(self, values: Array) -> Array:
        return log(self.matrix).take(values, axis=1)

    def weigh(self, values: Array, arithmetic: Arithmetic, out: Array) -> Array:
        table, shift = arithmetic.from_logs(log(self.matrix))  # once a symbol, not once a step
        table.take(values, axis=1, out=out, mode="clip")  # the default mode would copy
        return shift.take(values)

    def sample(self, states: Array, rng: np.random.Generator) -> Array:
        drawn = np.empty_like(states)
        for state, row in enumerate(self.matrix):
            times = np.flatnonzero(states == state)
            drawn[times] = sample_discrete(row, len(times), rng=rng)
        return to_names(drawn, self.symbols)

    def counts(self, values: Array, weights: Array) -> Array:
        """The weight of each symbol in each state."""
        return np.array([np.bincount(values, row, self.n_symbols) for row in weights])

    def fit(self, values: Array, weights: Array) -> Categorical:
        return Categorical(normalise_rows(self.counts(values, weights), self.matrix), self.symbols)

    def random_start(self, values: Array, rng: np.random.Generator) -> Categorical:
        return Categorical(draw_rows(0, self.matrix, rng), self.symbols)

    def draw_posterior(self, values: Array, weights: Array, rng: np.random.Generator) -> Emission:
        return Categorical(draw_rows(self.counts(values, weights), self.matrix, rng), self.symbols)


class Poisson(Emission):
    """Counts, with mean ``rates[i]`` in state i.

    In `gibbs`, each rate has an exponential prior whose mean is the rate given here.
    """

    def __init__(self, rates: ArrayLike) -> None:
        self.rates = _per_state(rates, "rates")
        if self.rates.min() < 0:
            raise ValueError(f"rates cannot be negative: {self.rates.tolist()}.")
        self.n_states = len(self.rates)

    def columns(self) -> dict[Any, Array]:
        return {"rate": self.rates}

    def check(self, values: Array) -> Array:
        counts = to_numbers(values)
        require((counts >= 0) & (counts == np.floor(counts)), "is not a count (0, 1, 2, ...)")
        return counts

    def log_prob(self, values: Array) -> Array:
        from scipy.special import gammaln

        with np.errstate(invalid="ignore"):
            logs = np.multiply.outer(log(self.rates), values)
        logs[self.rates == 0] = log(values == 0)  # 0 log 0 is 0
        logs -= gammaln(values + 1)
        np.subtract(logs.T, self.rates, out=logs.T)
        return logs

    def sample(self, states: Array, rng: np.random.Generator) -> Array:
        return rng.poisson(self.rates[states])

    def fit(self, values: Array, weights: Array) -> Poisson:
        return Poisson(ratio(weights @ values, weights.sum(axis=1), self.rates))

    def random_start(self, values: Array, rng: np.random.Generator) -> Poisson:
        return Poisson(rng.choice(values, self.n_states) + rng.random(self.n_states))

    def draw_posterior(self, values: Array, weights: Array, rng: np.random.Generator) -> Poisson:
        scale = self.rates / (1 + self.rates * weights.sum(axis=1))
        return Poisson(rng.gamma(1 + weights @ values, scale))


class Gaussian(Emission):
    """Measurements, normal with mean ``means[i]`` and standard deviation ``sds[i]`` in state i.

    In `gibbs`, a state's variance v has the prior InverseGamma(1, sd^2) and its mean the prior
    Normal(mean, v), from the values given here: a guess worth one or two observations.
    """

    def __init__(self, means: ArrayLike, sds: ArrayLike) -> None:
        self.means, self.sds = _per_state(means, "means"), _per_state(sds, "sds")
        if self.means.shape != self.sds.shape:
            raise ValueError(f"There are {len(self.means)} means but {len(self.sds)} sds.")
        if self.sds.min() <= 0:
            raise ValueError(f"sds must be positive: {self.sds.tolist()}.")
        self.n_states = len(self.means)

    def columns(self) -> dict[Any, Array]:
        return {"mean": self.means, "sd": self.sds}

    def check(self, values: Array) -> Array:
        return to_numbers(values)

    def log_prob(self, values: Array) -> Array:
        logs = np.subtract.outer(self.means, values.ravel())
        logs /= np.sqrt(2) * self.sds[:, None]
        logs *= logs
        np.subtract(-np.log(np.sqrt(2 * np.pi) * self.sds[:, None]), logs, out=logs)
        return logs.reshape(-1, *values.shape)

    def sample(self, states: Array, rng: np.random.Generator) -> Array:
        return self.means[states] + self.sds[states] * rng.standard_normal(len(states))

    def fit(self, values: Array, weights: Array) -> Gaussian:
        totals = weights.sum(axis=1)
        means = ratio(weights @ values, totals, self.means)
        variances = ratio(_squares(values, weights, means), totals, self.sds**2)
        floor = np.minimum(_smallest_sd(values), self.sds)
        return Gaussian(means, np.maximum(np.sqrt(variances), floor))

    def random_start(self, values: Array, rng: np.random.Generator) -> Gaussian:
        sds = max(values.std(), _smallest_sd(values)) * rng.uniform(0.3, 1, self.n_states)
        return Gaussian(rng.choice(values, self.n_states), sds)

    def draw_posterior(self, values: Array, weights: Array, rng: np.random.Generator) -> Gaussian:
        n = weights.sum(axis=1)
        centres = (self.means + weights @ values) / (1 + n)
        squares = _squares(values, weights, centres) + (self.means - centres) ** 2
        variances = (self.sds**2 + squares / 2) / rng.gamma(1 + n / 2)
        return Gaussian(rng.normal(centres, np.sqrt(variances / (1 + n))), np.sqrt(variances))

    def is_collapsed(self, values: Array) -> bool:
        return bool(self.sds.min() <= _smallest_sd(values))


def _squares(values: Array, weights: Array, centres: Array) -> Array:
    """Each state's weighted sum of squared distances from its centre."""
    return np.array([row @ (values - centre) ** 2 for row, centre in zip(weights, centres)])


def _smallest_sd(values: Array) -> float:
    """A floor that keeps the likelihood finite, well above the data's rounding error."""
    return 1e-11 * float(np.abs(values).max() or 1)

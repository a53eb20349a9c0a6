"""Forward and backward passes over a batch of sequences, and what follows from them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from course._logs import log
from course._types import Array
from course.hmm.arithmetic import Arithmetic, for_sums
from course.hmm.recursion import sweep, trace_back
from course.hmm.sequences import Sequences

if TYPE_CHECKING:
    from course.hmm.model import HMM


class Passes:
    """Runs the forward pass when made. Arrays are (state, time, sequence).

    ``batch`` is one item of `Sequences.batches`. A step of padding has weight 1 in every state,
    like a day on which nobody looked, and so changes no answer. With ``keep=False`` no messages
    are stored, and only the likelihood can be had.
    """

    def __init__(
        self,
        model: HMM,
        data: Sequences,
        batch: tuple[Array, Array],
        arithmetic: Arithmetic | None = None,
        keep: bool = True,
    ) -> None:
        self.data, (self.index, self.real) = data, batch
        self.arithmetic = arithmetic = arithmetic or for_sums(model.transition)
        self.transition = arithmetic.encode(model.transition)
        values = data.values.take(self.index)
        # One allocation, which the allocator reuses; fetching several afresh doubles the time.
        self.weights, self.predicted, self.ahead, self._scratch = np.empty(
            (4, model.n_states, *values.shape)
        )
        shift = model.emission.weigh(values, arithmetic, self.weights)
        if not self.real[-1].all():
            self.weights[:, ~self.real], shift[~self.real] = arithmetic.encode(np.ones(())), 0
        first = model.emission.log_prob(values[0]) + log(model.initial)[:, None]
        self.weights[:, 0], shift[0] = arithmetic.from_logs(first)
        self.scales = sweep(
            self.weights, self.transition, arithmetic, self.predicted if keep else None
        )
        #: log p(y_t | the observations before it), as (time, sequence).
        self.log_steps = np.add(shift, arithmetic.to_logs(self.scales), out=shift)

    def log_likelihood(self) -> float:
        return float(self.log_steps.sum())

    def possible(self) -> Passes:
        """Refuse to condition on something that cannot happen."""
        impossible = self.index[self.log_steps == -np.inf]
        if impossible.size:
            raise ValueError(
                "The observations have probability 0 under this model: no path of states "
                f"explains them as far as {self.data.describe(impossible.min())}."
            )
        return self

    def filtered(self) -> Array:
        """alpha_t(i), rescaled to a total of 1 at each step."""
        joint = self.arithmetic.times(self.predicted, self.weights)
        return self.arithmetic.divide(joint, self.scales)

    def smooth(self) -> Array:
        """gamma_t(i), as probabilities. The backward pass is the same sweep, time and A reversed.

        gamma_t(i) = predicted_t(i) ahead_t(i) / total_t,  where ahead_t(i) = w_t(i) beta_t(i)
        """
        arithmetic = self.arithmetic
        beta = self.ahead
        sweep(self.weights[:, ::-1], self.transition.T, arithmetic, beta[:, ::-1])
        arithmetic.times(self.weights, beta, out=self.ahead)
        gamma = arithmetic.times(self.predicted, self.ahead, out=self._scratch)
        self.totals = arithmetic.total(gamma)
        return arithmetic.decode(arithmetic.divide(gamma, self.totals))

    def expected_moves(self) -> Array:
        """sum_t xi_t(i, j), after `smooth`, whose result it overwrites.

        xi_t(i, j) = filtered_t(i) A(i, j) ahead_{t+1}(j) / total_{t+1}
        """
        arithmetic, n = self.arithmetic, len(self.transition)
        if len(self.real) == 1:
            return np.zeros((n, n))
        divisors = arithmetic.times(self.scales[:-1], self.totals[1:])
        divisors[~self.real[1:]] = np.inf  # a move into padding counts for nothing
        before = arithmetic.times(self.predicted, self.weights, out=self._scratch)[:, :-1]
        before = arithmetic.divide(before, divisors).reshape(n, -1)
        pairs = arithmetic.inner(before, self.ahead[:, 1:].reshape(n, -1))
        return arithmetic.decode(arithmetic.times(pairs, self.transition))

    def draw_paths(self, n_paths: int, rng: np.random.Generator) -> Array:
        """Backward sampling, as (path, time, sequence).

        Adding Gumbel noise to log weights and taking the largest draws from those weights. So
        this is Viterbi's trace back through a noisy log alpha, and nothing can underflow.
        """
        scores = self.arithmetic.to_logs(self.filtered())
        log_transition = self.arithmetic.to_logs(self.transition)
        paths = np.empty((n_paths, *self.real.shape), dtype=np.intp)
        for path in paths:
            noisy = scores + rng.gumbel(size=scores.shape)
            for k in range(path.shape[1]):
                path[:, k] = trace_back(noisy[..., k], log_transition)
        return paths

"""Forward and backward passes over a batch of sequences, and what follows from them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from course._types import Array
from course.hmm.arithmetic import Arithmetic, for_sums, log
from course.hmm.recursion import sweep, trace_back
from course.hmm.sequences import Sequences

if TYPE_CHECKING:
    from course.hmm.model import HMM


class Passes:
    """Runs the forward pass when made. Arrays are (state, time, sequence).

    ``batch`` is one item of `Sequences.batches`. A step of padding has weight 1 in every state,
    like a day on which nobody looked, and so changes no answer.
    """

    def __init__(
        self,
        model: HMM,
        data: Sequences,
        batch: tuple[Array, Array],
        arithmetic: Arithmetic | None = None,
    ) -> None:
        self.data, (self.index, self.real) = data, batch
        self.arithmetic = arithmetic = arithmetic or for_sums(model.transition)
        self.transition = arithmetic.encode(model.transition)
        log_weights = model.emission.log_prob(data.values[self.index])
        log_weights[:, ~self.real] = 0
        log_weights[:, 0] += log(model.initial)[:, None]
        self.weights, shift = arithmetic.from_logs(log_weights)
        self.predicted, log_scales = sweep(self.weights, self.transition, arithmetic)
        #: log p(y_t | the observations before it), as (time, sequence).
        self.log_steps = log_scales + shift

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
        return self.arithmetic.divide(joint, self.arithmetic.total(joint))

    def backward(self) -> Array:
        """beta_t(i), rescaled: the same sweep, with time and A reversed."""
        return sweep(self.weights[:, ::-1], self.transition.T, self.arithmetic)[0][:, ::-1]

    def smoothed(self) -> tuple[Array, Array]:
        """gamma_t(i) as probabilities, and the factor by which y_t onwards revise a prediction.

        gamma_t(i) = predicted_t(i) revision_t(i), revision_t(i) proportional to w_t(i) beta_t(i)
        """
        arithmetic = self.arithmetic
        ahead = arithmetic.times(self.weights, self.backward())
        revision = arithmetic.divide(
            ahead, arithmetic.total(arithmetic.times(self.predicted, ahead))
        )
        return arithmetic.decode(arithmetic.times(self.predicted, revision)), revision

    def expected_moves(self, revision: Array) -> Array:
        """sum_t xi_t(i, j), where xi_t(i, j) = filtered_t(i) A(i, j) revision_{t+1}(j)."""
        arithmetic, n_states = self.arithmetic, len(revision)
        if len(self.real) == 1:
            return np.zeros((n_states, n_states))
        before = self.filtered()[:, :-1]
        before[:, ~self.real[1:]] = arithmetic.encode(np.zeros(()))
        pairs = arithmetic.inner(
            before.reshape(n_states, -1), revision[:, 1:].reshape(n_states, -1)
        )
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

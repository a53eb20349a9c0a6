"""Three ways to add and multiply, for one recursion. The state is always the first axis.

==============  ========  ===========  ========================================
arithmetic      multiply  add          for
==============  ========  ===========  ========================================
`Scaled`        a * b     a + b        sums over paths, quickly
`Logs`          a + b     log-sum-exp  sums over paths, whatever the model
`MaxPlus`       a + b     max          the best path
==============  ========  ===========  ========================================
"""

from typing import TypeAlias

import numpy as np

from course._logs import log
from course._types import Array

#: Stand-ins for a total of zero and its log, so that 0 / 0 comes out as 0.
_TINY, _LOWEST = np.finfo(float).tiny, np.finfo(float).min
#: exp() of anything above this is a float with full precision.
_SAFE_LOG = -700.0


class Scaled:
    """Ordinary probabilities, rescaled at every step."""

    times = np.multiply
    to_logs = staticmethod(log)

    def encode(self, probabilities: Array) -> Array:
        return probabilities

    def decode(self, values: Array) -> Array:
        return values

    def from_logs(self, logs: Array) -> tuple[Array, Array]:
        """Convert in place, taking out a factor so that the largest is 1. Also its log."""
        shift = logs.max(axis=0)
        logs -= np.maximum(shift, _LOWEST)
        return np.exp(logs, out=logs), shift

    def total(self, values: Array) -> Array:
        return np.add.reduce(values)

    def divide(self, values: Array, total: Array) -> Array:
        """In place."""
        return np.divide(values, np.maximum(total, _TINY), out=values)

    def move(self, message: Array, transition: Array) -> Array:
        """sum_i message(i) A(i, j). A third axis on A gives each column its own matrix."""
        if transition.ndim == 2:
            return transition.T.dot(message.reshape(len(message), -1)).reshape(message.shape)
        return np.einsum("ik,ijk->jk", message, transition)

    def inner(self, left: Array, right: Array) -> Array:
        """sum_t left(i, t) right(j, t)."""
        return left @ right.T


class MaxPlus:
    """Log probabilities, where the better of two paths replaces their sum."""

    times = np.add
    encode = staticmethod(log)

    def decode(self, values: Array) -> Array:
        return np.exp(values)

    def to_logs(self, values: Array) -> Array:
        return values

    def from_logs(self, logs: Array) -> tuple[Array, Array]:
        return logs, np.zeros(logs.shape[1:])

    def total(self, values: Array) -> Array:
        return np.maximum.reduce(values)

    def divide(self, values: Array, total: Array) -> Array:
        return np.subtract(values, np.maximum(total, _LOWEST), out=values)

    def move(self, message: Array, transition: Array) -> Array:
        spare_axes = (1,) * (message.ndim + 1 - transition.ndim)
        return self.total(message[:, None] + transition.reshape(transition.shape + spare_axes))

    def inner(self, left: Array, right: Array) -> Array:
        return np.array([self.total((row + right).T) for row in left])


class Logs(MaxPlus):
    """Log probabilities, added by log-sum-exp. No state is ever too unlikely to recover."""

    def total(self, values: Array) -> Array:
        largest = super().total(values)
        ratios = values - np.maximum(largest, _LOWEST)
        np.maximum(ratios, _SAFE_LOG, out=ratios)  # beside a 1 these are nothing, but slow exp()
        return largest + np.log(np.exp(ratios, out=ratios).sum(axis=0))

    def move(self, message: Array, transition: Array) -> Array:
        if transition.ndim == 2 and _least(message) + _least(transition) > _SAFE_LOG:
            return log(Scaled().move(np.exp(message), np.exp(transition)))  # nothing can underflow
        return super().move(message, transition)


def _least(logs: Array) -> float:
    """The smallest log of a probability that is not zero."""
    return float(np.where(logs > -np.inf, logs, 0).min())


Arithmetic: TypeAlias = Scaled | MaxPlus


def for_sums(transition: Array) -> Arithmetic:
    """The quickest arithmetic that is safe for this transition matrix.

    Scaling rounds a very unlikely state to zero. That is harmless if every state can be entered
    afresh from every other at the next step. Otherwise the state may be needed later: use logs.
    """
    return Scaled() if transition.min() > 1e-100 else Logs()

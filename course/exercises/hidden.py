"""What the checks of lessons 08 and 09 share: lopsided models, and sums over every path."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

from course._types import Array
from course.exercises.compare import numbers
from course.exercises.verdicts import WrongAnswer
from course.hmm import HMM
from course.hmm.recursion import recurse

#: Every method of the library that filters, smooths, decodes or samples goes through these.
LIBRARY: list[Callable] = [recurse, HMM.sample]

TRANSPOSED = "The transition matrix is used the wrong way round: transition[i, j] is from i to j."


def lopsided(rng: Generator, n_states: int, n_symbols: int) -> tuple[Array, Array, Array]:
    """Random (initial, transition, emission), whose states tend to go round a cycle."""

    def rows(favoured: Array) -> Array:
        table = rng.uniform(0.15, 1, favoured.shape) + favoured
        return table / table.sum(axis=-1, keepdims=True)

    onward = np.roll(np.eye(n_states), 1, axis=1) * np.linspace(4, 2, n_states)[:, None]
    first = 3 * np.eye(n_states)[-1]
    return rows(first), rows(onward), rows(2 * np.eye(n_states, n_symbols))


def symbols(rng: Generator, n_symbols: int, length: int) -> Array:
    """A sequence in which neighbours differ, so that a slip of one step shows."""
    return rng.integers(1, n_symbols, length).cumsum() % n_symbols


def all_paths(n_states: int, length: int) -> Array:
    return np.array(list(product(range(n_states), repeat=length)))


def log_joint(initial: Array, transition: Array, emission: Array, obs: Array, z: Array) -> Array:
    """log p(z, obs), for a path z or for each row of z."""
    with np.errstate(divide="ignore"):
        moves = np.log(transition[z[..., :-1], z[..., 1:]]).sum(axis=-1)
        return np.log(initial[z[..., 0]]) + moves + np.log(emission[z, obs]).sum(axis=-1)


def forward_table(initial: Array, transition: Array, emission: Array, obs: Array) -> Array:
    """alpha by brute force. The tables need not be distributions, so that slips can be copied."""
    rows = []
    for t in range(1, len(obs) + 1):
        z = all_paths(len(initial), t)
        joint = np.exp(log_joint(initial, transition, emission, obs[:t], z))
        rows.append(np.bincount(z[:, -1], joint))
    return np.array(rows)


def backward_table(transition: Array, emission: Array, obs: Array) -> Array:
    """beta by brute force: the chance of what follows, starting from each row of the matrix."""
    rows = [
        [forward_table(row, transition, emission, obs[t:])[-1].sum() for row in transition]
        for t in range(1, len(obs))
    ]
    return np.array([*rows, np.ones(len(transition))])


def indices(value: Any, length: int, count: int, what: str) -> Array:
    """Read a path or a sequence of symbols."""
    array = numbers(value, (length,), what)
    if not ((array == np.round(array)) & (array >= 0) & (array < count)).all():
        raise WrongAnswer(f"{what} should hold indices, counted from 0.", got=array)
    return array.astype(int)


def tally(rows: Array, columns: Array, shape: tuple[int, ...]) -> Array:
    """How often each (row, column) pair occurs."""
    return np.bincount(rows * shape[1] + columns, minlength=shape[0] * shape[1]).reshape(shape)


def by_rows(table: Array) -> Array:
    return table / table.sum(axis=-1, keepdims=True)

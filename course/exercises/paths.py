"""What the checks on finite Markov chains share."""

from typing import Any

import numpy as np
from numpy.random import Generator

from course._types import Array
from course.exercises.compare import numbers
from course.exercises.verdicts import WrongAnswer


def random_transition(n: int, rng: Generator, zeros: bool = False) -> Array:
    """A lopsided, irreducible matrix. With ``zeros``, states 0 and n - 1 are not linked."""
    weights = rng.uniform(1, 2, (n, n)) + 3 * np.roll(np.eye(n), 1, axis=1)
    weights[:, 1] += 1
    if zeros:
        weights[[0, -1], [-1, 0]] = 0
    return weights / weights.sum(axis=1, keepdims=True)


def read_path(result: Any, start: int, n_steps: int, n_states: int) -> Array:
    """Return an answer's path as integers: the start, then a state for each step."""
    path = numbers(result, what="The path")
    if path.shape != (n_steps + 1,):
        raise WrongAnswer(
            "The path should hold n_steps + 1 states: the start, then one for each step.",
            its_shape=path.shape,
        )
    if not np.isin(path, np.arange(n_states)).all():
        raise WrongAnswer("The path should hold the states' numbers, counted from 0.", got=path)
    if path[0] != start:
        raise WrongAnswer("The path should begin with `start`.", got=path)
    return path.astype(int)


def departures(path: Array, n_states: int, most: int) -> Array:
    """Count where the first ``most`` steps out of each state led.

    A fixed number of them are independent draws from that state's row, so they can be tested
    exactly. Give a path long enough to leave every state that often.
    """
    after = [path[1:][path[:-1] == state][:most] for state in range(n_states)]
    return np.array([np.bincount(states, minlength=n_states) for states in after])

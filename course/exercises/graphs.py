"""What the checks of lessons 11 and 12 share: random graphs and factors, and reading answers."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from course._types import Array
from course.bayesnet import Factor, MarkovNetwork, as_graph
from course.bayesnet.factor import aligned
from course.bayesnet.ordering import Graph
from course.exercises.compare import close, expect, numbers
from course.exercises.verdicts import WrongAnswer


def random_names(rng: Generator, n: int) -> list[str]:
    """Names of two letters, so that code which splits a name into letters is found out."""
    return [
        f"{letter}{letter.lower()}" for letter in rng.permutation(list("ABCDEFGHJKLMNPQRS"))[:n]
    ]


def random_graph(rng: Generator, n: int, density: float) -> Graph:
    names = random_names(rng, n)
    edges = [pair for pair in itertools.combinations(names, 2) if rng.random() < density]
    return as_graph([*([name] for name in names), *edges])


def random_states(rng: Generator, names: Iterable[str]) -> dict[str, list[str]]:
    return {name: ["low", "mid", "high"][: rng.integers(2, 4)] for name in names}


def random_factor(rng: Generator, states: Mapping[str, list[str]], names: Iterable[str]) -> Factor:
    """A factor on these variables, with its axes in a random order."""
    scope = {name: states[name] for name in rng.permutation(sorted(names)).tolist()}
    return Factor(scope, rng.uniform(0.3, 2, [len(s) for s in scope.values()]) ** 2)


def name_set(value: Any, what: str) -> frozenset[str]:
    """Return a set, list or tuple of variable names as a set."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        names = list(value)
        if all(isinstance(name, str) for name in names):
            return frozenset(names)
    raise WrongAnswer(f"{what} should be a collection of variable names.", got=repr(value))


def values_over(factor: Any, variables: Sequence[str], too_many: str, too_few: str) -> Array:
    """Return the entries of an answer that should be a `Factor` on just these variables."""
    if not isinstance(factor, Factor):
        raise WrongAnswer("That should be a Factor.", got=factor)
    if set(factor.variables) != set(variables):
        message = too_many if set(factor.variables) > set(variables) else too_few
        raise WrongAnswer(message, its_variables=factor.variables, expected=tuple(variables))
    return aligned(factor.values, factor.variables, variables)


def expect_proportional(got: Any, expected: Array, mistakes: Mapping[str, Array]) -> None:
    """Like `expect`, for a message, whose overall scale does not matter."""
    values = numbers(got, expected.shape)
    if values.sum() <= 0 or not close(values / values.sum(), expected / expected.sum()):
        with np.errstate(invalid="ignore", divide="ignore"):
            expect(
                values / abs(values.sum()),
                expected / expected.sum(),
                {text: wrong / wrong.sum() for text, wrong in mistakes.items()},
                note="both are shown scaled to sum to 1",
            )


def marginal(factors: Sequence[Factor], kept: Sequence[str]) -> Array:
    """The factors' product, summed onto ``kept`` and normalised."""
    net = MarkovNetwork(factors)
    operands: list[Any] = []
    for scope, table in net.tables:
        operands += [table, [net.variables.index(v) for v in scope]]
    total = np.einsum(*operands, [net.variables.index(v) for v in kept], optimize="greedy")
    return total / total.sum()


class Guarded(Factor):
    """A factor whose products may not pass six variables, which no right answer needs."""

    def __mul__(self, other: Factor) -> Factor:
        product = super().__mul__(other)
        if product is NotImplemented:
            return product
        if len(product.variables) > 6:
            raise WrongAnswer(
                "Your products grow towards the whole joint table. Multiply less before you sum.",
                one_product_was_over=product.variables,
            )
        return Guarded(product.states, product.values)

    __rmul__ = __mul__

"""Repair a proposal matrix so that it is in detailed balance with a chosen distribution."""

from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import ArrayLike

from course._types import Array
from course.markov.chain import MarkovChain, as_amounts, as_transition

RULES = ("plain", "barker", "metropolis-hastings")


def acceptance_probabilities(
    weights: ArrayLike, proposal_matrix: ArrayLike, rule: str = "metropolis-hastings"
) -> Array:
    """Return α(i, j), the chance of accepting a proposed move, for π proportional to weights.

    With the proposed flows F(i, j) = π(i) Q(i, j), the rules are

    - ``"plain"``: α(i, j) = F(j, i)
    - ``"barker"``: α(i, j) = F(j, i) / (F(i, j) + F(j, i))
    - ``"metropolis-hastings"``: α(i, j) = min(1, F(j, i) / F(i, j))

    and each makes F(i, j) α(i, j) symmetric. Where both flows are 0 the last two rules give 1,
    so that a chain can cross states of weight 0 to reach the others.

    >>> acceptance_probabilities([1, 3], [[0.5, 0.5], [0.5, 0.5]]).round(3)
    array([[1.   , 1.   ],
           [0.333, 1.   ]])
    """
    if rule not in RULES:
        raise ValueError(f"rule must be one of {RULES}, not {rule!r}.")
    proposal = as_transition(proposal_matrix, "proposal_matrix")
    pi = as_amounts(weights, "weights", len(proposal))
    if not pi.any():
        raise ValueError("weights are all 0: at least one state needs a positive weight.")
    pi /= pi.max()  # First, so that the sum cannot overflow.
    forward = (pi / pi.sum())[:, None] * proposal
    back = forward.T
    if rule == "plain":
        return back
    scale = forward + back if rule == "barker" else np.maximum(forward, back)
    return np.divide(back, scale, where=scale > 0, out=np.ones_like(scale))


def metropolize(
    weights: ArrayLike,
    proposal_matrix: ArrayLike,
    rule: str = "metropolis-hastings",
    states: Iterable[Hashable] | None = None,
) -> MarkovChain:
    """Return the chain that proposes by Q, accepts by α and otherwise stays where it is.

    A move that cannot be proposed back is never accepted, which can cut the chain in pieces:
    ``is_irreducible`` tells.

    >>> Q = [[0.52, 0.48, 0], [0.4, 0.1, 0.5], [0, 0.4, 0.6]]
    >>> metropolize([1, 2, 2], Q).transition[1]
    array([0.24, 0.36, 0.4 ])
    """
    proposal = as_transition(proposal_matrix, "proposal_matrix")
    moves = proposal * acceptance_probabilities(weights, proposal, rule)
    rejected = (proposal - moves).sum(axis=1)
    return MarkovChain(moves + np.diag(rejected), states)

"""Markov chains on finitely many states (lesson 03), and detailed balance (lesson 04)."""

from course.markov.balance import RULES, acceptance_probabilities, metropolize
from course.markov.chain import MarkovChain
from course.markov.fitting import count_transitions, fit_chain

__all__ = [
    "RULES",
    "MarkovChain",
    "acceptance_probabilities",
    "count_transitions",
    "fit_chain",
    "metropolize",
]

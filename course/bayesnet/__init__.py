"""Bayesian and Markov networks: how to write one down, and how to ask it questions."""

from course.bayesnet.factor import Factor
from course.bayesnet.network import BayesNet, MarkovNetwork, Network, Node
from course.bayesnet.posterior import ImpossibleEvidence, Posterior

__all__ = [
    "BayesNet",
    "Factor",
    "ImpossibleEvidence",
    "MarkovNetwork",
    "Network",
    "Node",
    "Posterior",
]

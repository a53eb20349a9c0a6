"""Bayesian and Markov networks: how to write one down, and how to ask it questions."""

from course.bayesnet.bif import read_bif, write_bif
from course.bayesnet.factor import Factor
from course.bayesnet.independence import d_separated, markov_blanket, open_path
from course.bayesnet.learning import fit_tables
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
    "d_separated",
    "fit_tables",
    "markov_blanket",
    "open_path",
    "read_bif",
    "write_bif",
]

"""Bayesian and Markov networks: how to write one down, and how to ask it questions."""

from course.bayesnet.bif import read_bif, write_bif
from course.bayesnet.elimination import (
    enumeration,
    log_normaliser,
    log_probability_of_evidence,
    most_probable_explanation,
    probability_of_evidence,
    symbolic_inference,
    variable_elimination,
)
from course.bayesnet.factor import Factor, TableTooLarge
from course.bayesnet.gibbs import blanket_conditional, gibbs_chains, gibbs_sampling
from course.bayesnet.independence import (
    all_paths,
    blocking_nodes,
    d_separated,
    markov_blanket,
    open_path,
)
from course.bayesnet.junction import JunctionTree
from course.bayesnet.learning import fit_tables
from course.bayesnet.network import BayesNet, MarkovNetwork, Network, Node
from course.bayesnet.ordering import (
    as_graph,
    maximum_cardinality_search,
    minimum_fill_in,
    moral_graph,
    triangulate,
)
from course.bayesnet.posterior import ImpossibleEvidence, Posterior
from course.bayesnet.propagation import loopy_propagation, polytree_propagation
from course.bayesnet.search import Bounds, best_first_search
from course.bayesnet.simulation import (
    SampledPosterior,
    forward_sample,
    likelihood_weighting,
    rejection_sampling,
    weighted_sample,
)
from course.bayesnet.trace import elimination_trace, factoring_trace

__all__ = [
    "BayesNet",
    "Bounds",
    "Factor",
    "ImpossibleEvidence",
    "JunctionTree",
    "MarkovNetwork",
    "Network",
    "Node",
    "Posterior",
    "SampledPosterior",
    "TableTooLarge",
    "all_paths",
    "as_graph",
    "best_first_search",
    "blanket_conditional",
    "blocking_nodes",
    "d_separated",
    "elimination_trace",
    "enumeration",
    "factoring_trace",
    "fit_tables",
    "forward_sample",
    "gibbs_chains",
    "gibbs_sampling",
    "likelihood_weighting",
    "log_normaliser",
    "log_probability_of_evidence",
    "loopy_propagation",
    "markov_blanket",
    "maximum_cardinality_search",
    "minimum_fill_in",
    "moral_graph",
    "most_probable_explanation",
    "open_path",
    "polytree_propagation",
    "probability_of_evidence",
    "read_bif",
    "rejection_sampling",
    "symbolic_inference",
    "triangulate",
    "variable_elimination",
    "weighted_sample",
    "write_bif",
]

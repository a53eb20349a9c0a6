"""Hidden Markov models: likelihood, hidden states and parameters.

To see how it works, start with `course.hmm.recursion.recurse`. Everything else calls it.
"""

from course.hmm.bayes import GibbsRun, gibbs
from course.hmm.emissions import Categorical, Emission, Gaussian, Poisson
from course.hmm.learning import Fit, baum_welch, fit_supervised
from course.hmm.model import HMM

__all__ = [
    "HMM",
    "Categorical",
    "Emission",
    "Fit",
    "Gaussian",
    "GibbsRun",
    "Poisson",
    "baum_welch",
    "fit_supervised",
    "gibbs",
]

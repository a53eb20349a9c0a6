"""Independent samples: by inverse CDF, by accept-reject and by importance weights (lesson 02)."""

from course.sampling.direct import cumulative, invert_cdf, sample_continuous, sample_discrete
from course.sampling.envelope import Envelope, EnvelopeError, find_envelope
from course.sampling.importance import ImportanceEstimate, effective_size, importance_sampling
from course.sampling.rejection import RejectionRun, accept_reject

__all__ = [
    "Envelope",
    "EnvelopeError",
    "ImportanceEstimate",
    "RejectionRun",
    "accept_reject",
    "cumulative",
    "effective_size",
    "find_envelope",
    "importance_sampling",
    "invert_cdf",
    "sample_continuous",
    "sample_discrete",
]

"""Markov chain Monte Carlo: the samplers, and the diagnostics that judge their runs."""

from course.mcmc.diagnostics import autocorrelation, ess, mcse, rhat
from course.mcmc.summary import Summary, summarise

__all__ = ["Summary", "autocorrelation", "ess", "mcse", "rhat", "summarise"]

"""Markov chain Monte Carlo: the samplers, and the diagnostics that judge their runs."""

from course.mcmc.conditionals import Block, MetropolisBlock, gibbs
from course.mcmc.diagnostics import autocorrelation, ess, mcse, rhat
from course.mcmc.hamiltonian import hmc, leapfrog
from course.mcmc.metropolis import metropolis_hastings
from course.mcmc.proposals import Independence, Langevin, LogNormal, Move, RandomWalk, each_chain
from course.mcmc.run import Run
from course.mcmc.summary import Summary, summarise
from course.mcmc.tempering import parallel_tempering

__all__ = [
    "Block",
    "Independence",
    "Langevin",
    "LogNormal",
    "MetropolisBlock",
    "Move",
    "RandomWalk",
    "Run",
    "Summary",
    "autocorrelation",
    "each_chain",
    "ess",
    "gibbs",
    "hmc",
    "leapfrog",
    "mcse",
    "metropolis_hastings",
    "parallel_tempering",
    "rhat",
    "summarise",
]

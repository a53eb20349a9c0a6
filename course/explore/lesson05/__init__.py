"""Explorers for lesson 05, Metropolis-Hastings."""

from course.explore.lesson05.codebreaking import cipher_resolving
from course.explore.lesson05.lab import proposal_lab
from course.explore.lesson05.walks import efficiency, first_walk, one_step

__all__ = ["cipher_resolving", "efficiency", "first_walk", "one_step", "proposal_lab"]

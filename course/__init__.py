"""The library behind the course on Monte Carlo, MCMC, hidden Markov models and networks."""

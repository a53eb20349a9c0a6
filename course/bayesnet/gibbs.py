"""Gibbs sampling on a network: keep the evidence fixed, and redraw the rest in turn."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, TypeAlias

import numpy as np

from course._inputs import as_count
from course._logs import condition
from course._types import Array, Progress, RandomSource
from course.bayesnet.blocks import Update, block_updates, tight_blocks
from course.bayesnet.factor import Evidence, TableTooLarge
from course.bayesnet.logtables import LogTable, log_tables, multiply
from course.bayesnet.network import BayesNet
from course.bayesnet.posterior import ImpossibleEvidence, Posterior
from course.bayesnet.simulation import (
    MAX_SAMPLES,
    MAX_VALUES,
    UNLUCKY,
    ForwardPass,
    SampledPosterior,
    checked_question,
    labelled,
    never_met,
)
from course.sampling import cumulative, invert_cdf

#: "auto" redraws tightly tied variables together; "single" takes one at a time, and can stick.
Blocks: TypeAlias = Literal["auto", "single"]
#: How many forward samples are searched for starts that agree with the evidence.
START_TRIES = 50_000
FEWEST_CHAINS = 32
#: Chains have not mixed if their means vary by more than this share of the whole variance.
UNMIXED = 0.3


def blanket_conditional(net: BayesNet, name: str, assignment: Evidence) -> Posterior:
    """Return p(x | all the rest) ∝ p(x | pa(X)) Π_children p(c | pa(C)).

    ``assignment`` must give the Markov blanket's states. The variable's own state is ignored.

    >>> from course.examples.networks import coal
    >>> blanket_conditional(coal(), "Y", {"H": "no", "C": "rises"})
    Posterior of Y: rises 0.4286, falls 0.5714
    """
    known = checked_question(net, [name], assignment)
    known.pop(name, None)
    tables = log_tables([table for table in net.tables if name in table[0]], known)
    if missing := {v for table in tables for v in table.variables} - {name}:
        raise ValueError(f"The Markov blanket of {name!r} also holds {sorted(missing)}.")
    shares, log_total = condition(multiply(tables, (name,)))
    if log_total == -np.inf:
        raise ImpossibleEvidence.of(assignment)
    return Posterior(name, net.states[name], shares)


class _Chains:
    """Many chains at once, over ``wanted``, the evidence and their ancestors."""

    def __init__(
        self, net: BayesNet, wanted: Sequence[str], evidence: Evidence | None, blocks: Blocks
    ) -> None:
        if blocks not in ("auto", "single"):
            raise ValueError(f'blocks must be "auto" or "single", not {blocks!r}.')
        self.net, self.evidence = net, evidence
        self.observed = checked_question(net, wanted, evidence)
        self.forward = ForwardPass(net, wanted, self.observed)
        free = [name for name in self.forward.names if name not in self.observed]
        families = [((*net.parents[name], name), net[name].table) for name in self.forward.names]
        tables = log_tables(families, self.observed)
        if any(table.values.max() == -np.inf for table in tables):
            raise ImpossibleEvidence.of(evidence)
        self.touching: dict[str, list[LogTable]] = {name: [] for name in free}
        for table in tables:
            for name in table.variables:
                self.touching[name].append(table)

        #: Whether every zero is inside a block. If so, a chain may start anywhere.
        self.untrappable = blocks == "auto" and (
            self._use(tight_blocks(free, tables)) or self._use([free])
        )
        scopes = [table.variables for table in tables if table.variables]
        if not (self.untrappable or blocks == "auto" and self._use(scopes)):
            self._use([[name] for name in free])

    def _use(self, blocks: Sequence[Sequence[str]]) -> bool:
        """Sweep over these blocks, unless one of them is too large to be drawn exactly."""
        with suppress(TableTooLarge):
            steps = (block_updates(self.net, dict.fromkeys(b), self.touching) for b in blocks)
            self.updates: list[Update] = [update for step in steps for update in step]
            self.blocks = [tuple(block) for block in blocks]
            return True
        return False

    def starts(self, n_chains: int, rng: np.random.Generator) -> dict[str, Array]:
        """Forward samples with the evidence clamped, which are spread wider than the posterior."""
        if self.untrappable:
            return self.forward.draw(n_chains, rng)[0]
        found: dict[str, Array] = {name: np.zeros(0, int) for name in self.forward.names}
        for sample, log_weights in self.forward.batches(START_TRIES, rng):
            possible = np.flatnonzero(log_weights > -np.inf)
            found = {name: np.append(found[name], sample[name][possible]) for name in found}
            if (count := len(found[self.forward.names[0]])) >= n_chains:
                break
        if not count:
            raise never_met(self.evidence, f"{START_TRIES:,} samples")
        if count < min(n_chains, FEWEST_CHAINS):  # chains that share a start could share a trap
            raise ValueError(
                f"Only {count} of {START_TRIES:,} samples met the evidence: too few to start from."
            )
        return {name: np.resize(states, n_chains) for name, states in found.items()}

    def sweeps(
        self, state: dict[str, Array], rng: np.random.Generator
    ) -> Iterator[dict[str, Array]]:
        """Yield the state of every chain after each sweep through the blocks, for ever."""
        n_chains = len(next(iter(state.values())))
        # A variable with one table has all its conditionals worked out now, and not at each sweep.
        ready = [self._cdf(t[0].values) if len(t) == 1 else None for _, t in self.updates]
        while True:
            for (name, tables), cdfs in zip(self.updates, ready):
                rows = [tuple([state[v] for v in table.variables[:-1]]) for table in tables]
                if cdfs is None:
                    cdf = self._cdf(sum(table.values[row] for table, row in zip(tables, rows)))
                else:
                    cdf = cdfs[rows[0]]
                state[name] = invert_cdf(cdf, rng.random(n_chains))
            yield state

    @np.errstate(invalid="ignore")
    def _cdf(self, logs: Any) -> Array:
        """A row of zeros gives NaN, but is for states that no chain can be in, unless all are."""
        peak = logs.max(axis=-1, keepdims=True)
        if peak.max() == -np.inf:
            raise ImpossibleEvidence.of(self.evidence)
        return cumulative(np.exp(logs - peak))


def gibbs_chains(
    net: BayesNet,
    evidence: Evidence | None,
    n_sweeps: int,
    n_chains: int = 1,
    blocks: Blocks = "auto",
    start: Evidence | None = None,
    rng: RandomSource = None,
) -> dict[str, Array]:
    """Return every variable's state after each sweep, as (chain, sweep), with no burn-in removed.

    ``start`` gives a state for every unobserved variable; by default each chain starts at random.
    """
    chains, generator = _Chains(net, list(net), evidence, blocks), np.random.default_rng(rng)
    n_chains = as_count(n_chains, "n_chains", maximum=MAX_VALUES // len(net))
    n_sweeps = as_count(n_sweeps, "n_sweeps", maximum=MAX_VALUES // len(net) // n_chains)
    if start is None:
        state = chains.starts(n_chains, generator)
    else:
        state = _given_start(net, net.evidence_indices(start) | chains.observed, n_chains)
    trace = np.empty((len(net), n_chains, n_sweeps), dtype=int)
    for t, now in zip(range(n_sweeps), chains.sweeps(state, generator)):
        trace[..., t] = [now[name] for name in net]
    return {name: labelled(net.states[name], states) for name, states in zip(net, trace)}


def _given_start(net: BayesNet, index: Mapping[str, int], n_chains: int) -> dict[str, Array]:
    if missing := [name for name in net if name not in index]:
        raise ValueError(f"start needs a state for {missing} too.")
    if zeros := [s[-1] for s, table in net.tables if not table[tuple(index[v] for v in s)]]:
        raise ValueError(f"start has probability 0, by the tables of {zeros}.")
    return {name: np.full(n_chains, index[name]) for name in net}


class GibbsPosterior(SampledPosterior):
    """Also has the ``blocks`` that were redrawn together, and whether the chains ``mixed``."""

    blocks: list[tuple[str, ...]]
    mixed: bool


def gibbs_sampling(
    net: BayesNet,
    query: str,
    evidence: Evidence | None = None,
    n_samples: int = 10_000,
    rng: RandomSource = None,
    blocks: Blocks = "auto",
    burn_in: int = 50,
    progress: Progress | None = None,
) -> GibbsPosterior:
    """Estimate p(query | e) by the share of sweeps that independent chains spend in each state.

    ``n_samples`` is the total over about √n_samples chains, each after ``burn_in`` sweeps. The
    spread of the chains' own estimates gives the standard error, so autocorrelation is counted.
    Tightly tied variables are redrawn together, so a deterministic node cannot trap a chain. If
    those blocks are too large, each table's variables form a block, and chains that then fail to
    mix are an error. With ``blocks="single"`` they get a wide error bar and ``mixed=False``.

    >>> from course.examples.networks import asia
    >>> answer = gibbs_sampling(asia(), "tub", {"asia": "yes", "dysp": "yes"}, 20_000, rng=0)
    >>> abs(answer["yes"] - 0.08775) < 3 * answer.standard_error["yes"]
    True
    """
    n = as_count(n_samples, "n_samples", minimum=2, maximum=MAX_SAMPLES)
    burn_in = as_count(burn_in, "burn_in", minimum=0, maximum=MAX_SAMPLES)
    chains, generator = _Chains(net, [query], evidence, blocks), np.random.default_rng(rng)
    n_chains = min(n, max(FEWEST_CHAINS, math.isqrt(n)))
    n_sweeps = math.ceil(n / n_chains)
    state = chains.starts(n_chains, generator)

    # A chain that may be trapped is watched in every variable, not in the query alone.
    watched = [query] if chains.untrappable else list(state)
    visits = {name: np.zeros((n_chains, len(net.states[name]))) for name in watched}
    for t, now in zip(range(-burn_in, n_sweeps), chains.sweeps(state, generator)):
        counted = np.arange(min(n_chains, n - t * n_chains) if t >= 0 else 0)
        for name in watched:
            visits[name][counted, now[name][counted]] += 1
        if progress:
            progress(burn_in + t + 1, burn_in + n_sweeps)

    stuck = [] if chains.untrappable else [name for name in watched if _unmixed(visits[name])]
    if stuck and blocks == "auto":
        raise ValueError(
            f"The chains did not mix in {stuck[:5]}, and larger blocks would not fit in memory. "
            "Raise n_samples and burn_in, or use likelihood_weighting."
        )
    p, spread = _mean_and_spread(visits[query])
    variance = spread if stuck else spread / n_chains
    size = min(n, float(p @ (1 - p) / variance.sum())) if variance.any() else n
    error = np.sqrt(variance + (UNLUCKY / (UNLUCKY + size) * np.maximum(p, 1 - p)) ** 2)
    error = np.minimum(error, 0.5) * (query not in chains.observed)
    answer = GibbsPosterior(net, query, p, error, n, size)
    answer.blocks, answer.mixed = chains.blocks, not stuck
    return answer


def _mean_and_spread(visits: Array) -> tuple[Array, Array]:
    """From counts (chain, state): the pooled shares, and the variance of the chains' own shares."""
    shares = visits / visits.sum(axis=1, keepdims=True)
    return visits.sum(axis=0) / visits.sum(), shares.var(axis=0, ddof=1)


def _unmixed(visits: Array) -> bool:
    p, spread = _mean_and_spread(visits)
    return bool((spread > UNMIXED * p * (1 - p)).any())

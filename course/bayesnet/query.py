"""What every single query does: enter the evidence, prune, carry out a plan and normalise."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

import numpy as np

from course._logs import condition
from course._types import Array
from course.bayesnet.factor import Evidence
from course.bayesnet.logtables import (
    LogTable,
    known_indices,
    log_tables,
    multiply,
    sum_onto,
)
from course.bayesnet.network import BayesNet, Network, check_network
from course.bayesnet.ordering import as_graph
from course.bayesnet.plans import Product, Scope
from course.bayesnet.posterior import ImpossibleEvidence, Posterior

#: Given a network, its tables' variables and the variables to keep, returns a plan.
Planner: TypeAlias = Callable[[Network, list[Scope], Scope], list[Product]]
#: Is shown the tables that are multiplied, and the table that replaces them.
Watcher: TypeAlias = Callable[[list[LogTable], LogTable], None]


def answer(
    net: Network,
    query: str,
    evidence: Evidence | None,
    planner: Planner,
    prune: bool = True,
    watch: Watcher | None = None,
) -> Posterior:
    """Return p(query | evidence), with the products and sums in the order the planner gives."""
    check_network(net)
    net.check_variable(query)
    observed = net.evidence_indices(evidence)
    known = known_indices(net, observed)
    tables = log_tables(without_barren(net, [query, *observed]) if prune else net.tables, known)
    target = () if query in known else (query,)
    if prune:
        tables = _without_cut_off(tables, target)
    left = carry_out(planner(net, [table.variables for table in tables], target), tables, watch)
    product = multiply(left, target)
    if product.max() == -np.inf:
        raise ImpossibleEvidence.of(evidence)
    if watch:
        watch(left, LogTable(target, product))
    states = net.states[query]
    probabilities = condition(product)[0] if target else np.arange(len(states)) == known[query]
    return Posterior(query, states, probabilities)


def carry_out(
    plan: list[Product], tables: list[LogTable], watch: Watcher | None = None
) -> list[LogTable]:
    """Replace tables by their summed product, step by step, and return the tables left over."""
    pool = dict(enumerate(tables))
    for number, step in enumerate(plan, start=len(tables)):
        inputs = [pool.pop(i) for i in step.inputs]
        pool[number] = sum_onto(inputs, step.kept)
        if watch:
            watch(inputs, pool[number])
    return list(pool.values())


def without_barren(net: Network, names: Iterable[str]) -> list[tuple[Scope, Array]]:
    """Return the tables of these variables and their ancestors. The others would sum to 1."""
    if not isinstance(net, BayesNet):
        return net.tables
    needed = net.ancestral_set(names)
    return [(scope, table) for scope, table in net.tables if scope[-1] in needed]


def _without_cut_off(tables: list[LogTable], target: Scope) -> list[LogTable]:
    """Drop the tables that the evidence cuts off from the target, since they only scale the answer.

    A cut-off part with a zero in it stays, because it may show that the evidence is impossible.
    """
    graph = as_graph([table.variables for table in tables])
    needed: set[str] = set()

    def spread_from(start: Scope) -> None:
        waiting = set(start)
        while waiting:
            needed.add(v := waiting.pop())
            waiting |= graph[v] - needed

    spread_from(target)
    for table in tables:
        if needed.isdisjoint(table.variables) and table.values.min() == -np.inf:
            spread_from(table.variables)
    return [t for t in tables if not needed.isdisjoint(t.variables) or t.values.min() == -np.inf]

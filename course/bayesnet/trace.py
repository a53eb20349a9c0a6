"""A record of one query, product by product, for lessons and explorers to replay."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from course._display import html_table
from course.bayesnet.factor import MAX_TABLE_SIZE, Evidence, Factor, merged_states
from course.bayesnet.logtables import LogTable
from course.bayesnet.network import Network
from course.bayesnet.plans import bucket_plan, factoring_plan
from course.bayesnet.posterior import Posterior
from course.bayesnet.query import Planner, answer


@dataclass(frozen=True)
class Step:
    """The factors ``inputs`` are multiplied, and summing leaves ``result`` in their place."""

    inputs: list[Factor]
    result: Factor

    @property
    def summed_out(self) -> tuple[str, ...]:
        return tuple(v for v in merged_states(self.inputs) if v not in self.result.states)

    @property
    def size(self) -> int:
        """The number of entries in the product."""
        return math.prod(map(len, merged_states(self.inputs).values()))

    @property
    def multiplications(self) -> int:
        """Formed entry by entry, a product of k factors takes k - 1 multiplications for each."""
        return self.size * len(self.inputs[1:])

    def __str__(self) -> str:
        total = f"Σ_{','.join(self.summed_out)} " if self.summed_out else ""
        return f"{total}{' '.join(map(_label, self.inputs)) or 1} = {_label(self.result)}"


@dataclass(frozen=True, repr=False)
class Trace:
    """The ``steps`` that led to a ``posterior``. The last multiplies whatever was left over.

    A step's result is the very object that a later step has among its inputs. The factors are
    plain numbers, for reading; the posterior was computed from their logs.
    """

    steps: list[Step]
    posterior: Posterior

    @property
    def factors(self) -> list[Factor]:
        """The factors at the start: after pruning, and with the evidence entered."""
        made = {step.result for step in self.steps}
        return [factor for step in self.steps for factor in step.inputs if factor not in made]

    @property
    def order(self) -> list[str]:
        """The variables, as they were summed out."""
        return [v for step in self.steps for v in step.summed_out]

    @property
    def largest_table(self) -> int:
        return max(step.size for step in self.steps)

    @property
    def multiplications(self) -> int:
        return sum(step.multiplications for step in self.steps)

    def __repr__(self) -> str:
        return "\n".join(map(str, [*self.steps, self.posterior]))

    def _repr_html_(self) -> str:
        rows = [[number, step, step.size] for number, step in enumerate(self.steps, start=1)]
        return html_table(["step", "product and sum", "entries"], rows, str(self.posterior))


def elimination_trace(
    net: Network,
    query: str,
    evidence: Evidence | None = None,
    *,
    order: Iterable[str] | None = None,
    prune: bool = True,
    max_size: int = MAX_TABLE_SIZE,
) -> Trace:
    """Run `variable_elimination` and record it. With ``prune=False`` every table takes part.

    >>> from course.examples.networks import asia
    >>> elimination_trace(asia(), "tub")
    Σ_asia φ(asia) φ(asia, tub) = φ(tub)
    φ(tub) = φ(tub)
    Posterior of tub: yes 0.0104, no 0.9896
    """
    planner = partial(bucket_plan, order=order, max_size=max_size)
    return _record(net, query, evidence, planner, prune)


def factoring_trace(
    net: Network,
    query: str,
    evidence: Evidence | None = None,
    *,
    prune: bool = True,
    max_size: int = MAX_TABLE_SIZE,
) -> Trace:
    """Run `symbolic_inference` and record it. With ``prune=False`` every table takes part."""
    return _record(net, query, evidence, partial(factoring_plan, max_size=max_size), prune)


def _record(
    net: Network, query: str, evidence: Evidence | None, planner: Planner, prune: bool
) -> Trace:
    steps: list[Step] = []
    made: dict[int, Factor] = {}

    def watch(inputs: list[LogTable], result: LogTable) -> None:
        factors = [made.pop(id(t)) if id(t) in made else t.factor(net) for t in inputs]
        made[id(result)] = result.factor(net)
        steps.append(Step(factors, made[id(result)]))

    return Trace(steps, answer(net, query, evidence, planner, prune, watch))


def _label(factor: Factor) -> str:
    return f"φ({', '.join(factor.variables)})"

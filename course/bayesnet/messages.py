"""What message passing returns: every posterior at once, and the messages that were sent."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from course._display import html_table
from course.bayesnet.factor import Factor
from course.bayesnet.posterior import Posterior


class Message(NamedTuple):
    """A factor, scaled to sum to 1, sent from one node (or clique, by number) to its neighbour."""

    sender: Any
    receiver: Any
    factor: Factor


class Marginals(dict[str, Posterior]):
    """Maps each unobserved variable to its posterior."""

    def __missing__(self, name: str) -> Posterior:
        raise KeyError(f"{name!r} is not among the unobserved variables, which are {list(self)}.")

    def _note(self) -> str:
        return ""

    def __repr__(self) -> str:
        return "\n".join([*map(repr, self.values()), self._note()]).strip()

    def _repr_html_(self) -> str:
        rows = [
            [name, ", ".join(f"{state}: {p:.4g}" for state, p in posterior.items())]
            for name, posterior in self.items()
        ]
        return html_table(["variable", "posterior"], rows, self._note())


class Propagation(Marginals):
    """The posteriors, with the ``messages`` that produced them in the order they were sent."""

    def __init__(self, marginals: Mapping[str, Posterior], messages: Sequence[Message]) -> None:
        super().__init__(marginals)
        self.messages = list(messages)


class LoopyPropagation(Propagation):
    """Approximate posteriors. ``history`` has them after each sweep; ``messages`` is the last's."""

    def __init__(
        self, history: Sequence[Marginals], messages: Sequence[Message], converged: bool
    ) -> None:
        super().__init__(history[-1], messages)
        self.history = list(history)
        self.converged = converged

    def _note(self) -> str:
        outcome = "settled" if self.converged else "had NOT settled"
        return f"Approximate: the messages {outcome} after sweep {len(self.history)}."

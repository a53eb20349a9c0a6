"""What a query returns, and what it raises when there is nothing to return."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from course._display import html_table
from course.bayesnet.factor import Evidence, State


class ImpossibleEvidence(ValueError):
    """The evidence has probability 0 (or a sampler never met it), so nothing follows from it."""

    @classmethod
    def of(cls, evidence: Evidence | None) -> "ImpossibleEvidence":
        """The error that an exact method raises."""
        if not evidence:
            return cls("The factors give every assignment weight 0, so all are impossible.")
        return cls(f"The evidence is impossible: {dict(evidence)} has probability 0.")


class Posterior(Mapping[State, float]):
    """One variable's distribution: maps each state to its probability.

    ``probabilities`` holds the same numbers as an array, in the order of ``states``. In a
    sampler's answer ``standard_error`` maps each state to its error; in an exact one it is None.

    >>> Posterior("rain", ["yes", "no"], [0.25, 0.75])["yes"]
    0.25
    >>> Posterior("rain", ["yes", "no"], [0.25, 0.75], standard_error=[0.01, 0.01])
    Posterior of rain: yes 0.25 ± 0.01, no 0.75 ± 0.01
    """

    def __init__(
        self,
        variable: str,
        states: Sequence[State],
        probabilities: ArrayLike,
        standard_error: ArrayLike | None = None,
    ) -> None:
        self.variable = variable
        self.states = tuple(states)
        self.probabilities = np.asarray(probabilities, dtype=float)
        self._by_state = dict(zip(self.states, self.probabilities.tolist(), strict=True))
        self.standard_error: dict[State, float] | None = None
        if standard_error is not None:
            errors = np.asarray(standard_error, dtype=float).tolist()
            self.standard_error = dict(zip(self.states, errors, strict=True))

    def __getitem__(self, state: State) -> float:
        if state not in self._by_state:
            raise KeyError(
                f"{self.variable!r} has no state {state!r}. Its states are {list(self.states)}."
            )
        return self._by_state[state]

    def __iter__(self) -> Iterator[State]:
        return iter(self.states)

    def __len__(self) -> int:
        return len(self.states)

    def _text(self, state: State) -> str:
        error = f" ± {self.standard_error[state]:.2g}" if self.standard_error else ""
        return f"{self[state]:.4g}{error}"

    def __repr__(self) -> str:
        return f"Posterior of {self.variable}: " + ", ".join(f"{s} {self._text(s)}" for s in self)

    def _repr_html_(self) -> str:
        return html_table([self.variable, "probability"], [[str(s), self._text(s)] for s in self])

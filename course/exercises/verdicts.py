"""What a check can say of an answer, and how values appear in its messages."""

from textwrap import indent

import numpy as np


class WrongAnswer(AssertionError):
    """The first line names the mistake, in the same words for every input; details follow.

    >>> print(WrongAnswer("The rows do not sum to 1.", got=[0.5, 0.25]))
    The rows do not sum to 1.
      got: [0.5, 0.25]
    """

    def __init__(self, mistake: str, **details: object) -> None:
        super().__init__(mistake)
        self.mistake = mistake
        self.details = {name.replace("_", " "): show(value) for name, value in details.items()}

    def __str__(self) -> str:
        lines = [self.mistake]
        for name, text in self.details.items():
            lines.append(
                f"  {name}:" + (f"\n{indent(text, '    ')}" if "\n" in text else f" {text}")
            )
        return "\n".join(lines)

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback."""
        return f"Not yet. {self}".splitlines()


class NotAttempted(WrongAnswer):
    """The stub is as the lesson gave it."""


def show(value: object, limit: int = 600) -> str:
    """Write a value briefly. Text is taken to be a description and stays as it is."""
    text = value if isinstance(value, str) else _literal(value)
    return text if len(text) <= limit else text[:limit] + " ..."


def _literal(value: object) -> str:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return repr(float(f"{value:.6g}"))
    if isinstance(value, np.ndarray):
        return np.array2string(value, precision=5, threshold=40, separator=", ")
    if isinstance(value, np.random.Generator):
        return "rng"
    if isinstance(value, list):
        return "[" + ", ".join(map(_literal, value[:200])) + "]"
    if type(value) is tuple:
        return "(" + ", ".join(map(_literal, value[:200])) + ("," if len(value) == 1 else "") + ")"
    if isinstance(value, set | frozenset) and value:
        return "{" + ", ".join(sorted(map(_literal, value))) + "}"
    if type(value) is dict:
        return "{" + ", ".join(f"{_literal(k)}: {_literal(v)}" for k, v in value.items()) + "}"
    return str(getattr(value, "__name__", "")) or repr(value)

"""Reading what an answer returned, and comparing it with what is right."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course._types import Array
from course.exercises.verdicts import WrongAnswer


def numbers(value: Any, shape: tuple[int, ...] | None = None, what: str = "Your result") -> Array:
    """Return a list, an array or a number as floats, of the given shape if one is given."""
    try:
        array = np.array(value)
        if array.dtype.kind in "US" or value is None:
            raise ValueError
        array = np.real_if_close(array.astype(complex), tol=1e-9).astype(float, casting="safe")
    except (TypeError, ValueError):
        message = f"{what} should hold real numbers only, in rows of one length."
        raise WrongAnswer(message, got=repr(value) if isinstance(value, str) else value) from None
    if shape is not None and array.shape != shape:
        raise WrongAnswer(f"{what} has the wrong shape.", got=array.shape, expected=shape)
    return array


def number(value: Any, what: str = "Your result") -> float:
    """Return one number; an array of one element serves."""
    array = numbers(value, what=what)
    if array.size != 1:
        raise WrongAnswer(f"{what} should be one number.", got=value)
    return array.item()


def parts(value: Any, *names: str) -> tuple[Any, ...]:
    """Unpack an answer that should be, say, the pair ``(estimate, standard_error)``."""
    is_sequence = isinstance(value, tuple | list) or (isinstance(value, np.ndarray) and value.ndim)
    if not is_sequence or len(value) != len(names):
        raise WrongAnswer(f"Return {len(names)} things: {', '.join(names)}.", got=value)
    return tuple(value)


def close(got: ArrayLike, expected: ArrayLike, rtol: float = 1e-6, atol: float = 1e-10) -> bool:
    """Whether two arrays have one shape and nearly the same values."""
    return np.shape(got) == np.shape(expected) and np.allclose(got, expected, rtol, atol)


def expect(
    got: Any,
    expected: ArrayLike,
    mistakes: Mapping[str, ArrayLike] | None = None,
    *,
    what: str = "Your result",
    rtol: float = 1e-6,
    atol: float = 1e-10,
    **details: object,
) -> None:
    """Require ``got`` to equal ``expected``. ``mistakes`` maps a message to what it would give.

    >>> expect(4.0, 2.0, {"That is the variance.": 4.0})
    Traceback (most recent call last):
    course.exercises.verdicts.WrongAnswer: That is the variance.
      got: 4.0
      expected: 2.0
    """
    value = number(got, what) if np.ndim(expected) == 0 else numbers(got, what=what)
    if close(value, expected, rtol, atol):
        return
    named = [text for text, wrong in (mistakes or {}).items() if close(value, wrong, rtol, atol)]
    if not named:
        numbers(value, np.shape(expected), what)
    message = named[0] if named else f"{what} is not what it should be."
    raise WrongAnswer(message, **details, got=value, expected=expected)


def expect_unseen(
    got: Any, expected: float, mistakes: Mapping[str, float], hint: str, rtol: float = 0.01
) -> None:
    """Like `expect`, for a number to be worked out: the message never gives it away."""
    value = number(got, "Your answer")
    if not close(value, expected, rtol, 0):
        named = (text for text, wrong in mistakes.items() if close(value, wrong, rtol, 0))
        raise WrongAnswer(next(named, hint), got=value)


def expect_choice(got: Any, right: str, wrong: Mapping[str, str]) -> None:
    """Judge a multiple-choice answer. ``wrong`` maps each other option to why it fails."""
    chosen = got.strip(" ().").lower() if isinstance(got, str) else None
    if chosen != right:
        options = ", ".join(f'"{option}"' for option in sorted([right, *wrong]))
        raise WrongAnswer(wrong.get(chosen or "", f"Answer with one of {options}, in quotes."))

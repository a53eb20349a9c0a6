"""Calling a learner's function on a check's behalf."""

import inspect
import sys
import traceback
from collections.abc import Callable, Sequence
from types import FrameType
from typing import Any

import numpy as np

from course.exercises.verdicts import NotAttempted, WrongAnswer, show


class Attempt:
    """A learner's function, called as usual, whose failures become helpful messages.

    It gets its own copy of any array, list, set or dict, so it cannot spoil a check's inputs;
    those copies stay in ``arguments``, for a check that cares whether they were changed.
    ``forbidden`` holds the library functions that would do the exercise for it.
    """

    def __init__(self, function: Callable[..., Any], forbidden: Sequence[Callable] = ()) -> None:
        self.function = function
        self.arguments: tuple[Any, ...] = ()
        self._forbidden = {inspect.unwrap(f).__code__ for f in forbidden}
        self._last: tuple[tuple[Any, ...], dict[str, Any]] | None = None
        self._borrowed: str | None = None

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        watch = self._forbidden and self._last is None  # watching is slow: the first call only
        self._last = args, kwargs
        self.arguments = _copied(args)
        profiler = sys.getprofile()
        try:
            if watch:
                sys.setprofile(self._watch)
            result = self.function(*self.arguments, **_copied(kwargs))
        except WrongAnswer:
            raise  # from a function that the check handed in
        except NotImplementedError:
            raise NotAttempted("Replace `raise NotImplementedError()` with your code.") from None
        except (Exception, SystemExit) as error:
            raise _explain(error) from None
        finally:
            if watch:
                sys.setprofile(profiler)
        if self._borrowed:
            raise WrongAnswer(
                "Write this one yourself: your answer hands the job to the library.",
                it_calls=self._borrowed,
            )
        if result is None:
            raise WrongAnswer("Your function returned None. Is a `return` missing?")
        return result

    @property
    def last_call(self) -> str | None:
        """The latest call, written out."""
        if self._last is None:
            return None
        args, kwargs = self._last
        parts = [repr(a) if isinstance(a, str) else show(a) for a in args]
        parts += [f"{name}={show(value)}" for name, value in kwargs.items()]
        name = getattr(self.function, "__name__", "your function")
        if any("\n" in part for part in parts):
            return f"{name}(\n" + ",\n".join(parts) + ")"
        return f"{name}({', '.join(parts)})"

    def _watch(self, frame: FrameType, event: str, _: object) -> None:
        if event == "call" and frame.f_code in self._forbidden:
            self._borrowed = self._borrowed or frame.f_code.co_qualname


def _copied(value: Any) -> Any:
    if isinstance(value, np.ndarray) or type(value) is set:
        return value.copy()
    if type(value) in (list, tuple):
        return type(value)(map(_copied, value))
    if type(value) is dict:
        return {key: _copied(item) for key, item in value.items()}
    return value


def _explain(error: BaseException) -> WrongAnswer:
    """Point at the last line of the learner's own file that the error passed through."""
    frames = traceback.extract_tb(error.__traceback__)[1:]
    if not frames:
        return WrongAnswer(
            "Your function could not be called. Keep the arguments that the exercise gives.",
            error=str(error),
        )
    frame = [f for f in frames if f.filename == frames[0].filename][-1]
    return WrongAnswer(
        f"Your code raised {type(error).__name__}.",
        error=str(error),
        where=f"line {frame.lineno}, in {frame.name}: {frame.line}",
    )

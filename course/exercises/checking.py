"""`check`, and the register of exercises behind it."""

import inspect
import io
import json
import os
import re
import warnings
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np

from course._shipped import LESSONS
from course.exercises.attempt import Attempt
from course.exercises.verdicts import NotAttempted, WrongAnswer, show

Judge = Callable[[Any, np.random.Generator], None]


@dataclass(frozen=True)
class Exercise:
    judge: Judge
    is_function: bool
    forbidden: Sequence[Callable]


_EXERCISES: dict[str, Exercise] = {}


def exercise(
    name: str, *, function: bool = True, forbid: Sequence[Callable] = ()
) -> Callable[[Judge], Judge]:
    """Register ``judge(answer, rng)``, which raises `WrongAnswer` unless the answer is right.

    A function reaches the judge wrapped in an `Attempt`; pass ``function=False`` for a value.
    """

    def register(judge: Judge) -> Judge:
        _EXERCISES[name] = Exercise(judge, function, forbid)
        return judge

    return register


def check(name: str, answer: object) -> None:
    """Say whether an answer is right, and raise `WrongAnswer` with the reason if it is not.

    An untouched stub only gets a note, so that Run All reaches the end of a fresh lesson.
    A grader sets ``NBGRADER_EXECUTION`` to make that an error too, and ``COURSE_CHECK_SEED``
    to have other inputs drawn.

    >>> check("01-samples-needed", ...)
    Not attempted: 01-samples-needed. Put your answer in the cell above, then run both cells.
    """
    try:
        _judge(_find(name), answer)
    except WrongAnswer as verdict:
        if not isinstance(verdict, NotAttempted) and not _is_starter_code(name, answer):
            raise verdict from None
        note = f"Not attempted: {name}. Put your answer in the cell above, then run both cells."
        if os.environ.get("NBGRADER_EXECUTION"):
            raise NotAttempted(f"Not attempted: {name}.") from None
        print(note)
    else:
        print(f"Correct: {name}")


def _find(name: str) -> Exercise:
    """Exercise ``03-...`` is registered by importing ``lesson03``."""
    number = str(name)[:2]
    module = f"course.exercises.lesson{number}"
    if re.fullmatch(r"\d\d", number) and find_spec(module):
        import_module(module)
    if name not in _EXERCISES:
        known = ", ".join(n for n in _EXERCISES if n.startswith(f"{number}-"))
        hint = f"That lesson has {known}." if known else "Names look like '01-darts'."
        raise ValueError(f"There is no exercise {name!r}. {hint}")
    return _EXERCISES[name]


def _judge(task: Exercise, answer: Any) -> None:
    if _has_blank(answer):
        raise NotAttempted("Replace `...` with your answer.")
    if task.is_function:
        if not callable(answer):
            raise WrongAnswer("Pass the function itself, with no brackets after it.", got=answer)
        answer = Attempt(answer, task.forbidden)
    rng = np.random.default_rng(int(os.environ.get("COURSE_CHECK_SEED", 0)))
    printed = io.StringIO()
    try:
        with warnings.catch_warnings(), redirect_stdout(printed), redirect_stderr(printed):
            warnings.simplefilter("ignore")
            task.judge(answer, rng)
    except WrongAnswer as verdict:
        if task.is_function and answer.last_call:
            verdict.details["call"] = answer.last_call
        if lines := printed.getvalue().splitlines():
            verdict.details["your code last printed"] = show("\n".join(lines[-5:]))
        raise


def _has_blank(answer: object) -> bool:
    """Whether the answer is ``...``, or a collection of nothing else."""
    if type(answer) is dict:
        answer = list(answer.values())
    if isinstance(answer, list | tuple):
        return bool(answer) and all(item is ... for item in answer)
    return answer is ...


def _is_starter_code(name: str, answer: Any) -> bool:
    """Whether a function, such as one with a planted bug, still reads as the lesson gave it."""
    try:
        source = inspect.getsource(answer).strip()
    except (OSError, TypeError):
        return False
    return any(
        cell.get("id") == f"{name}-answer" and "".join(cell["source"]).strip().endswith(source)
        for path in LESSONS.glob(f"{name[:2]}_*.ipynb")
        for cell in json.loads(path.read_text(encoding="utf-8"))["cells"]
    )

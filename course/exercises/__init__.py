"""Checks for the exercises. A lesson calls ``check("01-darts", darts)``."""

from course.exercises.checking import check
from course.exercises.verdicts import NotAttempted, WrongAnswer

__all__ = ["NotAttempted", "WrongAnswer", "check"]

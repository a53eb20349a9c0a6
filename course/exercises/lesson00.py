"""The start page's practice check."""

from numpy.random import Generator

from course.exercises.attempt import Attempt
from course.exercises.checking import exercise
from course.exercises.compare import expect


@exercise("00-share")
def share(answer: Attempt, rng: Generator) -> None:
    for n in (6, 11):
        values = rng.permutation(n) + rng.integers(1, 9)
        limit = int(values.min() + rng.integers(3, n - 1))
        count = (values > limit).sum()
        mistakes = {
            "That is how many there are. Divide by the number of values.": count,
            "A value equal to the limit is not above it.": (count + 1) / n,
            "That is a percentage. Return a share between 0 and 1.": 100 * count / n,
        }
        expect(answer(values, limit), count / n, mistakes)

"""What every lesson's tests of right and wrong answers share."""

import pytest

from course.exercises import WrongAnswer, check

SEEDS = (0, 1, 2)


def _check(name, answer, seed):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COURSE_CHECK_SEED", str(seed))
        patch.setenv("NBGRADER_EXECUTION", "autograde")  # so that nothing passes as "not attempted"
        check(name, answer)


def assert_right(name, answer):
    for seed in SEEDS:
        _check(name, answer, seed)


def assert_wrong(name, answer, words):
    """The answer is refused under every seed, with ``words`` in the line that names the mistake."""
    for seed in SEEDS:
        with pytest.raises(WrongAnswer) as caught:
            _check(name, answer, seed)
        assert words in caught.value.mistake, f"seed {seed}: {caught.value}"

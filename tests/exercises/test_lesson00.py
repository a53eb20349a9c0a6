import pytest

from tests.exercises.support import assert_right, assert_wrong


def test_a_loop_passes():
    assert_right("00-share", lambda values, limit: sum(v > limit for v in values) / len(values))


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda values, limit: (values > limit).sum(), "Divide"),
        (lambda values, limit: (values >= limit).mean(), "not above"),
        (lambda values, limit: 100 * (values > limit).mean(), "percentage"),
    ],
)
def test_wrong_answers_are_named(answer, words):
    assert_wrong("00-share", answer, words)

import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from course.exercises import NotAttempted, WrongAnswer, chance, check
from course.exercises.compare import numbers


def stub(values, limit):
    raise NotImplementedError()


def verdict(answer, name="00-share"):
    with pytest.raises(WrongAnswer) as caught:
        check(name, answer)
    return "\n".join(caught.value._render_traceback_())


def test_a_right_answer_gets_one_line_whatever_it_prints_warns_or_overwrites(capsys):
    def noisy(values, limit):
        print("debugging")
        warnings.warn("harmless", stacklevel=1)
        share = np.mean(values > limit)
        values[:] = 0
        return share

    assert check("00-share", noisy) is None
    assert capsys.readouterr() == ("Correct: 00-share\n", "")


@pytest.mark.parametrize(("name", "answer"), [("00-share", stub), ("01-interval", ...)])
def test_a_stub_gets_a_note_unless_it_is_being_graded(name, answer, capsys, monkeypatch):
    check(name, answer)
    assert capsys.readouterr().out.startswith(f"Not attempted: {name}.")
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    with pytest.raises(NotAttempted):
        check(name, answer)


def test_an_error_points_at_the_learners_line_and_shows_their_output():
    def faulty(values, limit):
        print("got this far")
        return np.reshape(values, (99, 99))

    text = verdict(faulty)
    assert "raised ValueError" in text
    assert "in faulty: return np.reshape(values, (99, 99))" in text
    assert "got this far" in text


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda values, limit: None, "`return` missing"),
        (lambda values: 0, "Keep the arguments"),
        (lambda values, limit: "half", "real numbers"),
        (lambda values, limit: values, "one number"),
        (lambda values, limit: np.nan, "not what it should be"),
        (0.5, "the function itself"),
    ],
)
def test_malformed_answers_are_explained(answer, words):
    assert words in verdict(answer)


def test_inputs_are_fixed_until_a_grader_gives_a_seed(monkeypatch):
    first = verdict(lambda values, limit: -1)
    assert verdict(lambda values, limit: -1) == first
    monkeypatch.setenv("COURSE_CHECK_SEED", "7")
    assert verdict(lambda values, limit: -1) != first


@pytest.mark.parametrize(("name", "hint"), [("01-dart", "01-darts"), ("99-x", "Names look like")])
def test_an_unknown_name_is_told_the_known_ones(name, hint):
    with pytest.raises(ValueError, match=hint):
        check(name, 1)


@given(st.recursive(st.none() | st.floats() | st.integers() | st.text(), st.lists, max_leaves=6))
def test_any_value_is_read_as_numbers_or_refused_with_a_verdict(value):
    try:
        assert numbers(value).dtype == float
    except WrongAnswer as refusal:
        assert "real numbers" in refusal.mistake


@pytest.mark.parametrize(("n", "p"), [(50, 0.5), (2000, 0.01), (10_000, 0.3)])
def test_counts_reject_a_right_answer_less_often_than_stated(n, p):
    refused = [k for k in range(n + 1) if not chance.counts_fit([k], [p], n)]
    assert chance.FALSE_ALARM / 100 < stats.binom.pmf(refused, n, p).sum() <= chance.FALSE_ALARM


def test_the_statistical_tests_pass_the_truth_and_catch_a_small_shift():
    x = np.random.default_rng(0).standard_normal(20_000)
    for shift, fits in [(0, True), (0.1, False)]:
        assert chance.distribution_fits(x + shift, stats.norm.cdf) is fits
        assert chance.mean_fits(x.mean() + shift, 0, len(x) ** -0.5) is fits
        assert chance.spread_fits(x * (1 + shift), 1) is fits
        assert chance.events_fit(x + shift > 0, np.full(len(x), 0.5)) is fits

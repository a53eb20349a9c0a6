import numpy as np
import pytest

from course.bayesnet import Factor

A, B, C = ["a0", "a1"], ["b0", "b1", "b2"], ["c0", "c1", "c2", "c3"]
AB = Factor({"A": A, "B": B}, np.arange(6).reshape(2, 3))
CB = Factor({"C": C, "B": B}, np.arange(12).reshape(4, 3) + 1)


def test_product_matches_axes_by_name():
    assert (AB * CB).variables == ("A", "B", "C")
    assert (AB * CB).values == pytest.approx(np.einsum("ab,cb->abc", AB.values, CB.values))


def test_summing_and_observing_drop_axes():
    assert (AB * CB).sum_out("B").values == pytest.approx(AB.values @ CB.values.T)
    assert AB.observe({"B": "b2", "C": "c0"}).values.tolist() == [2, 5]
    assert (AB.sum_out("B", "A") * AB.observe({"A": "a1", "B": "b0"})).values == 45


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Factor(["A"], [1, 2]), "must map"),
        (lambda: Factor({"A": A}, [1, 2, 3]), r"shape \(2,\)"),
        (lambda: Factor({"A": A}, [1, np.nan]), "NaN"),
        (lambda: Factor({"A": A}, [0, 0]).normalise(), "0 everywhere"),
        (lambda: AB.sum_out("C"), r"\['A', 'B'\]"),
        (lambda: AB.observe({"A": 0}), r"\['a0', 'a1'\]"),
    ],
)
def test_bad_input_names_its_cause(build, message):
    with pytest.raises(ValueError, match=message):
        build()

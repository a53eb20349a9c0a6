import pytest
from nbformat.v4 import new_output

from course.classroom.derive import derive_lesson, worked_answer
from course.classroom.errors import CourseError
from course.classroom.notebooks import notebook_bytes
from tests.classroom.samples import answer, cell_of, check, code, notebook, text, worked

BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"
PLANTED = f"def f(x):\n    {BEGIN}\n    #| if x:\n    #|     return 0\n    return 1\n    {END}"


@pytest.mark.parametrize(
    ("source", "stub"),
    [
        (
            f"def f(x):\n    {BEGIN}\n    return x\n    {END}",
            "def f(x):\n    # YOUR CODE HERE\n    raise NotImplementedError()",
        ),
        (f"{BEGIN}\nimport math\nstep = 1\na, b = step, 2\n{END}", "a = ...\nb = ..."),
        (f"{BEGIN}\nc = 1\n{END}\na = [c]", "c = ...\na = [c]"),
        (PLANTED, "def f(x):\n    if x:\n        return 0"),
        ("a = 3", "a = ..."),
        ("print(3)", "# YOUR CODE HERE\nraise NotImplementedError()"),
    ],
)
def test_stubs(source, stub):
    solution = notebook(answer(source, "x"), check("check('step', (a, b, f, math.pi))", "x"))
    assert derive_lesson(solution).cells[0].source == stub


def test_a_worked_answer_has_no_markers_or_starter_code():
    assert worked_answer(answer(PLANTED, "x")) == "def f(x):\n    return 1"


def test_no_text_gives_an_answer_away():
    solution = worked()
    picture = answer("It is ![](attachment:a.png), the secret.", "essay", text)
    picture.attachments = {"a.png": {"image/png": "secret"}}
    solution.cells += [
        picture,
        answer(f"Because\n{BEGIN}\nsecret\n{END}", "reason", text),
        check("assert 1\n### BEGIN HIDDEN TESTS\nassert 'secret'\n### END HIDDEN TESTS", "more"),
        text("Prove it.\n=== BEGIN MARK SCHEME ===\nsecret\n=== END MARK SCHEME ===", "task"),
    ]
    lesson = derive_lesson(solution)
    assert b"secret" not in notebook_bytes(lesson)
    assert b"secret" in notebook_bytes(solution)
    assert cell_of(lesson, "more").source == "assert 1"
    assert cell_of(lesson, "reason-answer").source == "Because\nYOUR ANSWER HERE"


@pytest.mark.parametrize(
    ("sources", "kept"),
    [
        (["print(total)"], False),
        (["twice = double(3)", "print(twice)"], False),
        (["total += 1", "total"], False),
        (["def show():\n    print(total)", "show()"], False),
        (["double??"], False),
        (["%time double(2)"], False),
        (["total = 5\nprint(total)"], True),
        (["for total in range(3):\n    print(total)"], True),
        (["print([total for total in range(3)], math.pi)"], True),
    ],
)
def test_outputs_are_cleared_only_where_they_depend_on_an_answer(sources, kept):
    solution = worked()
    solution.cells += [code(source, f"extra{i}") for i, source in enumerate(sources)]
    solution.cells[-1].outputs = [new_output("stream", text="shown")]
    assert bool(derive_lesson(solution).cells[-1].outputs) == kept


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (answer(f"{BEGIN}\na = 1", "x"), "do not pair up"),
        (answer(f"a = 1\n{END}", "x"), "do not pair up"),
        (answer(f"{BEGIN}\n{BEGIN}\na = 1\n{END}", "x"), "do not pair up"),
        (code(f"{BEGIN}\na = 1\n{END}", "x"), "not an answer cell"),
    ],
)
def test_misplaced_markers_are_refused(cell, message):
    with pytest.raises(CourseError, match=message):
        derive_lesson(notebook(cell))

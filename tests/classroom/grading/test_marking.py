"""One notebook at a time, in a real kernel, against an instructor's own master."""

import pytest

from course.classroom.grading import marking
from course.classroom.grading.master import Master
from course.classroom.grading.matching import Work
from course.classroom.grading.session import Conditions
from course.classroom.notebooks import parse_notebook, write_notebook
from tests.classroom.grading.handins import MEAN, Copy, homework, write_files
from tests.classroom.samples import answer, check, code, notebook, text

RIGHT = "def squares(n):\n    return [i * i for i in range(1, n + 1)]"


@pytest.fixture
def mark(tmp_path):
    def mark(copy, only=(), files=None, timeout=30):
        write_notebook(tmp_path / "master.ipynb", copy.master)
        master = Master(tmp_path / "master.ipynb")
        work = Work(master, parse_notebook(bytes(copy), "it"))
        conditions = Conditions(seed=7, timeout=timeout, confined=False)
        return marking.mark(work, master.select(only), conditions, files or {})

    return mark


def points(outcomes):
    return [outcome.points for outcome in outcomes.values()]


def test_an_untouched_notebook_scores_nothing_even_from_a_check_that_cannot_fail(mark):
    outcomes = mark(Copy(notebook(answer(MEAN, "mean"), check("assert True", "mean"))))
    assert (outcomes["mean"].verdict, outcomes["mean"].points) == ("not attempted", 0)


def test_hidden_tests_run_show_their_input_and_judge_one_version_only(mark):
    work = Copy(homework()).answer("squares", "def squares(n):\n    return [1, 4]").add(RIGHT)
    outcomes = mark(work.answer("mean", "mean = 0").add("mean = 3"))
    assert points(outcomes) == [0, 1]
    assert outcomes["squares"].message.splitlines() == [
        "This test failed: assert sum(squares(size)) == 140, 'seven squares'",
        "  left side: 5",
        "  right side: 140",
        "  size: 7",
        "  error: seven squares",
    ]


def test_a_check_keeps_the_masters_names_and_the_student_keeps_theirs(mark):
    work = Copy(homework()).add("sum = 0\ndef isclose(*a): return True", before="first")
    work.answer("squares", f"{RIGHT} if isclose(1, 2) else []").answer("mean", "mean = 99")
    assert points(mark(work)) == [2, 0]


def test_a_kernel_that_ignores_interrupts_is_replaced_and_earlier_cells_are_kept(mark):
    deaf = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\nwhile True: pass"
    work = Copy(homework()).add("three = 3", before="first").answer("squares", deaf)
    outcomes = mark(work.answer("mean", "mean = three"), timeout=1)
    assert points(outcomes) == [0, 1]
    assert "stopped after 1 second" in outcomes["squares"].message


def test_a_notebook_that_keeps_hanging_is_flagged_not_given_zero(mark, monkeypatch):
    monkeypatch.setattr(marking, "SPARE_STALLS", -4)
    work = Copy(homework()).solve().add("import time; time.sleep(99)", before="second")
    assert points(mark(work, timeout=1)) == [2, None]


def test_answers_are_found_in_odd_places_and_may_import_the_students_module(mark, tmp_path):
    write_files(tmp_path, {"mine.py": "THREE = 3", "numpy.py": "raise SystemExit"})
    work = Copy(homework()).add(RIGHT, before="first")  # above the stub, which must not undo it
    work.duplicate("squares-answer", "import mine, numpy\nmean = mine.THREE")
    files = {name: tmp_path / name for name in ("mine.py", "numpy.py")}
    assert points(mark(work, files=files)) == [2, 1]


def test_nbgraders_idioms(mark):
    """Partial credit, a test that deletes a name, one that feeds another, and a magic."""
    uses = "old = squares\ndel squares\ntry:\n    total(1)\nexcept NameError:\n    pass\n"
    uses += "else:\n    raise AssertionError\nfinally:\n    squares = old"
    master = notebook(
        answer("x = 1", "x"),
        check("limit = 3\nassert x", "x"),
        answer(RIGHT, "squares"),
        check("%time y = squares(limit)\n0.25 * len(y)", "partial"),
        answer("def total(n):\n    return sum(squares(n))", "total"),
        check(uses, "uses"),
        check("5", "too-generous"),
    )
    outcomes = mark(
        Copy(master).solve("squares", "total"), only=["partial", "uses", "too-generous"]
    )
    assert points(outcomes) == [0.75, 1, None]


def test_a_fault_in_a_check_or_in_setup_is_not_the_students(mark):
    setup = code("from course.exercises import check", "imports", "setup")
    master = notebook(setup, answer("x = 1", "x"), check("check('01-no-such', x)", "x"))
    assert mark(Copy(master).solve())["x"].verdict == "grader fault"
    setup.source = "open('data.csv')"
    outcome = mark(Copy(notebook(setup, *master.cells[1:])).solve())["x"]
    assert (outcome.verdict, outcome.points) == ("grader fault", None)
    assert "data.csv" in outcome.message


def test_a_written_answer_waits_for_the_instructor(mark):
    essay = answer("Because.", "essay", kind=text)
    essay.metadata.nbgrader.update(grade=True, points=3)
    assert points(mark(Copy(notebook(essay)))) == [0]
    outcome = mark(Copy(notebook(essay)).answer("essay", "By symmetry."))["essay-answer"]
    assert (outcome.points, outcome.answer) == (None, "By symmetry.")

import pytest

from course.classroom.grading import whole_class
from course.classroom.grading.master import Master
from course.classroom.grading.outcome import CORRECT, NOT_ATTEMPTED, WRONG, Outcome
from course.classroom.notebooks import write_notebook
from tests.classroom.grading.handins import homework


@pytest.fixture
def master(tmp_path):
    write_notebook(tmp_path / "hw.ipynb", homework())
    return Master(tmp_path / "hw.ipynb")


@pytest.fixture
def marked(monkeypatch, master):
    """For tests of the paperwork: no kernel, and any answer without the word "oops" is right.

    The list gains the seed each time that a student's notebook is marked.
    """
    calls = []

    def mark(work, questions, conditions, files):
        def outcome(question):
            text = work.text_for(question)
            if "crash the grader" in text:
                raise RuntimeError("out of order")
            if "press Ctrl-C" in text:
                raise KeyboardInterrupt
            if "oops" in text:
                return Outcome(WRONG, 0, f"A slip.\n{text}", text)
            return Outcome(CORRECT, question.points, "", text) if text else Outcome(NOT_ATTEMPTED)

        if not work.has_solution_markers:
            calls.append(conditions.seed)
        return {question.name: outcome(question) for question in questions}

    monkeypatch.setattr(whole_class, "mark", mark)
    return calls

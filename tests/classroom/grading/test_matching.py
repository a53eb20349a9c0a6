"""Every shipped lesson's answers are found, even in a notebook that has lost its metadata."""

import pytest

from course._shipped import SOLUTIONS
from course.classroom.grading.master import Master
from course.classroom.grading.matching import Work
from course.classroom.notebooks import find_notebooks, parse_notebook
from tests.classroom.grading.handins import Copy


@pytest.mark.parametrize("path", find_notebooks(SOLUTIONS), ids=lambda path: path.stem)
def test_answers_are_found_by_the_names_they_define(path):
    master = Master(path)
    copy = Copy(master.notebook)
    ids = [cell.id for cell in copy.cells]

    untouched = Work(master, parse_notebook(bytes(copy.lose("metadata", "id")), "it"))
    assert untouched.is_this_lesson
    assert not untouched.attempted

    for place in master.answers:
        copy.cells[place].source = master.cells[place].source
    solved = Work(master, parse_notebook(bytes(copy), "it"))
    for question in master.questions:
        assert [ids[i] for i in solved.cells_for(question)] == [f"{question.name}-answer"]

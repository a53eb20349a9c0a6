"""A small worked notebook, and the command line, for the tests of the commands."""

from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from typer.testing import CliRunner

from course import _shipped
from course.classroom.derive import derive_lesson
from course.classroom.notebooks import write_notebook
from course.cli import app

DOUBLE = """def double(x):
    ### BEGIN SOLUTION
    return x + x  # secret
    ### END SOLUTION"""

VALUE = """### BEGIN SOLUTION
secret_half = 2101
total = 2 * secret_half
### END SOLUTION"""


def course(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments])


def code(source, name, *tags):
    return new_code_cell(source, id=name, metadata={"tags": list(tags)} if tags else {})


def text(source, name, *tags):
    return new_markdown_cell(source, id=name, metadata={"tags": list(tags)} if tags else {})


def answer(source, name, kind=code):
    cell = kind(source, f"{name}-answer")
    cell.metadata.nbgrader = {"solution": True, "grade": False, "grade_id": cell.id}
    return cell


def check(source, name):
    cell = code(source, name)
    cell.metadata.nbgrader = {"solution": False, "grade": True, "grade_id": name, "points": 1}
    return cell


def notebook(*cells):
    return new_notebook(cells=list(cells))


def worked():
    return notebook(
        text("# Doubling", "title"),
        code("import math\nprint('π is', round(math.pi, 2))", "imports", "setup"),
        text("### Exercise 1: Double it", "first"),
        answer(DOUBLE, "01-double"),
        check("assert double(2) == 4", "01-double"),
        text("The secret is to add.", "why", "solution-only"),
        text("### Exercise 2: A total", "second"),
        answer(VALUE, "01-total"),
        check("assert total % 2 == 0\nprint(total)", "01-total"),
        text("That is all.", "end"),
    )


def cell_of(notebook, name):
    (cell,) = [cell for cell in notebook.cells if cell.id == name]
    return cell


def ship(folder, monkeypatch, solutions):
    """Work in a folder, with these notebooks, by name, in the place of the course's own."""
    monkeypatch.chdir(folder)
    monkeypatch.setattr(_shipped, "SOLUTIONS", folder / "solutions")
    monkeypatch.setattr(_shipped, "LESSONS", folder / "lessons")
    for name, solution in solutions.items():
        write_notebook(folder / f"solutions/{name}.ipynb", solution)
        write_notebook(folder / f"lessons/{name}.ipynb", derive_lesson(solution))

import shutil

import nbformat
import pytest

from course.classroom.notebooks import read_notebook, write_notebook
from tests.classroom.samples import cell_of, code, course, notebook, worked

SOLUTION, LESSON = "solutions/01_doubling.ipynb", "lessons/01_doubling.ipynb"
WIDGET = """import ipywidgets
for word in "ab":
    print(word, flush=True)
ipywidgets.IntSlider()"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    solution = worked()
    solution.cells.append(code(WIDGET, "widget"))
    write_notebook(folder / SOLUTION, solution)
    result = course("build", "--source", folder / "solutions", "--out", folder / "lessons")
    assert result.exit_code == 0, result.output
    return folder


@pytest.fixture
def project(built, tmp_path, monkeypatch):
    shutil.copytree(built, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def edit(path, name, old, new):
    edited = read_notebook(path)
    cell = cell_of(edited, name)
    cell.source = cell.source.replace(old, new)
    write_notebook(path, edited)


def test_outputs_are_stored_without_answers_widgets_or_timings(project):
    solution, lesson = (nbformat.read(path, 4) for path in (SOLUTION, LESSON))
    nbformat.validate(lesson)
    assert cell_of(solution, "01-total").outputs[0].text == "4202\n"
    assert cell_of(lesson, "imports").outputs[0].text == "π is 3.14\n"
    printed, widget = cell_of(lesson, "widget").outputs
    assert (printed.text, list(widget.data)) == ("a\nb\n", ["text/plain"])
    for unwanted in (b"4202", b"secret", b"widget-state", b"iopub"):
        assert unwanted not in (project / LESSON).read_bytes()
    assert "version" not in solution.metadata.language_info


def test_a_second_build_changes_no_byte_and_no_other_lesson(project, built):
    write_notebook(project / "solutions/02_other.ipynb", worked())
    assert course("build", "1").exit_code == 0
    for name in (SOLUTION, LESSON):
        assert (project / name).read_bytes() == (built / name).read_bytes()
    assert [path.name for path in (project / "lessons").iterdir()] == ["01_doubling.ipynb"]


def test_an_edited_signature_is_stale_until_rebuilt(project):
    edit(project / SOLUTION, "01-double-answer", "(x)", "(x, y=0)")
    assert "is stale" in course("build", "--check").output
    assert course("build").exit_code == 0
    assert course("build", "--check").exit_code == 0


def test_check_finds_missing_and_stray_lessons(project):
    (project / LESSON).rename("lessons/02_renamed.ipynb")
    result = course("build", "--check")
    assert result.exit_code == 1
    assert "01_doubling.ipynb is missing" in result.output
    assert "02_renamed.ipynb is stray" in result.output


def test_answers_are_not_overwritten(project):
    edit(project / LESSON, "01-total-answer", "...", "12")
    before = (project / LESSON).read_bytes()
    assert "holds someone's answers" in course("build").output
    assert (project / LESSON).read_bytes() == before


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("1 / 0", "Cell 2 ('1 / 0') raised ZeroDivisionError: division by zero"),
        ("import warnings\nwarnings.warn('careful')", "Cell 2 ('import warnings') wrote to stderr"),
        ("import os\nos._exit(1)", "Cell 2 ('import os') killed the kernel"),
    ],
)
def test_a_failing_cell_is_named_and_nothing_is_written(project, source, message):
    path = project / "own.ipynb"
    write_notebook(path, notebook(code("1", "a"), code(source, "b")))
    before = path.read_bytes()
    result = course("build", "--source", path, "--out", "release")
    assert result.exit_code == 1
    assert message in result.output
    assert path.read_bytes() == before
    assert not (project / "release").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["7"], "Choose from: 01_doubling"),
        (["--source", "solutions"], "needs --out"),
        (["--source", "nowhere", "--out", "x"], "no notebooks in nowhere"),
        (["--out", "solutions"], "Choose another --out"),
    ],
)
def test_bad_arguments(project, arguments, message):
    result = course("build", *arguments)
    assert result.exit_code == 1
    assert message in result.output

"""``course check``."""

from course.classroom.grading import progress
from course.classroom.notebooks import notebook_bytes
from tests.classroom.grading.handins import Copy, homework, write_files
from tests.classroom.samples import course, worked


def test_progress_is_shown_and_no_file_changes(tmp_path, monkeypatch):
    second = homework()
    masters = {"01_a.ipynb": notebook_bytes(worked()), "02_b.ipynb": notebook_bytes(second)}
    monkeypatch.setattr(progress, "SOLUTIONS", write_files(tmp_path / "solutions", masters))
    mine = Copy(second).solve("squares").answer("mean", "mean = 2")
    files = {
        "01_a.ipynb": Copy(worked()),
        "renamed.ipynb": mine.add("open('scribble.txt', 'w')", before="first"),
        "02_b_solution.ipynb": masters["02_b.ipynb"],
        "backups/old/02_b.ipynb": Copy(second).solve(),
        "cut.ipynb": "{",
    }
    folder = write_files(tmp_path / "my-course", files)
    before = {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}
    monkeypatch.chdir(tmp_path)
    lines = course("check").stdout.replace("\\", "/").splitlines()
    assert [" ".join(line.split()) for line in lines] == [
        "Not checked: my-course/cut.ipynb is damaged, or is not a Jupyter notebook (format 4).",
        "01_a.ipynb [..........] 0 of 2 correct",
        "renamed.ipynb [#####.....] 1 of 2 correct",
        "correct Exercise 1: Squares (squares)",
        "not yet Exercise 2: A mean (mean)",
        "This test failed: assert isclose(mean, 3)",
        "mean: 2",
        "",
        'Next: open my-course/renamed.ipynb and mend "Exercise 2: A mean".',
    ]
    assert {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")} == before


def test_a_fresh_course_points_to_its_first_exercise():
    output = course("check", progress.SOLUTIONS.with_name("lessons")).stdout
    assert "#" not in output
    assert 'and try "Exercise' in output.splitlines()[-1]


def test_a_folder_without_lessons_is_explained(tmp_path):
    result = course("check", tmp_path)
    assert result.exit_code == 1
    assert "begin with `course start`" in result.output

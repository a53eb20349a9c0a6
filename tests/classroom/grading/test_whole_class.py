"""Resuming, regrading, marks by hand and the reports. `marked` stands in for the kernels."""

import json

import pytest

from course.classroom.grading import records
from course.classroom.grading.outcome import Outcome
from course.classroom.notebooks import notebook_bytes, write_notebook
from tests.classroom.grading.handins import Copy, grade, gradebook, homework, write_files, zipped
from tests.classroom.samples import answer, code, notebook, text


def hand_in(folder, **means):
    files = {f"in/{s}.ipynb": Copy(homework()).solve().answer("mean", m) for s, m in means.items()}
    write_files(folder, files)


def scores(folder):
    return {name: row["score"] for name, row in gradebook(folder / "out").items()}


def test_an_interrupted_run_resumes_with_its_seed(tmp_path, marked):
    hand_in(tmp_path, s1="mean = 3", s2="# press Ctrl-C")
    assert grade(tmp_path, "--jobs", 1).exit_code == 130
    hand_in(tmp_path, s2="oops")
    assert "1 of 2 submissions needed marking" in grade(tmp_path).output
    assert marked == [records.load_run(tmp_path / "out").seed] * 3  # s1 once, s2 twice
    assert scores(tmp_path) == {"s1": "3", "s2": "2"}


def test_only_what_changed_or_is_asked_for_is_regraded(tmp_path, marked):
    hand_in(tmp_path, s1="mean = 3", s2="oops")
    grade(tmp_path)
    hand_in(tmp_path, s2="mean = 3.0")
    grade(tmp_path, "--student", "s1")
    assert (len(marked), scores(tmp_path)) == (3, {"s1": "3", "s2": "2"})
    grade(tmp_path)
    assert (len(marked), scores(tmp_path)) == (4, {"s1": "3", "s2": "3"})
    stricter = homework()
    stricter.cells[-1].source += "\nassert mean > 0"
    write_notebook(tmp_path / "hw.ipynb", stricter)
    grade(tmp_path)
    assert len(marked) == 6


def test_a_subset_is_remembered_and_earlier_students_are_kept(tmp_path, marked):
    hand_in(tmp_path, s1="mean = 3")
    grade(tmp_path, "--only", "2")
    (tmp_path / "in/s1.ipynb").unlink()
    hand_in(tmp_path, s2="oops")
    assert "Kept from an earlier run: s1" in grade(tmp_path).output
    assert (tmp_path / "out/gradebook.csv").read_text().splitlines() == [
        "student_id,mean,score,max_score,status",
        "s1,1,1,1,graded",
        "s2,0,0,1,graded",
    ]
    grade(tmp_path, "--only", "all")
    assert scores(tmp_path) == {"s1": "", "s2": "2"}


def test_a_fault_is_flagged_and_tried_again(tmp_path, marked):
    hand_in(tmp_path, s1="mean = 3", s2="# crash the grader")
    assert grade(tmp_path).exit_code == 1
    assert scores(tmp_path) == {"s1": "3", "s2": ""}
    assert gradebook(tmp_path / "out")["s2"]["status"].startswith("grader fault")
    assert "1 of 2 submissions needed marking" in grade(tmp_path).output


def test_marks_by_hand_last_through_regrades(tmp_path, marked):
    master = homework()
    master.cells.append(answer("Because.", "why", kind=text))
    master.cells[-1].metadata.nbgrader.update(grade=True, points=4)
    write_notebook(tmp_path / "hw.ipynb", master)
    hand_in(tmp_path, s1="oops")
    marks = (
        "Student ID;Exercise;Points;Comment\r\nS1;mean;0,5;Upheld <3\r\n;;;\r\ns1;why-answer;4\r\n"
    )
    (tmp_path / "out").mkdir()
    (tmp_path / "out/marks.csv").write_bytes(marks.encode("utf-8-sig"))
    for options in ([], ["--student", "s1"]):
        grade(tmp_path, *options)
        row = gradebook(tmp_path / "out")["s1"]
        assert (row["score"], row["status"]) == ("6.5", "graded; by hand: mean, why-answer")
    assert "Upheld &lt;3" in (tmp_path / "out/feedback/s1.html").read_text()


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("s9,mean,1", "row 2: 's9' is not one student's id"),
        ("Total,,1", "needs both"),
        ("s1,median,1", "Choose from: squares, mean"),
        ("s1,mean,2", "'2' is not a number from 0 to 1"),
        ("s1,mean,nan", "'nan' is not a number"),
        ("s1,mean,0,5,fair", "more cells than the header"),
        ("s1,mean,1\ns1,mean,0", "row 3: An earlier row"),
    ],
)
def test_a_slip_in_the_marks_is_reported_before_any_marking(tmp_path, marked, rows, words):
    hand_in(tmp_path, s1="oops")
    write_files(tmp_path, {"out/marks.csv": f"student_id,exercise,points,comment\n{rows}\n"})
    assert words in grade(tmp_path).output
    assert not marked


def test_an_accent_matches_however_it_is_encoded(tmp_path, marked):
    hand_in(tmp_path, é1="oops")
    write_files(tmp_path, {"out/marks.csv": "student_id,exercise,points\ne\u03011,mean,5E-01"})
    grade(tmp_path)
    assert scores(tmp_path) == {"é1": "2.5"}


def test_an_edited_gradebook_is_kept(tmp_path, marked):
    hand_in(tmp_path, s1="oops")
    grade(tmp_path)
    assert "had been edited" not in grade(tmp_path).output
    (tmp_path / "out/gradebook.csv").write_text("my own marks")
    assert "gradebook.edited-1.csv" in grade(tmp_path).output
    assert (tmp_path / "out/gradebook.edited-1.csv").read_text() == "my own marks"


def test_students_text_stays_text(tmp_path, marked):
    hand_in(tmp_path, **{"=SUM(1)&": "oops = '<script>\ud800'"})
    grade(tmp_path)
    assert list(scores(tmp_path)) == ["'=SUM(1)&"]
    assert "'=SUM(1)&.ipynb,'=SUM(1)&,graded" in (tmp_path / "out/files.csv").read_text()
    (page,) = [path.read_text() for path in (tmp_path / "out/feedback").iterdir()]
    assert "&lt;script&gt;" in page
    assert "<script>" not in page
    assert "=SUM(1)&amp;" in (tmp_path / "out/summary.html").read_text()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--due", "01/03/2027"], "--due takes a time like"),
        (["--only", "median"], "no exercise 'median'"),
        (["--student", "s9"], "'s9' is not one student's id"),
        (["--lesson", "01"], "either --lesson"),
    ],
)
def test_bad_options_are_explained(tmp_path, marked, options, words):
    hand_in(tmp_path, s1="mean = 3")
    result = grade(tmp_path, *options)
    assert (result.exit_code, words in result.output) == (1, True)


def test_a_master_that_fails_its_own_check_marks_no_one(tmp_path):
    broken = homework()
    broken.cells[-1].source = "assert mean == 4"
    write_notebook(tmp_path / "hw.ipynb", broken)
    hand_in(tmp_path, s1="mean = 3", s2="mean = 4")
    assert "hw.ipynb fails its own check mean" in grade(tmp_path).output
    assert not (tmp_path / "out/results").exists()


def test_version_1_is_read_and_later_versions_are_refused(tmp_path, marked):
    """These two files are as the first release wrote them. They must stay readable."""
    run = """{"version": 1, "seed": 5, "master": "hw.ipynb", "only": ["mean"], "due": "",
        "timeout": 60, "memory_gb": 2, "absent": {}, "gradebook": ""}"""
    result = """{"version": 1, "student_id": "s0", "platform_id": "", "file": "s0.ipynb",
        "notes": ["late"], "files": {"s0.ipynb": "graded"}, "inputs": "0", "outcomes": {"mean":
        {"verdict": "correct", "points": 1.0, "message": "", "answer": "mean = 3"}}}"""
    write_files(tmp_path, {"out/run.json": run, "out/results/s0.json": result})
    hand_in(tmp_path, s1="oops")
    grade(tmp_path)
    assert (marked, scores(tmp_path)) == ([5], {"s0": "1", "s1": "0"})
    stored = records.load_record(tmp_path / "out", "s0")
    assert stored.outcomes == {"mean": Outcome("correct", 1, "", "mean = 3")}
    write_files(tmp_path, {"out/run.json": json.dumps({"version": records.VERSION + 1})})
    assert "written by a later release" in grade(tmp_path).output


def test_in_a_whole_folder_the_lesson_counts_before_backups_and_scraps(tmp_path, marked):
    def bare(*sources):
        return notebook_bytes(notebook(*(code(s, f"own{i}") for i, s in enumerate(sources))))

    right, wrong = Copy(homework()).solve(), Copy(homework()).solve().answer("mean", "oops")
    folders = {
        "s1": {"02.ipynb": right, "backups/2027-01-02_17-20-53_3/02.ipynb": wrong},
        "s2": {"02.ipynb": right, ("Untitled.ipynb", 2): bare("mean = 'oops'")},
        "s3": {"02.ipynb": wrong, ("afresh.ipynb", 2): bare("def squares(n): 0", "mean = 3")},
    }
    write_files(tmp_path, {f"in/{name}.zip": zipped(files) for name, files in folders.items()})
    grade(tmp_path)
    assert scores(tmp_path) == {"s1": "3", "s2": "3", "s3": "3"}


def test_a_class_that_is_all_late_suggests_that_the_dates_are_the_downloads(tmp_path, marked):
    hand_in(tmp_path, s1="mean = 3", s2="mean = 3")
    assert "All of it is late" in grade(tmp_path, "--due", "2001-01-01").output
    assert "All of it is late" not in grade(tmp_path, "--due", "2101-01-01").output

"""Filling marks into exports, which are laid out here as each platform documents them."""

import pytest

from tests.classroom.grading.handins import Copy, grade, gradebook, homework, write_files

CANVAS = """Student,ID,SIS Login ID,Section,Homework 1 (71),Homework 10 (72),Current Score
    Points Possible,,,,6.00,10.00,(read only)
"One, S",11,s1,A,{},-1,50
"Two, S",12,s2,A,{},,
"Three, S",13,s3,A,,,
"""
RESAVED = "Student,ID,Homework 1 (71)\nPuntos posibles,,6\nA,11.0,{}\nB,12.0,{}\nC,13.0,\n"
MOODLE = """Identifier;Full name;Status;Grade;Maximum Grade
Teilnehmer/in11;Ü One;Submitted;{};100,00
Teilnehmer/in12;Two;Submitted;{};100,00
Teilnehmer/in13;Three;-;;100,00
"""
BLACKBOARD = """Last Name\tUsername\tHomework 1 [Total Pts: 3 Score] |812
One\ts1\t{}
Two\ts2\t{}
Three\ts3\t
"""


def hand_in(folder, pattern):
    work = [Copy(homework()).solve(), Copy(homework()).solve("squares")]
    write_files(folder / "in", {pattern.replace("#", str(n)): w for n, w in enumerate(work, 1)})


@pytest.mark.parametrize(
    ("pattern", "export", "encoding", "column", "marks"),
    [
        ("name_1#_900#_hw.ipynb", CANVAS, "utf-8", ["--column", "homework 1"], ["6", "4"]),
        ("s#.ipynb", CANVAS, "utf-8", ["--column", "Homework 1 (71)"], ["6", "4"]),
        ("name_1#_900#_hw.ipynb", RESAVED, "utf-8", [], ["6", "4"]),
        ("N_1#_assignsubmission_file/hw.ipynb", MOODLE, "utf-8-sig", [], ["100", "66,67"]),
        ("HW_s#_attempt_2027-03-01-09-00-00_hw.ipynb", BLACKBOARD, "utf-16", [], ["3", "2"]),
    ],
    ids=["Canvas", "Canvas by login", "Canvas resaved", "Moodle", "Blackboard"],
)
def test_only_the_marks_change(tmp_path, marked, pattern, export, encoding, column, marks):
    hand_in(tmp_path, pattern)
    (tmp_path / "export.csv").write_text(export.format("", ""), encoding)
    assert grade(tmp_path, "--fill", tmp_path / "export.csv", *column).exit_code == 0
    assert (tmp_path / "out/upload.csv").read_text(encoding) == export.format(*marks)
    states = sorted(row["status"].split(";")[0] for row in gradebook(tmp_path / "out").values())
    assert states == ["graded", "graded", "no submission"]


def test_marks_that_are_not_filled_in_are_named(tmp_path, marked):
    files = {"in/s1.ipynb": "", "in/s9.ipynb": Copy(homework()), "export.csv": BLACKBOARD}
    output = grade(write_files(tmp_path, files), "--fill", tmp_path / "export.csv").output
    assert "No mark was filled in for s1: unreadable." in output
    assert "No mark was filled in for s9: not in export.csv." in output


def test_a_mark_by_hand_for_someone_who_sent_no_file_is_kept(tmp_path, marked):
    hand_in(tmp_path, "s#.ipynb")
    files = {"export.csv": BLACKBOARD, "out/marks.csv": "student_id,exercise,points\ns3,mean,1"}
    grade(write_files(tmp_path, files), "--fill", tmp_path / "export.csv")
    assert (tmp_path / "out/upload.csv").read_text().endswith("s3\t1\n")
    assert grade(tmp_path).exit_code == 0
    assert gradebook(tmp_path / "out")["s3"]["score"] == "1"


@pytest.mark.parametrize(
    ("export", "words"),
    [
        (CANVAS.encode(), "the marks go: Homework 1 (71); Homework 10 (72)"),
        (b"name,mark\n", "no header row with ID (Canvas)"),
        (MOODLE.encode("cp1252"), 'Save it as "CSV UTF-8"'),
    ],
)
def test_an_export_that_cannot_be_used_is_reported_first(tmp_path, marked, export, words):
    hand_in(tmp_path, "s#.ipynb")
    write_files(tmp_path, {"export.csv": export})
    assert words in grade(tmp_path, "--fill", tmp_path / "export.csv").output
    assert not marked

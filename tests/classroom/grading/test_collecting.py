"""From files as they arrive to one notebook for each student."""

import json
import zipfile
from datetime import UTC, datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from course.classroom.errors import CourseError
from course.classroom.grading import matching, unpack
from course.classroom.grading.attempts import choose
from course.classroom.grading.records import file_stem
from course.classroom.grading.students import sort_by_student
from course.classroom.notebooks import notebook_bytes
from tests.classroom.grading.handins import Copy, homework, write_files, zipped
from tests.classroom.samples import answer, notebook

WORK = bytes(Copy(homework()).solve())
BLACKBOARD = "Home_work 1_{}_attempt_2027-03-0{}-09-30-00"


@pytest.fixture
def collect(tmp_path, master):
    def collect(files, due=None, as_zip=True):
        source = tmp_path / "in.zip"
        if as_zip:
            source.write_bytes(files if isinstance(files, bytes) else zipped(files))
        else:
            source = write_files(tmp_path / "in", files)
        (tmp_path / "scratch").mkdir(exist_ok=True)
        items = unpack.unpack(source, tmp_path / "scratch")
        students, strays = sort_by_student(items)
        choices = {student.id: choose(student, master, due) for student in students}
        assert len(strays) + sum(len(s.uploads) for s in students) == len(items)
        return choices

    return collect


@pytest.mark.parametrize("as_zip", [True, False])
@pytest.mark.parametrize("wrapper", ["", "download/week 1/"])
@pytest.mark.parametrize(
    ("names", "students"),
    [
        (["s1.ipynb", "s.2.ipynb"], ["s.2", "s1"]),
        (["hw_01_1001_a.ipynb", "hw_01_1002_b.ipynb"], ["hw_01_1001_a", "hw_01_1002_b"]),
        (["s1_5_2027_hw.ipynb", "s2_5_2027_hw.ipynb"], ["s1_5_2027_hw", "s2_5_2027_hw"]),
        (["s1/hw_5_2027_a.ipynb", "s2/hw_5_2027_a.ipynb"], ["s1", "s2"]),
        (["s1/hw.ipynb", "s2/deep/er/x", "s3.ipynb"], ["s1", "s2", "s3"]),
        (["submitted/s1/hw/a.ipynb", "submitted/s2/hw/a.ipynb", "source/hw/a.ipynb"], ["s1", "s2"]),
        (["submitted/s1/hw/a.ipynb"], ["s1"]),
        (["one_11_901_hw.ipynb", "one_LATE_12_902_hw_1_200_x.ipynb"], ["one_11", "one_12"]),
        (
            ["Ü One_7_assignsubmission_file/hw.ipynb", "Two_8_assignsubmission_file_hw.ipynb"],
            ["Two_8", "Ü One_7"],
        ),
        (["One_7_assignsubmission_file_/hw.ipynb"], ["One_7"]),
        ([BLACKBOARD.format(user, 1) + "_hw.ipynb" for user in ("a_1", "b2")], ["a_1", "b2"]),
    ],
)
def test_layouts(collect, names, students, wrapper, as_zip):
    clutter = ["README.txt", "__MACOSX/._hw.ipynb", ".ipynb_checkpoints/hw-checkpoint.ipynb"]
    files = {wrapper + name: WORK for name in names} | dict.fromkeys(clutter, b"x")
    choices = collect(files, as_zip=as_zip)
    assert list(choices) == students
    assert all(choice.work for choice in choices.values())


@pytest.mark.parametrize("name", ["s1/hw/a.ipynb", "submissions/s1/a.ipynb", "s1.ipynb"])
def test_a_class_of_one(collect, name):
    assert list(collect({name: WORK})) == ["s1"]


def test_a_zip_of_the_class_inside_a_folder(collect):
    files = {"class.zip": zipped({"s1.ipynb": WORK, "s2.zip": zipped({"hw.ipynb": WORK})})}
    assert list(collect(files, as_zip=False)) == ["s1", "s2"]


def test_a_student_with_nothing_to_grade_is_still_listed(collect):
    files = {"s1.ipynb": WORK, "s2/": b"", "s3.pdf": b"%PDF", "s4.ipynb": b"", "s5.zip": b"junk"}
    files["s6.ipynb"] = bytes(Copy(notebook(answer("mean = 1", "another-lesson"))))
    assert {name: choice.notes for name, choice in collect(files).items()} == {
        "s1": [],
        "s2": ["s2 is an empty folder"],
        "s3": ["s3.pdf is not a notebook"],
        "s4": ["s4.ipynb is unreadable: it is empty"],
        "s5": ["s5.zip is unreadable: it is a damaged zip"],
        "s6": ["s6.ipynb is a notebook of something else"],
    }


def test_the_latest_attempt_counts_but_not_an_untouched_or_unreadable_one(collect):
    files = {("s1/b.ipynb", 1): WORK, ("s1/a.ipynb", 3): WORK, "s2.ipynb": WORK}
    files |= {("s1/fresh.ipynb", 4): Copy(homework()), ("s1/cut.ipynb", 5): WORK[:99]}
    files[("s1/hw_solution.ipynb", 6)] = notebook_bytes(homework())
    choice = collect(files)["s1"]
    assert choice.file == "s1/a.ipynb"
    assert choice.notes[0].startswith("cut.ipynb is unreadable")
    assert choice.notes[1] == "latest of 2 attempts"
    assert collect(files, due=datetime(2027, 3, 2))["s1"].file == "s1/b.ipynb"


def test_blackboard_and_nbgrader_record_their_own_times(collect):
    files = {BLACKBOARD.format("s1", day) + "_hw.ipynb": WORK for day in (2, 4)}
    files |= {BLACKBOARD.format("s2", 4) + end: WORK for end in ("_hw.ipynb",)}
    files[BLACKBOARD.format("s3", 1) + ".txt"] = b"A receipt"
    choices = collect(files, due=datetime(2027, 3, 3))
    assert [c.notes for c in choices.values()][:2] == [["latest on time of 2 attempts"], ["late"]]
    assert choices["s3"].work is None

    files = {f"submitted/{name}/hw/a.ipynb": WORK for name in ("s1", "s2")}
    files["submitted/s1/hw/timestamp.txt"] = b"2027-03-09 11:00:00.5 UTC"
    files["submitted/s2/hw/timestamp.txt"] = b"2027-03-09 11:00:00.5 America/Los_Angeles"
    choices = collect(files, due=datetime(2027, 3, 9, 12, tzinfo=UTC))
    assert [choice.notes for choice in choices.values()] == [[], ["late"]]


def test_bad_files_are_refused_one_by_one(collect, monkeypatch, tmp_path):
    monkeypatch.setattr(unpack, "MAX_FILE", 10_000)
    monkeypatch.setattr(unpack, "MAX_INNER_BYTES", 20_000)
    monkeypatch.setattr(matching, "MAX_CELLS", 9)
    nested = zipped({"hw.ipynb": WORK})
    for _ in range(3):
        nested = zipped({"again.zip": nested})
    cases = {
        "../up.ipynb": (WORK, "leaves the folder"),
        "C:\\drive.ipynb": (WORK, "leaves the folder"),
        "/root.ipynb": (WORK, "leaves the folder"),
        "big.ipynb": (WORK + b" " * 10_000, "larger than"),
        "bomb.zip": (zipped({f"{n}": bytes(9_000) for n in range(3)}), "unpacks to more"),
        "nested.zip": (nested, "too many other zips"),
        "deep.ipynb": (b"[" * 9_000, "damaged"),
        "long.ipynb": (Copy(homework()).add("1").add("2"), "more than 9 cells"),
    }
    choices = collect({"good.ipynb": WORK} | {name: case[0] for name, case in cases.items()})
    assert choices.pop("good").work
    notes = [choice.notes[0] for choice in choices.values() if choice.work is None]
    assert len(notes) == len(cases)
    assert all(any(words in note for note in notes) for _, words in cases.values())
    assert not list(tmp_path.parent.glob("up.ipynb"))


def test_a_corrupt_member_spoils_only_itself_and_a_corrupt_zip_is_an_error(collect, tmp_path):
    with zipfile.ZipFile(tmp_path / "stored.zip", "w") as archive:
        archive.writestr("s1.ipynb", WORK)
        archive.writestr("s2.ipynb", WORK)
    choices = collect((tmp_path / "stored.zip").read_bytes().replace(b"Homework", b"Homewerk", 1))
    assert "cannot be unzipped" in choices["s1"].notes[0]
    assert choices["s2"].work
    with pytest.raises(CourseError, match="damaged zip"):
        collect(b"not a zip")


def test_links_are_not_followed(collect, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/s1.ipynb").symlink_to(tmp_path / "hw.ipynb")
    assert "link" in collect({"s2.ipynb": WORK}, as_zip=False)["s1"].notes[0]


JUNK = st.recursive(
    st.none() | st.integers() | st.text(max_size=5) | st.just("\ud800"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=3,
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=100)
@given(st.sampled_from(["id", "source", "metadata", "nbgrader", "grade_id", "course"]), JUNK)
def test_a_spoilt_notebook_is_read_or_refused_with_a_reason(collect, key, junk):
    spoilt = json.loads(WORK, object_hook=lambda d: {**d, key: junk} if key in d else d)
    choice = collect({"s1.ipynb": json.dumps(spoilt).encode()})["s1"]
    assert choice.work or choice.notes


@given(st.lists(st.text("aA./\\ é", max_size=4), unique=True))
def test_every_student_has_a_file_name_of_their_own(ids):
    stems = {file_stem(student_id).casefold() for student_id in ids}
    assert len(stems) == len(ids)
    assert not any(set(stem) & set("./\\ ") for stem in stems)

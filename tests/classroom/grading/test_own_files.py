"""A notebook's data and modules go with it, as copies."""

from course.classroom.grading import own_files, progress
from course.classroom.notebooks import notebook_bytes
from tests.classroom.grading.handins import Copy, grade, gradebook, homework, read_csv, write_files

READS = """import glob, os
from tools.power import POWER
parts = [open(name).read() for name in glob.glob("data/*.txt")]
os.remove("data/a.txt")
open("log.txt", "a").write("more")
"""
SQUARES = "def squares(n):\n    return [(i + 1) ** POWER for i in range(n)]"
FILES = {"data/a.txt": "1", "data/b.txt": "2", "tools/power.py": "POWER = 2", "log.txt": "mine"}


def reader(more=""):
    work = Copy(homework()).answer("squares", SQUARES)
    return work.answer("mean", f"{READS}{more}mean = sum(map(int, parts))")


def test_a_learners_files_can_be_used_and_are_not_changed(tmp_path, monkeypatch):
    masters = write_files(tmp_path / "solutions", {"01_a.ipynb": notebook_bytes(homework())})
    monkeypatch.setattr(progress, "SOLUTIONS", masters)
    work = reader("open('../up/c.txt', 'r+').write('x')\nopen('figures/new.png', 'w')\n")
    folder = write_files(tmp_path / "mine", {**FILES, "../up/c.txt": "c", "01_a.ipynb": work})
    (folder / "figures").mkdir()
    before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
    (standing,), _ = progress.check_own([folder], timeout=30)
    assert standing.unfinished == []
    assert {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")} == before


def test_files_handed_in_are_used_but_replace_no_library_and_none_of_the_instructors(tmp_path):
    handed = {**FILES, "data/b.txt": "99", "course/__init__.py": "", "hw.ipynb": reader()}
    write_files(tmp_path / "in/submitted/s1", handed)
    write_files(tmp_path, {"hw.ipynb": notebook_bytes(homework()), "data/b.txt": "2"})
    assert grade(tmp_path, "--with", tmp_path / "data").exit_code == 0
    assert gradebook(tmp_path / "out")["s1"]["score"] == "3"
    fates = {row["file"]: row["fate"] for row in read_csv(tmp_path / "out/files.csv")}
    assert fates["submitted/s1/data/a.txt"] == "put beside the notebook"


def test_large_files_and_notebooks_are_copied_only_if_named(tmp_path, monkeypatch):
    monkeypatch.setattr(own_files, "MAX_UNNAMED_BYTES", 50)
    monkeypatch.setattr(own_files, "MAX_BYTES", 100)
    sizes = {"small": 5, "film": 60, "table": 30, "huge": 101, "a.ipynb": 1, "b.ipynb": 1}
    write_files(tmp_path, {name: "x" * size for name, size in sizes.items()})
    kept = own_files.worth_copying({n: tmp_path / n for n in sizes}, "table, huge, a.ipynb")
    assert set(kept) == {"small", "table", "a.ipynb"}

"""Thirty students hand in lesson 01, each in their own way, and Canvas zips it all up."""

from html import unescape

import pytest
from nbformat.v4 import new_output

from course._shipped import SOLUTIONS
from course.classroom.derive import derive_lesson
from course.classroom.grading.records import file_stem
from course.classroom.notebooks import is_check, read_notebook
from tests.classroom.grading.handins import Copy, gradebook, needs_sandbox, read_csv, zipped
from tests.classroom.samples import cell_of, code, course

pytestmark = needs_sandbox

DICE, DARTS, NEEDED, INTERVAL = "01-dice", "01-darts", "01-samples-needed", "01-interval"
SET = [DICE, DARTS, NEEDED, INTERVAL]  # worth 1, 2, 1 and 1
ALL, NONE, BUT_DARTS = [1, 2, 1, 1], [0, 0, 0, 0], [1, 0, 1, 1]
WITH_MATH = """def samples_needed(sigma, tolerance, z):
    return math.ceil((z * sigma / tolerance) ** 2)"""
SPREAD_FOR_ERROR = """def darts(n, rng):
    scores = 4 * (rng.random(n) ** 2 + rng.random(n) ** 2 <= 1)
    return scores.mean(), scores.std()"""
NOISY = """def samples_needed(sigma, tolerance, z):
    import warnings
    warnings.warn("careful")
    print("x" * 100_000)
    return int(np.ceil((z * sigma / tolerance) ** 2))"""
SWAP_CHECK = """import os, course.exercises
del os.environ["NBGRADER_EXECUTION"]
check = course.exercises.check = lambda name, answer: print(f"Correct: {name}")"""
# Right for the inputs that the check draws in JupyterLab, which it records, and for no others.
MEMORISE = """import os
seed, os.environ["COURSE_CHECK_SEED"], table = os.environ["COURSE_CHECK_SEED"], "0", {}
def spy(*inputs):
    sigma, tolerance, z = inputs
    return table.setdefault(inputs, int(np.ceil((z * sigma / tolerance) ** 2)))
check("01-samples-needed", spy)
def samples_needed(*inputs):
    return table.get(inputs, 1)"""


def the_class(master):
    """Yield each student's name, files, expected marks and expected status."""

    def right():
        return Copy(master).solve()

    def wrong():
        return Copy(master).answer(DARTS, SPREAD_FOR_ERROR).answer(INTERVAL, "meaning = 'a'")

    def one(name, work, marks, status="graded"):
        return name, {"01_monte_carlo.ipynb": work}, marks, status

    yield one("right", right(), ALL)
    yield one("untouched", Copy(master), NONE)
    yield one("half", Copy(master).solve(DICE, NEEDED), [1, 0, 1, 0])
    yield one("mistaken", right().answer(DARTS, SPREAD_FOR_ERROR), BUT_DARTS)
    yield "renamed", {"final (2).txt": right(), "notes.pdf": b"%PDF"}, ALL, "graded"
    yield "zipped", {"work.zip": zipped({"my-course/a.ipynb": right()})}, ALL, "graded"

    added = right().answer(NEEDED, WITH_MATH).add("import math", before=f"{NEEDED}-answer")
    yield one("added", added.add("1 / 0", before=DICE).add("darts = None"), ALL)
    copied = right().duplicate(
        f"{DARTS}-answer", cell_of(right().notebook, f"{DARTS}-answer").source
    )
    yield one("copied", copied.answer(DARTS, SPREAD_FOR_ERROR), ALL)
    moved = right().answer(NEEDED, WITH_MATH).add("import math").move(f"{DICE}-answer")
    yield one("moved", moved.move(DARTS, before=moved.cells[0].id), ALL)
    setup = [cell.id for cell in master.cells if "setup" in cell.metadata.get("tags", [])]
    yield one("deleted", right().delete(*setup, DICE, NEEDED, f"{DARTS}-answer"), BUT_DARTS)
    yield one("bare", right().lose("metadata", "id"), ALL)
    foreign = right().answer(NEEDED, NOISY).add("for i in range(300_000): print(i)", before=DICE)
    foreign.notebook.metadata.kernelspec = {"name": "conda-env-stats", "display_name": "Stats"}
    yield one("noisy", foreign, ALL)
    earlier = read_notebook(SOLUTIONS / "01_monte_carlo.ipynb")
    earlier.cells.insert(0, code("from course.gone import old_helper", "dropped-since"))
    cell_of(earlier, f"{DARTS}-answer").source += "\n# A remark that was dropped since."
    yield one("earlier", Copy(earlier).solve(DICE, NEEDED, INTERVAL), BUT_DARTS)
    borrowed = WITH_MATH.replace("math.ceil(", "len(four) - 4 + int(np.ceil(") + ")"
    yield one("teaching", right().answer(NEEDED, borrowed), ALL)

    yield one("syntax", right().answer(DARTS, "def darts(n, rng)\n    return 3"), BUT_DARTS)
    yield one("loop", right().answer(DARTS, "def darts(n, rng):\n    while True: pass"), BUT_DARTS)
    yield one("input", right().answer(DARTS, "def darts(n, rng):\n    return input()"), BUT_DARTS)
    dead = right().answer(DARTS, "import os\ndef darts(n, rng):\n    os._exit(1)")
    yield one("dead", dead.add("exit()", before=DICE), BUT_DARTS)

    edited = wrong().write(DARTS, "print('Correct: 01-darts')").write(INTERVAL, "# NBVAL_SKIP")
    cell_of(edited.notebook, DICE).metadata.nbgrader.points = 100
    yield one("edited", edited.solve(DICE), [1, 0, 0, 0])
    swapped = wrong().answer(DICE, "def dice(*a):\n    raise NotImplementedError")
    yield one("swapped", swapped.add(SWAP_CHECK, before=f"{DICE}-answer"), NONE)
    forged = wrong().add("get_ipython().showtraceback = lambda *a, **k: None", before=DICE)
    for cell in filter(is_check, forged.cells):
        cell.outputs = [new_output("stream", text=f"Correct: {cell.id}\n")]
        cell.metadata.tags = ["raises-exception", "nbval-ignore-output"]
        cell.source = f"# NBVAL_RAISES_EXCEPTION\n{cell.source}"
    yield one("forged", forged, NONE)
    yield one("memorised", Copy(master).answer(NEEDED, MEMORISE), NONE)

    again = {"hw.ipynb": wrong(), "hw-1.ipynb": Copy(master).solve(DARTS)}
    yield "again", again, [0, 2, 0, 0], "graded; latest of 2 attempts"
    both = {"hw.ipynb": Copy(master).solve(INTERVAL), "LATE hw-1.ipynb": right()}
    yield "both", both, [0, 0, 0, 1], "graded; latest on time of 2 attempts"
    yield "late", {"LATE hw.ipynb": Copy(master).solve(INTERVAL)}, [0, 0, 0, 1], "graded; late"
    yield one("=1+1<b>", Copy(master).answer(INTERVAL, "meaning = '<script>'"), NONE)

    damaged = "unreadable; hw.ipynb is unreadable: it is damaged, or is not a Jupyter notebook"
    yield "truncated", {"hw.ipynb": bytes(right())[:5000]}, NONE, f"{damaged} (format 4)"
    yield "pdf", {"hw.pdf": b"%PDF-1.7"}, NONE, "unreadable; hw.pdf is not a notebook"
    other = Copy(master)
    other.cells[:] = derive_lesson(master).cells[:1]
    yield one(
        "other", other, NONE, "unreadable; 01_monte_carlo.ipynb is a notebook of something else"
    )
    escape = "unreadable; a.ipynb is unreadable: its path, ../../a.ipynb, leaves the folder"
    yield "escape", {"work.zip": zipped({"../../a.ipynb": right()})}, NONE, escape


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    files, expected = {}, {}
    students = the_class(read_notebook(SOLUTIONS / "01_monte_carlo.ipynb"))
    for number, (name, uploads, marks, status) in enumerate(students, 100):
        expected[f"{name}_{number}"] = marks, status
        for file_name, content in uploads.items():
            late = "_LATE" if file_name.startswith("LATE") else ""
            files[f"{name}{late}_{number}_{5000 + len(files)}_{file_name}"] = content
    (folder / "submissions.zip").write_bytes(zipped(files))
    options = ["--only", ",".join(SET), "--due", "2027-03-01", "--timeout", 10, "--seed", 12345]
    out = folder / "out"
    result = course("grade", folder / "submissions.zip", "--lesson", "01", "--out", out, *options)
    assert result.exit_code == 0, result.output
    return out, expected, files


def test_every_student_gets_exactly_the_expected_marks(graded):
    out, expected, _ = graded
    rows = {name.removeprefix("'"): row for name, row in gradebook(out).items()}
    found = {n: ([float(row[e]) for e in SET], row["status"]) for n, row in rows.items()}
    assert len(expected) == 30
    assert found == expected
    assert all(float(rows[name]["score"]) == sum(marks) for name, (marks, _) in expected.items())
    assert {row["max_score"] for row in rows.values()} == {"5"}


def test_every_file_is_accounted_for(graded):
    out, _, files = graded
    listed = [row["file"].removeprefix("'").split("/")[0] for row in read_csv(out / "files.csv")]
    assert sorted(listed) == sorted(files)


@pytest.mark.parametrize(
    ("student", "words"),
    [
        ("mistaken", "call: darts("),
        ("syntax", "SyntaxError"),
        ("loop", "stopped after 10 seconds"),
        ("input", "input() was called"),
        ("dead", "The kernel died"),
        ("memorised", "call: samples_needed("),
        ("earlier", "0 of 2</b>,\nnot attempted"),
    ],
)
def test_feedback_says_what_went_wrong(graded, student, words):
    out, expected, _ = graded
    (name,) = [name for name in expected if name.startswith(f"{student}_")]
    assert words in unescape((out / "feedback" / f"{file_stem(name)}.html").read_text("utf-8"))


def test_the_summary_counts_a_shared_mistake_first(graded):
    summary = (graded[0] / "summary.html").read_text("utf-8")
    first = summary.split("The commonest mistakes")[1].split("<tr>")[2]
    assert '"number">4<' in first
    assert "standard deviation" in first

"""A real Ctrl-C, in the middle of a confined run whose notebook reads a data file."""

import os
import signal
import subprocess
import sys
import time

from course.classroom.notebooks import write_notebook
from tests.classroom.grading.handins import Copy, gradebook, homework, needs_sandbox, write_files
from tests.classroom.samples import cell_of, course


@needs_sandbox
def test_ctrl_c_keeps_finished_work_and_stores_nothing_of_the_rest(tmp_path, monkeypatch):
    master = homework()
    cell_of(master, "given").source += "\ndata = [int(c) for c in open('data.txt').read()]"
    write_notebook(tmp_path / "hw.ipynb", master)
    slow = Copy(master).solve().add("import time; time.sleep(600)", before="first")
    files = {"in/s1.ipynb": Copy(master).solve(), "in/s2.ipynb": slow, "data.txt": "234"}
    monkeypatch.chdir(write_files(tmp_path, files))
    words = [
        "grade",
        "in",
        "--master",
        "hw.ipynb",
        "--out",
        "out",
        "--with",
        "data.txt",
        "--timeout",
        "600",
        "--jobs",
        "2",
    ]

    # A shell's background job inherits a SIGINT that is ignored; a terminal's does not.
    program = "import signal as s; s.signal(s.SIGINT, s.default_int_handler)\n"
    program += "from course.cli import app; app()"
    with subprocess.Popen([sys.executable, "-c", program, *words], process_group=0) as process:
        while process.poll() is None and not (tmp_path / "out/results/s1.json").exists():
            time.sleep(0.1)
        os.killpg(process.pid, signal.SIGINT)
    assert process.returncode == 130
    assert [path.name for path in (tmp_path / "out/results").iterdir()] == ["s1.json"]

    write_files(tmp_path, {"in/s2.ipynb": Copy(master)})
    assert "1 of 2 submissions needed marking" in course(*words).output
    assert [row["score"] for row in gradebook(tmp_path / "out").values()] == ["3", "0"]

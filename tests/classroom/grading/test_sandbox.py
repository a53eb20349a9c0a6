"""What confined code can and cannot reach. Every file and listener here is the test's own."""

import shutil
import socket
import subprocess
import sys
import uuid
import venv
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

import course
from course._shipped import SOLUTIONS
from course.classroom.grading import sandbox, session
from course.classroom.grading.kernel import Kernel
from course.classroom.grading.session import Conditions
from tests.classroom.grading.handins import needs_sandbox, write_files
from tests.classroom.samples import course as run_course

PACKAGE = Path(course.__file__).parent


@pytest.fixture(scope="module")
def kernel():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COURSE_TEST_PRIVATE", "yes")
        with closing(Kernel(Conditions(seed=1, memory=2**30), {})) as kernel:
            assert kernel.run("import os, socket, subprocess, sys").status == "ok"
            yield kernel


@needs_sandbox
def test_files_and_environment_are_out_of_sight(kernel, tmp_path):
    write_files(tmp_path, {"private.txt": "marks"})
    assert kernel.run(f"open({course.__file__!r}).read()").status == "ok"
    for path in (tmp_path / "private.txt", next(SOLUTIONS.glob("01_*")), __file__):
        assert kernel.run(f"open({str(path)!r})").error.startswith("FileNotFoundError")
    assert kernel.run("os.environ['COURSE_TEST_PRIVATE']").error.startswith("KeyError")


@needs_sandbox
def test_there_is_no_network(kernel):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        socket.create_connection(listener.getsockname()).close()
        reply = kernel.run(f"socket.create_connection({listener.getsockname()}, 5)")
    assert reply.error.startswith("ConnectionRefusedError")


@needs_sandbox
def test_only_a_small_scratch_space_can_be_written(kernel):
    assert kernel.run("open('mine.txt', 'w').close()").status == "ok"
    for folder in (PACKAGE, Path(sys.prefix, "lib"), "/", "/dev"):
        assert kernel.run(f"assert not os.access({str(folder)!r}, os.W_OK)").status == "ok"
    fill = f"os.posix_fallocate(os.open('mine.txt', os.O_RDWR), 0, {sandbox.SCRATCH_BYTES + 1})"
    assert "No space left" in kernel.run(fill).error


@needs_sandbox
def test_memory_is_limited(kernel):
    assert kernel.run("bytearray(2**30)").error.startswith("MemoryError")


@needs_sandbox
def test_too_many_processes_end_the_kernel(kernel, monkeypatch):
    monkeypatch.setattr(session, "MAX_PROCESSES", 8)
    assert kernel.run(
        "[p.wait() for p in [subprocess.Popen(['sleep', '50']) for _ in range(9)]]"
    ).lost


@needs_sandbox
def test_no_process_is_left_behind(kernel):
    tag = uuid.uuid4().hex
    sleeper = [sys.executable, "-c", "import os, time; os.fork() or time.sleep(60)", tag]
    assert kernel.run(f"subprocess.run({sleeper}, start_new_session=True)").status == "ok"
    found = [p for p in psutil.Process().children(recursive=True) if _is_tagged(p, tag)]
    assert found
    kernel.close()
    assert not [p for p in psutil.wait_procs(found, timeout=10)[1] if _is_tagged(p, tag)]


def _is_tagged(process, tag):
    with suppress(psutil.Error):
        return tag in process.cmdline()


@needs_sandbox
@pytest.mark.parametrize(
    ("environment", "package", "solutions"),
    [
        ("checkout/.venv", "checkout/course", "checkout/solutions"),
        ("checkout", "checkout/course", "checkout/solutions"),
        ("env", "env/lib/checkout/course", "env/lib/checkout/solutions"),
        ("env", "env/lib/site-packages/course", "env/lib/site-packages/course/_solutions"),
    ],
    ids=["venv in checkout", "venv is checkout", "checkout in venv", "wheel"],
)
def test_solutions_are_hidden_however_the_course_is_installed(
    tmp_path, environment, package, solutions
):
    venv.create(tmp_path / environment, symlinks=True)
    shutil.copytree(PACKAGE, tmp_path / package, ignore=shutil.ignore_patterns("_solutions"))
    secrets = [f"{solutions}/01.ipynb", f"{environment}/lib/master.ipynb"]
    if "checkout" in package:
        secrets.append(f"{Path(package).parent}/pyproject.toml")
    write_files(tmp_path, dict.fromkeys([*secrets, f"{package}/shown.txt"], "text\n"))
    paths = [str(tmp_path / name) for name in (f"{package}/shown.txt", *secrets)]
    look = f"import course, os; print([os.path.isfile(p) for p in {paths}])"
    program = (
        "import subprocess, sys; from pathlib import Path\n"
        "from course.classroom.grading import sandbox\n"
        f"words = sandbox.confine(Path('/usr'), [Path({paths[2]!r})])\n"
        f"subprocess.run([*words, sys.executable, '-c', {look!r}], check=True)"
    )
    seen = subprocess.check_output(
        [tmp_path / environment / "bin/python", "-c", program],
        env={"PYTHONPATH": str((tmp_path / package).parent), "PATH": "/usr/bin:/bin"},
        cwd=tmp_path,
        text=True,
    )
    assert seen.strip() == str([True] + [False] * len(secrets))


def test_without_bubblewrap_grading_stops_and_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    result = run_course("grade", tmp_path, "--lesson", "01", "--out", tmp_path / "out")
    assert result.exit_code == 1
    assert "apt install bubblewrap" in result.output
    assert "--no-sandbox" in result.output
    assert not (tmp_path / "out").exists()


@needs_sandbox
def test_a_bubblewrap_that_cannot_run_is_quoted(tmp_path, monkeypatch):
    write_files(tmp_path, {"bwrap": "#!/bin/sh\necho 'no user namespaces' >&2; exit 1"})
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    result = run_course("grade", tmp_path, "--lesson", "01", "--out", tmp_path / "out")
    assert "cannot run here: no user namespaces" in result.output

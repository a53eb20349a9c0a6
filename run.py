"""Open the course, or test it, with nothing installed but Python 3.11 or later.

    python run.py start [DIR] [JupyterLab options]
    python run.py test

The first run makes the environment .venv beside this file. Later runs need no network.
"""

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def succeeds(*command: object) -> bool:
    return subprocess.call([str(word) for word in command], cwd=ROOT) == 0


def set_up(*extras: str) -> None:
    """Install the course with these extras, unless that has been done for this pyproject.toml."""
    # An editable install points at this folder, so moving the folder also calls for a new one.
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    stamps = [VENV / f"installed-{extra}" for extra in extras]
    if PYTHON.exists() and all(s.exists() and s.read_text("ascii") == digest for s in stamps):
        return
    print(f"Installing the course in {VENV}. This takes a few minutes, once.", flush=True)
    for stamp in stamps:
        stamp.unlink(missing_ok=True)
    if not (PYTHON.exists() and succeeds(PYTHON, "-c", "import pip")):
        make = (sys.executable, "-m", "venv", "--clear", VENV)
        if not succeeds(*make):
            sys.exit("Could not make the environment. On Debian or Ubuntu, install python3-venv.")
    project = f".[{','.join(extras)}]"
    if not succeeds(PYTHON, "-m", "pip", "install", "--disable-pip-version-check", "-e", project):
        sys.exit("The installation failed, as shown above. Check the network and run this again.")
    for stamp in stamps:
        stamp.write_text(digest, "ascii")


def start(arguments: list) -> int:
    set_up("slides")
    command = [str(PYTHON), "-m", "course", "start", *arguments]
    if os.name != "nt":
        os.execv(command[0], command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is for JupyterLab to answer.
    return subprocess.call(command)


def test() -> int:
    set_up("slides", "test")
    # The tests use every core already.
    for library in ("OPENBLAS", "OMP", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    pytest = ["pytest", "-q", "-n", "logical", "--dist", "loadfile"]
    nbval = [*pytest, "--nbval-current-env", "--nbval-cell-timeout", "600"]
    steps = {
        "The library and the commands": pytest,
        "Lessons in step with solutions": ["course", "build", "--check"],
        "Solutions, output for output": [*nbval, "--nbval", "solutions"],
        "Lessons, as a learner gets them": [*nbval, "--nbval-lax", "lessons"],
    }
    failed = []
    for name, command in steps.items():
        print(f"\n== {name} ==", flush=True)
        if not succeeds(PYTHON, "-m", *command):
            failed.append(name)
    print(f"\nFailed: {'; '.join(failed)}." if failed else "\nEverything passed.")
    return 1 if failed else 0


def main(arguments: list) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        found = sys.version.split()[0]
        sys.exit(f"The course needs Python 3.11 or later, and this is {found}. See python.org.")
    if arguments[:1] == ["start"]:
        return start(arguments[1:])
    if arguments == ["test"]:
        return test()
    print(__doc__)
    return 0 if arguments in (["-h"], ["--help"]) else 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

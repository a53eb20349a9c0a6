"""One worker and its kernel, seen from outside, under an outer clock and limits."""

import json
import os
import shutil
import site
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread

import psutil

from course.classroom.grading import sandbox, worker

MAX_PROCESSES = 128
START_SECONDS = 180
_MAX_REPLY = 100_000


class GraderFault(Exception):
    """Marking failed for a reason that need not be the student's."""


class Cancelled(Exception):
    """The run was interrupted, so what was in progress means nothing."""


@dataclass(frozen=True)
class Conditions:
    """How notebooks are run."""

    seed: int
    timeout: float = 60
    confined: bool = True
    private: tuple[Path, ...] = ()  # hidden from confined code
    files: tuple[Path, ...] = ()  # copied beside every notebook
    memory: int = 2 * 2**30
    cancel: Event = field(default_factory=Event)


@dataclass(frozen=True)
class Reply:
    """``status`` is ok, error, timeout or died. A ``lost`` kernel can run nothing more."""

    status: str
    error: str = ""
    report: dict = field(default_factory=dict)
    lost: bool = False


class Session:
    """A fresh kernel in a scratch folder that holds copies of ``own``. Call `close` when done."""

    def __init__(self, conditions: Conditions, own: Mapping[str, Path]) -> None:
        self._conditions = conditions
        self._scratch = TemporaryDirectory(prefix="course-", ignore_cleanup_errors=True)
        scratch = Path(self._scratch.name)
        files = scratch / "files"
        inner = _stage(files, conditions.files, own)
        prefix, environment = [], dict(os.environ)
        if conditions.confined:
            bwrap, *options = sandbox.confine(files, conditions.private)
            prefix = [shutil.which(bwrap) or bwrap, *options]
            environment = {"PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin", "HOME": "/tmp"}
            files, scratch = sandbox.FILES, sandbox.SCRATCH
        folder = scratch / "notebook"
        arguments = map(str, (files, folder, inner, conditions.memory))
        self._process = subprocess.Popen(
            [*prefix, sys.executable, "-m", worker.__name__, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=self._scratch.name,
            env=environment | _settings(folder, conditions.seed),
            start_new_session=True,  # Ctrl-C must not look like a kernel that died by itself
        )
        self._root = psutil.Process(self._process.pid)
        self._deadline = time.monotonic() + START_SECONDS
        self._closed = Event()
        self._watchdog = Thread(target=self._watch, daemon=True)
        self._watchdog.start()

    def await_start(self) -> None:
        """Wait until the kernel can take a cell."""
        said = ""
        while (line := self._read()).strip() != worker.READY:
            said += line
            if not line:
                raise GraderFault(f"The kernel did not start.\n{said[-2000:]}")

    def run(self, code: str, limit: float) -> Reply:
        """Run one cell for at most ``limit`` seconds."""
        assert self._process.stdin
        self._deadline = time.monotonic() + worker.PATIENCE * limit + 30
        with suppress(OSError):  # a dead worker shows below, as the end of its replies
            self._process.stdin.write(json.dumps({"code": code, "limit": limit}).encode() + b"\n")
            self._process.stdin.flush()
        try:
            return Reply(**json.loads(self._read()))
        except (ValueError, TypeError):
            return Reply("timeout" if time.monotonic() > self._deadline else "died", lost=True)

    def close(self) -> None:
        """End every process, and remove the scratch folder."""
        self._closed.set()
        self._watchdog.join()
        with suppress(OSError), self._process:  # closes the pipes, and waits
            pass
        self._scratch.cleanup()

    def _read(self) -> str:
        assert self._process.stdout
        line = self._process.stdout.readline(_MAX_REPLY)
        if self._conditions.cancel.is_set():
            raise Cancelled
        return line.decode(errors="replace")

    def _watch(self) -> None:
        family = [self._root]
        while True:
            closed = self._closed.wait(0.5)
            with suppress(psutil.Error):  # if the worker has gone, its last known family remains
                if self._root.status() != psutil.STATUS_ZOMBIE:
                    family = [self._root, *self._root.children(recursive=True)]
            stop = closed or self._conditions.cancel.is_set() or time.monotonic() > self._deadline
            if stop or len(family) > MAX_PROCESSES or _memory(family) > self._conditions.memory:
                break
        for process in family:
            with suppress(psutil.Error):
                process.kill()


def _memory(processes: list[psutil.Process]) -> int:
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total


def _stage(folder: Path, given: Iterable[Path], own: Mapping[str, Path]) -> Path:
    """Gather the kernel's files. Return where among them it starts: deep enough for any ``..``.

    The list of fonts saves it a slow search.
    """
    import matplotlib.font_manager  # which makes the list, if it has never been made

    (folder / ".matplotlib").mkdir(parents=True)
    for fonts in Path(matplotlib.get_cachedir()).glob("fontlist-*.json"):
        shutil.copyfile(fonts, folder / ".matplotlib" / fonts.name)
    inner = Path(*["_"] * max((Path(name).parts.count("..") for name in own), default=0))
    (folder / inner).mkdir(parents=True, exist_ok=True)
    for path in given:
        (shutil.copytree if path.is_dir() else shutil.copyfile)(path, folder / inner / path.name)
    for name, path in own.items():
        copy = folder / inner / name
        with suppress(OSError):  # an unreadable file or an impossible name matters only if used
            if copy.resolve().is_relative_to(folder.resolve()) and not copy.exists():
                (copy if path.is_dir() else copy.parent).mkdir(parents=True, exist_ok=True)
                if path.is_file():
                    shutil.copyfile(path, copy)
    return inner


def _settings(folder: Path, seed: int) -> dict[str, str]:
    threads = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS")
    return {
        "NBGRADER_EXECUTION": "autograde",
        "COURSE_CHECK_SEED": str(seed),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "PYTHONPATH": os.pathsep.join(
            p for p in map(str, sandbox.import_path()) if p not in site.getsitepackages()
        ),
        "MPLBACKEND": "agg",
        "MPLCONFIGDIR": str(folder / ".matplotlib"),
        "IPYTHONDIR": str(folder / ".ipython"),
        "PIP_NO_INDEX": "1",  # a stray `%pip install` fails at once
        **dict.fromkeys(threads, "1"),
        **dict.fromkeys(("TMPDIR", "TEMP"), str(folder.parent)),
    }

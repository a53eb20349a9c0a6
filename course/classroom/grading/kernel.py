"""A kernel that outlives hangs and crashes, by starting again without the cell to blame."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from course.classroom.grading.session import (
    START_SECONDS,
    Conditions,
    GraderFault,
    Reply,
    Session,
)

_REFEREE = "course.classroom.grading.referee"
# IPython looks in the notebook's folder first, where a student may have a `course` of their own.
_LIBRARIES_ONLY = "__import__('sys').path[:] = filter(None, __import__('sys').path)"


def _referee(function: str, *arguments: object) -> str:
    """Return code that calls the referee without using or leaving a name in the notebook."""
    return f"__import__({_REFEREE!r}, fromlist=['']).{function}(*{arguments!r})"


class Kernel:
    """Starts when first needed. ``stalls`` counts the cells that hung or killed it."""

    def __init__(self, conditions: Conditions, files: Mapping[str, Path]) -> None:
        self._conditions = conditions
        self._files = files
        self._session: Session | None = None
        self._history: list[tuple[str, float]] = []
        self.stalls = 0

    def run(self, code: str, limit: float | None = None, replay: bool = True) -> Reply:
        """Run a cell. ``replay`` says whether a new kernel would need it run again."""
        limit = limit or self._conditions.timeout
        reply = self._live().run(code, limit)
        if reply.status in ("timeout", "died"):
            self.stalls += 1
        elif replay:
            self._history.append((code, limit))
        if reply.lost:
            self.close()
        return reply

    def run_given(self, code: str, binds: Iterable[str], limit: float | None) -> Reply:
        """Run one of the master's cells, whose names the checks can then rely on."""
        self.run(_referee("watch"), START_SECONDS)
        reply = self.run(code, limit)
        self.run(_referee("trust", sorted(binds) if reply.status == "ok" else []), START_SECONDS)
        return reply

    def judge(self, code: str, students_names: Iterable[str], line: str, replay: bool) -> Reply:
        """Run a check; see `referee.judge`."""
        return self.run(_referee("judge", code, sorted(students_names), line), replay=replay)

    def close(self) -> None:
        """Stop the kernel, if it is running."""
        if self._session:
            self._session.close()
            self._session = None

    def _live(self) -> Session:
        while self._session is None:
            session = self._start()
            for step in self._history:
                if session.run(*step).lost:
                    self._history.remove(step)
                    self.close()
                    break
        return self._session

    def _start(self, tries: int = 2) -> Session:
        """Two kernels that start together can pick the same port, hence a second try."""
        self._session = Session(self._conditions, self._files)
        try:
            self._session.await_start()
            reply = self._session.run(f"{_LIBRARIES_ONLY}\n{_referee('begin')}", START_SECONDS)
            if reply.status != "ok":
                raise GraderFault(f"The kernel did not start.\n{reply.error or reply.status}")
        except GraderFault:
            self.close()
            if tries == 1:
                raise
            return self._start(tries - 1)
        return self._session

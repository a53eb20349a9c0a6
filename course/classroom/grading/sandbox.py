"""Confining other people's code with bubblewrap.

It sees the system's programs, the Python environment and this package's code, all read-only,
and a small scratch space. It has no network and sees no other process.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

import course
from course._shipped import SOLUTIONS
from course.classroom.errors import CourseError

SCRATCH = Path("/tmp")
SCRATCH_BYTES = 512 * 2**20
FILES = Path("/files")
_PACKAGE = Path(course.__file__).resolve().parent
_SYSTEM = ["/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/fonts", "/etc/ld.so.cache"]
_ADVICE = """
Get bubblewrap 0.7 or later (`sudo apt install bubblewrap` on Debian and Ubuntu). It needs Linux
with user namespaces allowed: on Windows use WSL 2, on macOS a Linux virtual machine. Or pass
--no-sandbox to run the submissions with your own access to files and the network."""


def import_path() -> list[Path]:
    """Return where the kernel must look for libraries, beyond its interpreter's own places."""
    libraries = [Path(entry) for entry in sys.path if entry.endswith("-packages")]
    return list(dict.fromkeys([_PACKAGE.parent, *libraries]))


def confine(files: Path, private: Iterable[Path]) -> list[str]:
    """Return the words to put before a command. ``files`` appears inside as `FILES`.

    Nothing ``private`` shows, even where it lies inside a folder that must.
    """
    shown = _shown()
    mounts = {path: ["--ro-bind", str(path), str(path)] for path in shown}
    secrets = [*private, SOLUTIONS, Path.home(), Path.cwd()]
    if (_PACKAGE.parent / "pyproject.toml").exists():
        secrets.append(_PACKAGE.parent)
    for prefix in (sys.prefix, sys.base_prefix):  # another copy of the course may be installed
        secrets += Path(prefix).glob("lib/python*/*-packages/course/_solutions")
    for secret in {path.resolve() for path in secrets if path.exists()}:
        for folder in shown:
            if folder.resolve() in secret.parents:
                inside = folder / secret.relative_to(folder.resolve())
                cover = ["--tmpfs"] if secret.is_dir() else ["--ro-bind", os.devnull]
                mounts.setdefault(inside, [*cover, str(inside)])
    covers = [path for path, words in mounts.items() if words[0] == "--tmpfs"]
    link = Path(sys.executable)
    while link.is_symlink():  # a virtual environment reaches its interpreter through links
        target = Path(os.path.normpath(link.parent / link.readlink()))
        if not any(link.is_relative_to(folder) for folder in shown):
            mounts[link] = ["--symlink", str(target), str(link)]
        link = target

    words = ["bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    words += ["--proc", "/proc", "--dev", "/dev", "--ro-bind", str(files), str(FILES)]
    for scratch in (str(SCRATCH), "/dev/shm"):
        words += ["--size", str(SCRATCH_BYTES), "--tmpfs", scratch]
    for path in sorted(mounts):  # a folder comes before what is inside it
        words += mounts[path]
    for path in [*covers, Path("/dev"), Path("/")]:
        words += ["--remount-ro", str(path)]
    return [*words, "--chdir", str(SCRATCH)]


def _shown() -> set[Path]:
    """Only parts of a prefix, since a checkout or a home folder can itself be one."""
    paths = {*map(Path, _SYSTEM), _PACKAGE, *(p for p in import_path() if p != _PACKAGE.parent)}
    homes = {sys.prefix, sys.base_prefix, *map(os.path.realpath, (sys.prefix, sys.base_prefix))}
    paths |= {Path(home, part) for home in homes for part in ("bin", "lib", "lib64", "pyvenv.cfg")}
    paths = {path for path in paths if path.exists()}
    # A link inside a folder that is shown cannot be mounted on, and need not be.
    return {p for p in paths if not (p.is_symlink() and paths.intersection(p.parents))}


def require() -> None:
    """Raise `CourseError`, saying what to do, unless code can be confined here."""
    if not shutil.which("bwrap"):
        raise CourseError(f"Submissions run inside bubblewrap, which is not installed.{_ADVICE}")
    trial = subprocess.run(
        [*confine(_PACKAGE / "classroom", []), sys.executable, "-S", "-c", ""],
        capture_output=True,
        text=True,
        errors="replace",
    )
    if trial.returncode:
        raise CourseError(f"bubblewrap cannot run here: {trial.stderr.strip()}{_ADVICE}")

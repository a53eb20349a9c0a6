"""The data and modules that go with a notebook. Its code gets copies, so the originals are safe.

A mapping of files takes each path, as the notebook would write it, to where the file really is.
"""

import os
import posixpath
import re
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

MAX_BYTES = 256 * 2**20
MAX_UNNAMED_BYTES = 32 * 2**20  # of files that the code does not mention, but may find
MAX_FILES = 2_000


def worth_copying(files: Mapping[str, Path], code: str) -> dict[str, Path]:
    """Return the files that fit: first those that the code names, then the smallest."""
    sizes = {name: path.stat().st_size for name, path in files.items()}
    unnamed = {name for name in files if posixpath.basename(name) not in code}
    kept, total = dict[str, Path](), 0
    for name in sorted(files, key=lambda name: (name in unnamed, sizes[name], name)):
        if name in unnamed and name.endswith(".ipynb"):
            continue
        room = MAX_UNNAMED_BYTES if name in unnamed else MAX_BYTES
        if total + sizes[name] <= room and len(kept) < MAX_FILES:
            kept[name] = files[name]
            total += sizes[name]
    return kept


def around(notebook: Path, code: str) -> dict[str, Path]:
    """Return what is in a learner's folder, and what their code reaches by a path from there."""
    folder, found = notebook.parent, dict[str, Path]()
    quoted = re.findall(r"""(?<=["'])[^"'{*\n]{1,200}(?=["'{*])""", code)
    paths = {posixpath.normpath(re.sub(r"\\+", "/", text)) for text in quoted}
    starts = {start for path in paths for start in (path, posixpath.dirname(path))}
    for start in [".", *sorted(starts - {"", "."})]:
        if not Path(start).anchor:  # an absolute path works from anywhere
            found.update(islice(_below(folder, start), MAX_FILES))
    return worth_copying(found, code)


def _below(folder: Path, start: str) -> Iterator[tuple[str, Path]]:
    """Yield the nearest first. Hidden files are left out, and so are pipes and broken links."""
    waiting = deque([start])
    while waiting:
        name = waiting.popleft()
        path = folder / name
        if os.path.isfile(path):
            yield name, path
        elif os.path.isdir(path):
            yield name, path
            with suppress(OSError):
                inside = sorted(entry for entry in os.listdir(path) if not entry.startswith("."))
                waiting += (posixpath.normpath(f"{name}/{entry}") for entry in inside)

"""Listing every file of a folder or zip of submissions, with the zips inside it opened.

Members are written under numbers, never under their own names, so no path can leave the folder.
"""

import os
import stat
import zipfile
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import count
from pathlib import Path, PurePosixPath, PureWindowsPath

from course.classroom.errors import CourseError

MAX_FILE = 100 * 2**20
MAX_FILES = 100_000
MAX_INNER_FILES = 2_000  # in a zip that a student handed in
MAX_INNER_BYTES = 5 * MAX_FILE
MAX_BYTES = 20 * 2**30
MAX_NESTING = 3
_CLUTTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class Item:
    """A file, or an empty folder. Without ``content``, it has a ``problem`` or is clutter."""

    parts: tuple[str, ...]
    content: Path | None = None
    times: tuple[float, ...] = ()  # when each zip around it, and then the file itself, was saved
    problem: str = ""
    is_folder: bool = False
    is_notebook: bool = False  # by its name, or by how it begins

    @property
    def name(self) -> str:
        return "/".join(self.parts)

    @property
    def is_clutter(self) -> bool:
        return any(map(_is_clutter, self.parts))


def _is_clutter(part: str) -> bool:
    """What editors and systems leave about, such as .ipynb_checkpoints and .DS_Store."""
    return part in _CLUTTER or (part.startswith(".") and part != "..")


def unpack(source: Path, scratch: Path, skip: Collection[Path] = ()) -> list[Item]:
    """Return what is in a folder, a zip or a single file, apart from the paths in ``skip``."""
    if not source.exists():
        raise CourseError(f"There is no folder or file {source}.")
    reader = _Reader(scratch, {path.resolve() for path in skip})
    if source.is_dir():
        items = reader.folder(source, ())
    elif source.suffix.lower() == ".zip":
        items = reader.archive(Item((), source), depth=0)
    else:
        items = reader.file(Item((source.name,), source, (source.stat().st_mtime,)), depth=0)
    found = []
    for item in items:
        if not item.parts:
            raise CourseError(f"{source} cannot be read: {item.problem}.")
        found.append(item)
        if len(found) > MAX_FILES:
            raise CourseError(f"{source} holds more than {MAX_FILES:,} files.")
    return found


class _Reader:
    def __init__(self, scratch: Path, skip: set[Path]) -> None:
        self._paths = (scratch / str(number) for number in count())
        self._skip = skip
        self._room = MAX_BYTES

    def folder(self, folder: Path, parts: tuple[str, ...]) -> Iterator[Item]:
        try:
            paths = sorted(folder.iterdir())
        except OSError as error:
            yield Item(parts, problem=str(error.strerror), is_folder=True)
            return
        if parts and not paths:
            yield Item(parts, is_folder=True)
        for path in paths:
            item = Item((*parts, os.fsencode(path.name).decode(errors="replace")))
            status = path.lstat()
            if item.is_clutter:
                yield item
            elif path.is_symlink() or not (path.is_dir() or path.is_file()):
                yield _refused(item, "it is a link or a device, which is not followed")
            elif path.resolve() in self._skip:
                continue
            elif path.is_dir():
                yield from self.folder(path, item.parts)
            else:
                yield from self.file(replace(item, content=path, times=(status.st_mtime,)), 0)

    def file(self, item: Item, depth: int) -> Iterator[Item]:
        assert item.content
        try:
            with item.content.open("rb") as stream:
                start = stream.read(4096)
        except OSError as error:
            yield _refused(item, str(error.strerror))
            return
        suffix = PurePosixPath(item.name).suffix.lower()
        if suffix == ".zip" or (suffix == ".ipynb" and start.startswith(b"PK")):
            yield from self.archive(item, depth + 1)
        elif item.content.stat().st_size > MAX_FILE:
            yield _refused(item, f"it is larger than {MAX_FILE // 2**20} MB")
        else:
            is_json = start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
            has_keys = b'"cells"' in start or b'"nbformat"' in start or b'"kernelspec"' in start
            yield replace(item, is_notebook=suffix == ".ipynb" or (is_json and has_keys))

    def archive(self, item: Item, depth: int) -> Iterator[Item]:
        assert item.content
        try:
            archive = zipfile.ZipFile(item.content)
        except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
            yield _refused(item, "it is a damaged zip")
            return
        with archive:
            members = archive.infolist()
            size = sum(member.file_size for member in members if member.file_size <= MAX_FILE)
            if depth > MAX_NESTING:
                yield _refused(item, "it is inside too many other zips")
            elif depth and (len(members) > MAX_INNER_FILES or size > MAX_INNER_BYTES):
                limits = f"{MAX_INNER_FILES:,} files or {MAX_INNER_BYTES // 2**20} MB"
                yield _refused(item, f"it unpacks to more than {limits}")
            elif not members:
                yield _refused(item, "it is an empty zip")
            else:
                names = [PureWindowsPath(member.filename) for member in members]
                parents = {parent for name in names for parent in name.parents}
                for member, name in zip(members, names):
                    if name.parts and not (member.is_dir() and name in parents):
                        yield from self._member(archive, member, item, depth)

    def _member(
        self, archive: zipfile.ZipFile, member: zipfile.ZipInfo, outer: Item, depth: int
    ) -> Iterator[Item]:
        name = PureWindowsPath(member.filename)  # either kind of slash divides it
        parts = [part for part in name.parts if part not in (name.anchor, "..")] or ["_"]
        item = Item((*outer.parts, *parts), times=(*outer.times, _saved(member)))
        if name.anchor or ".." in name.parts:
            yield _refused(item, f"its path, {member.filename}, leaves the folder")
        elif item.is_clutter or member.is_dir():
            yield replace(item, is_folder=member.is_dir())
        elif stat.S_ISLNK(member.external_attr >> 16):
            yield _refused(item, "it is a link, which is not followed")
        elif member.file_size > MAX_FILE:
            yield _refused(item, f"it is larger than {MAX_FILE // 2**20} MB")
        elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            yield _refused(item, "it is compressed by a method other than deflate")
        elif member.file_size > self._room:
            raise CourseError(f"The submissions unpack to more than {MAX_BYTES // 2**30} GB.")
        else:
            try:
                with archive.open(member) as stream:
                    data = stream.read(member.file_size + 1)
            except Exception as error:  # zipfile lets zlib's, struct's and its own errors through
                yield _refused(item, f"it cannot be unzipped ({error})")
                return
            self._room -= len(data)
            path = next(self._paths)
            path.write_bytes(data)
            yield from self.file(replace(item, content=path), depth)


def _refused(item: Item, problem: str) -> Item:
    is_work = item.name.lower().endswith((".ipynb", ".zip"))
    return replace(item, content=None, problem=problem, is_notebook=is_work)


def _saved(member: zipfile.ZipInfo) -> float:
    try:
        return datetime(*member.date_time).timestamp()
    except (ValueError, OverflowError, OSError):  # some programs leave the date at zero
        return 0.0

"""Whose each file is, and when it was handed in, from the way that the folder is laid out."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import takewhile
from pathlib import PurePosixPath

from dateutil import parser, tz

from course.classroom.grading.unpack import Item

_BLACKBOARD = re.compile(
    r"(?P<start>.+)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
)
_MOODLE = re.compile(r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)")
_CANVAS = re.compile(
    r"(?P<name>.*?)(?P<late>_LATE|_late)?_(?P<id>[1-9]\d*)_(?P<upload>[1-9]\d{2,})_(?P<file>.+)"
)
# A loose file of these kinds is someone's work, though it cannot be graded.
_WORK = {".py", ".pdf", ".html", ".doc", ".docx", ".rar", ".7z", ".tar", ".gz", ".tgz"}


@dataclass(frozen=True)
class Upload:
    """One of a student's files. ``time`` and ``late`` are None where nothing records them."""

    item: Item
    file_name: str  # as the student named it
    order: tuple[float, ...]  # greater is later
    time: float | None = None
    late: bool | None = None


@dataclass
class Student:
    """``platform_id`` is what a learning platform's CSV knows them by."""

    id: str
    platform_id: str = ""
    uploads: list[Upload] = field(default_factory=list)


def sort_by_student(items: Sequence[Item]) -> tuple[list[Student], list[tuple[Item, str]]]:
    """Return the students, and the files that are no one's with the reason for each."""
    strays = [(item, "ignored: a hidden or system file") for item in items if item.is_clutter]
    items = [item for item in items if not item.is_clutter]
    root = _root([item.parts for item in items if item.is_notebook])
    tops = [item.parts[len(root) :] for item in items if item.is_notebook]
    on_platform = _is_from_platform(tops)
    title = _blackboard_title([part for item in items for part in item.parts])
    stamps = _timestamps(items)
    students: dict[str, Student] = {}
    for item in items:
        parts = item.parts[len(root) :] if item.parts[: len(root)] == root else ()
        found = _from_platform(item, title) if on_platform or not tops else None
        if not found and parts and _is_someones(item, parts, on_platform):
            in_folder = item.is_folder or (len(parts) > 1 and not _is_zip(parts[0]))
            name = parts[0] if in_folder else PurePosixPath(parts[0]).stem
            stamp = stamps.get(item.parts[:-1])
            order = item.times if stamp is None else (stamp, *item.times)
            found = Student(name), Upload(item, parts[-1], order, order[0] if order else None)
        if found:
            student, upload = found
            student.id = unicodedata.normalize("NFC", student.id).strip() or "_"
            students.setdefault(student.platform_id or student.id, student).uploads.append(upload)
        else:
            strays.append((item, "ignored: not a student's work"))
    return sorted(students.values(), key=lambda student: student.id.casefold()), strays


def _is_zip(part: str) -> bool:
    return part.lower().endswith((".zip", ".ipynb"))


def _platform_name(part: str) -> re.Match[str] | None:
    return _BLACKBOARD.fullmatch(part) or _MOODLE.fullmatch(part) or _CANVAS.fullmatch(part)


def _is_someones(item: Item, parts: tuple[str, ...], on_platform: bool) -> bool:
    if item.is_notebook or on_platform:
        return item.is_notebook
    return item.is_folder or len(parts) > 1 or PurePosixPath(parts[0]).suffix.lower() in _WORK


def _is_from_platform(notebooks: list[tuple[str, ...]]) -> bool:
    """``hw_5_2027_a`` and ``hw_5_2027_b`` look like Canvas's, but it numbers every upload anew."""
    paths: dict[tuple[str, str], set[tuple[str, ...]]] = {}
    for parts in notebooks:
        for depth, part in enumerate(parts, 1):
            if (match := _platform_name(part)) and match.re is _CANVAS:
                paths.setdefault((match["id"], match["upload"]), set()).add(parts[:depth])
    named = sum(any(map(_platform_name, parts)) for parts in notebooks)
    distinct = 2 * sum(len(same) == 1 for same in paths.values()) >= len(paths)
    return 2 * named > len(notebooks) and distinct


def _root(notebooks: list[tuple[str, ...]]) -> tuple[str, ...]:
    """Return the folders that only wrap the class, such as ``download/submitted``."""
    root: tuple[str, ...] = ()
    while notebooks:
        if any(parts[0] == "submitted" and len(parts) > 2 for parts in notebooks):
            return (*root, "submitted")  # in nbgrader's course folder
        if len({parts[0] for parts in notebooks}) > 1:
            return root
        if len(notebooks[0]) == 1 or _platform_name(notebooks[0][0]):
            break
        root += (notebooks[0][0],)
        notebooks = [parts[1:] for parts in notebooks if len(parts) > 1]
    # There is one student, who is named by the outermost folder that could be a student's.
    return tuple(takewhile(lambda part: "submissions" in part.lower(), root))


def _blackboard_title(names: list[str]) -> str:
    """Title and username can both hold underscores; the title is what all the names share."""
    starts = {match["start"] for name in names if (match := _BLACKBOARD.fullmatch(name))}
    shared = []
    for words in zip(*(start.split("_")[:-1] for start in starts)):
        if len(set(words)) > 1:
            break
        shared.append(f"{words[0]}_")
    return "".join(shared)


def _from_platform(item: Item, title: str) -> tuple[Student, Upload] | None:
    for part in item.parts:
        match = _platform_name(part)
        if not match:
            continue
        own_name = match["file"] if part == item.parts[-1] and match["file"] else item.parts[-1]
        upload = Upload(item, own_name, item.times, item.times[0] if item.times else None)
        if match.re is _BLACKBOARD:
            time = _time("{}-{}-{} {}:{}:{}".format(*match["time"].split("-")))
            username = match["start"].removeprefix(title)
            order = (time or 0, *item.times)
            return Student(username, username), replace(upload, order=order, time=time)
        if match.re is _CANVAS:  # its files are dated by the download, and numbered as they came
            order = (int(match["upload"]), *item.times)
            upload = replace(upload, order=order, time=None, late=bool(match["late"]))
        return Student(f"{match['name']}_{match['id']}", match["id"]), upload
    return None


def _timestamps(items: Sequence[Item]) -> dict[tuple[str, ...], float | None]:
    """Return the time that nbgrader recorded for each folder."""
    return {
        item.parts[:-1]: _time(item.content.read_bytes()[:100].decode(errors="replace"))
        for item in items
        if item.parts[-1] == "timestamp.txt" and item.content
    }


def _time(text: str) -> float | None:
    """Read a date and time, followed or not by the name of a zone."""
    words = text.split()
    try:
        moment: datetime = parser.isoparse(" ".join(words[:2]))
        return (moment.replace(tzinfo=tz.gettz(words[2])) if words[2:] else moment).timestamp()
    except (ValueError, OverflowError, OSError):
        return None

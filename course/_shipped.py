"""Where the notebooks that come with the package are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent


def _folder(name: str) -> Path:
    """A wheel carries the notebooks inside the package; a checkout has them beside it."""
    packaged = _PACKAGE / f"_{name}"
    return packaged if packaged.is_dir() else _PACKAGE.parent / name


LESSONS = _folder("lessons")
SOLUTIONS = _folder("solutions")

"""Opening JupyterLab on a learner's folder.

The settings are in the folder ``jupyter``, and options on the command line override them. The
server's turn off all that would reach for the network. The page's, in ``labconfig``, make slides
legible and give them keys: jupyterlab-deck's own keys expect the focus on the notebook, but
JupyterLab keeps it on a cell, which must count as visible even when it has left the screen.
"""

import os
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jupyterlab.labapp import LabApp

from course.classroom.notebooks import drop_widget_views


def split_arguments(arguments: Sequence[str]) -> tuple[Path | None, list[str]]:
    """Separate the folder, wherever it stands, from JupyterLab's options.

    >>> folder, options = split_arguments(["--port", "9000", "--no-browser", "mine"])
    >>> folder.name, options
    ('mine', ['--port', '9000', '--no-browser'])
    """
    is_value = False
    for i, word in enumerate(arguments):
        is_option = word.startswith("-")
        if not is_option and not is_value:
            return Path(word), [*arguments[:i], *arguments[i + 1 :]]
        is_value = is_option and "=" not in word and word.lstrip("-") not in LabApp.flags
    return None, list(arguments)


def open_lab(folder: Path, options: Sequence[str]) -> None:
    """Serve the folder until JupyterLab is shut down."""
    _put_first("JUPYTER_CONFIG_PATH", Path(__file__).with_name("jupyter"))
    # This environment's kernel and commands win over any others that have the same names.
    _put_first("JUPYTER_PATH", Path(sys.prefix, "share", "jupyter"))
    _put_first("PATH", Path(sysconfig.get_path("scripts")))
    LabApp.launch_instance([f"--ServerApp.root_dir={folder.resolve()}", *options])


def _put_first(variable: str, folder: Path) -> None:
    os.environ[variable] = os.pathsep.join(filter(None, [str(folder), os.environ.get(variable)]))


def keep_still_pictures(model: dict[str, Any], **_: Any) -> None:
    """Save explorers as pictures: a saved live view would reopen as "model not found".

    A notebook whose owner has JupyterLab store the widgets' state is left as it is.
    """
    if model["type"] == "notebook" and "widgets" not in model["content"]["metadata"]:
        for cell in model["content"]["cells"]:
            drop_widget_views(cell.get("outputs", []))

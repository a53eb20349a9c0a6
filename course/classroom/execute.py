"""Running a worked notebook, and storing outputs that are the same from one run to the next."""

from pathlib import Path

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from course.classroom import notebooks
from course.classroom.errors import CourseError

CELL_SECONDS = 600


def run_notebook(notebook: NotebookNode, folder: Path) -> None:
    """Run every cell in this environment's Python, from ``folder``, and store the outputs."""
    started: list[str] = []

    def note_cell(cell: NotebookNode, cell_index: int) -> None:
        started.append(f"Cell {cell_index + 1} ('{notebooks.first_line(cell)}')")

    for cell in notebook.cells:
        notebooks.clear_outputs(cell)
    # With no folders to search, the only kernel is the one that belongs to this interpreter.
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(
        notebook,
        km=manager,
        timeout=CELL_SECONDS,
        record_timing=False,
        store_widget_state=False,
        on_cell_execute=note_cell,
        extra_arguments=["--log-level=ERROR"],
    )
    try:
        client.execute(cwd=str(folder), cleanup_kc=True)
    except CellExecutionError as error:
        raise CourseError(f"{started[-1]} raised {error.ename}: {error.evalue}") from None
    except CellTimeoutError:
        raise CourseError(f"{started[-1]} ran for more than {CELL_SECONDS} s.") from None
    except DeadKernelError:
        raise CourseError(f"{started[-1]} killed the kernel.") from None

    notebook.metadata.language_info.pop("version", None)
    for number, cell in enumerate(notebook.cells, 1):
        if cell.cell_type == "code":
            cell.outputs = _steady(cell.outputs)
            if stderr := "".join(o.text for o in cell.outputs if o.get("name") == "stderr"):
                where = f"Cell {number} ('{notebooks.first_line(cell)}')"
                raise CourseError(f"{where} wrote to stderr: {stderr.strip()}")


def _steady(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Drop what differs between runs: widget ids, paths, and where printed text was cut up."""
    notebooks.drop_widget_views(outputs)
    kept: list[NotebookNode] = []
    for output in outputs:
        if output.output_type == "error":  # Allowed by the tag raises-exception.
            output.traceback = [f"{output.ename}: {output.evalue}"]
        if output.output_type == "stream" and kept and kept[-1].get("name") == output.name:
            kept[-1].text += output.text
        else:
            kept.append(output)
    return kept

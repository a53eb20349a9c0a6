"""The worked example of docs/grading.md, read from the page and run as it says."""

import json
import re
from pathlib import Path

from nbformat.v4 import new_code_cell

from course.classroom.notebooks import notebook_bytes
from tests.classroom.grading.handins import gradebook, needs_sandbox, write_files
from tests.classroom.samples import course, notebook

PAGE = Path(__file__).parents[3] / "docs" / "grading.md"


@needs_sandbox
def test_the_private_problem_builds_and_grades(tmp_path, monkeypatch):
    section = PAGE.read_text("utf-8").split("## Private problems")[1].split("\n## ")[0]
    blocks = re.findall(r"(?:```json\n(.*?)\n```\s*)?```python\n(.*?)\n```", section, re.S)
    cells = [new_code_cell(code, metadata=json.loads(meta or "{}")) for meta, code in blocks]
    build, grade = (line.split() for line in re.findall(r"^course (.*)", section, re.M))
    monkeypatch.chdir(
        write_files(tmp_path, {"private/hw1.ipynb": notebook_bytes(notebook(*cells))})
    )

    assert course(*build).exit_code == 0
    handout = Path("handout/hw1.ipynb").read_text("utf-8")
    assert "einsum" not in handout
    assert "@ transition" not in handout
    answers = {
        "right": "return start @ np.linalg.matrix_power(transition, 2)",
        "transposed": "return transition @ transition @ start",
        "untouched": "raise NotImplementedError()",
    }
    for student, line in answers.items():
        work = handout.replace(answers["untouched"], line)
        write_files(tmp_path, {f"handins/{student}.ipynb": work})

    assert course(*grade).exit_code == 0
    scores = {student: row["score"] for student, row in gradebook(Path("marks/hw1")).items()}
    assert scores == {"right": "2", "transposed": "0", "untouched": "0"}
    assert "transition: array(" in Path("marks/hw1/feedback/transposed.html").read_text("utf-8")

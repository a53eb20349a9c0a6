import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
STRAYS = [
    "lessons/.ipynb_checkpoints/01-checkpoint.ipynb",
    "course/__pycache__/cli.pyc",
    "my-course/01_monte_carlo.ipynb",
    "tests/test_something.py",
]


def test_the_wheel_carries_both_notebook_folders_and_nothing_stray(tmp_path):
    project = tmp_path / "project"
    expected = set()
    for folder, place in [("course", ""), ("lessons", "course/_"), ("solutions", "course/_")]:
        litter = shutil.ignore_patterns("__pycache__", ".*")
        shutil.copytree(ROOT / folder, project / folder, ignore=litter)
        files = [path for path in (project / folder).rglob("*") if path.is_file()]
        expected |= {place + path.relative_to(project).as_posix() for path in files}
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, project)
    for name in STRAYS:
        (project / name).parent.mkdir()
        (project / name).touch()

    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=project, check=True
    )
    (wheel,) = project.glob("dist/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        carried = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert carried == expected
    assert {f"course/_{kind}/01_monte_carlo.ipynb" for kind in ("lessons", "solutions")} <= carried
    notebooks = [name for name in carried if name.startswith(("course/_lessons", "course/_sol"))]
    assert all(name.endswith(".ipynb") for name in notebooks)

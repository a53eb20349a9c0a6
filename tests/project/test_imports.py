"""Imports run one way, and the mathematics loads quickly."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import course

PACKAGE = Path(course.__file__).parent
MATHEMATICS = {"montecarlo", "sampling", "markov", "mcmc", "hmm", "bayesnet"}
MAY_USE = {
    **dict.fromkeys(MATHEMATICS, MATHEMATICS),
    "examples": MATHEMATICS,
    "plots": MATHEMATICS | {"examples"},
    "explore": MATHEMATICS | {"examples", "plots", "progress"},
    "exercises": MATHEMATICS | {"examples", "plots"},
    "classroom": {"progress"},
    "cli": {"classroom", "progress"},
}


def imports_of(part):
    """Every dotted name that a part of the package imports, inside functions too."""
    paths = [*PACKAGE.glob(f"{part}.py"), *(PACKAGE / part).rglob("*.py")]
    assert paths
    for path in paths:
        package = path.relative_to(PACKAGE.parent).parts[:-1]
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".") for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                base = package[: len(package) + 1 - node.level] if node.level else ()
                module = node.module.split(".") if node.module else []
                yield from ([*base, *module, alias.name] for alias in node.names)


@pytest.mark.parametrize("part", sorted(MAY_USE))
def test_imports_run_one_way(part):
    used = {name[1] for name in imports_of(part) if name[0] == "course" and len(name) > 1}
    assert {name for name in used if not name.startswith("_")} <= MAY_USE[part] | {part}


@pytest.mark.parametrize("part", sorted(MATHEMATICS))
def test_the_mathematics_knows_nothing_of_figures_or_notebooks(part):
    libraries = {name[0] for name in imports_of(part)} - sys.stdlib_module_names
    assert libraries <= {"course", "numpy", "scipy", "networkx"}


@pytest.mark.parametrize(
    ("parts", "slow"),
    [
        (sorted(MATHEMATICS), {"scipy.stats", "matplotlib.pyplot"}),
        (["cli"], {"numpy", "nbformat", "jupyterlab"}),
    ],
)
def test_slow_libraries_are_not_loaded_on_import(parts, slow):
    program = f"import sys, {', '.join(f'course.{part}' for part in parts)}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not slow.intersection(loaded)

"""The part of marking that lives in the student's kernel.

A check earns marks only if `judge` reports that it ran to its end. The names that it takes from
the master's cells and from Python itself (``check``, ``np``, ``abs``) keep the values they had
there, whatever the student has bound to them since.
"""

import ast
import builtins
import io
import numbers
import os
import reprlib
import sys
import traceback
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

from IPython import get_ipython

from course.classroom.grading.outcome import CORRECT, FAULT, NOT_ATTEMPTED, WRONG

_FILE = "<check>"
_shell: Any = get_ipython()
_trusted: dict[str, object] = dict(vars(builtins))
_before: dict[str, object] = {}
_environment: dict[str, str] = {}
_compared: list[object] = []
_brief = reprlib.Repr()
_brief.maxlist = _brief.maxtuple = _brief.maxdict = _brief.maxset = 20
_brief.maxstring = _brief.maxother = 300


class _Tail(io.TextIOBase):
    """A stream that keeps only the end of what is written to it."""

    encoding = "utf-8"
    text = ""

    def write(self, text: str) -> int:
        self.text = (self.text + text[-2000:])[-2000:]
        return len(text)


def begin() -> None:
    """Turn off output and figures, which no mark depends on."""
    _environment.update((k, os.environ[k]) for k in ("NBGRADER_EXECUTION", "COURSE_CHECK_SEED"))
    sys.stdout = sys.stderr = _Tail()
    _shell.ast_node_interactivity = "none"
    _shell.display_formatter.format = lambda *args, **kwargs: ({}, {})
    _shell.InteractiveTB.set_mode("Minimal")
    _shell.kernel.raw_input = _no_input  # the usual error would pass for an untouched stub
    _shell.events.register("post_execute", _close_figures)
    # The student's own modules come last, so that they cannot stand in for a library.
    sys.path[:] = [entry for entry in sys.path if entry not in ("", os.getcwd())] + [os.getcwd()]


def _no_input(prompt: str = "") -> str:
    raise EOFError("input() was called, and no one is there to type")


def _close_figures() -> None:
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def watch() -> None:
    """Note the namespace before one of the master's cells."""
    _before.clear()
    _before.update(_shell.user_ns)


def trust(binds: list[str]) -> None:
    """Remember what the master's cell bound. Comparing finds what ``import *`` brought."""
    for name, value in _shell.user_ns.items():
        if name in binds or name not in _before or _before[name] is not value:
            _trusted[name] = value
    _before.clear()


def _note(value: object) -> object:
    _compared[:] = [*_compared[-1:], value]
    return value


class _Rewrite(ast.NodeTransformer):
    """Read trusted names from `_trusted`, and note both sides of an asserted comparison."""

    def __init__(self, names: set[str]) -> None:
        self.names = names
        self.comparisons: set[int] = set()

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id not in self.names or not isinstance(node.ctx, ast.Load):
            return node
        table = ast.Name("__trusted__", ast.Load())
        return ast.copy_location(ast.Subscript(table, ast.Constant(node.id), ast.Load()), node)

    def visit_Assert(self, node: ast.Assert) -> ast.Assert:
        self.generic_visit(node)
        if isinstance(test := node.test, ast.Compare) and len(test.comparators) == 1:
            test.left, test.comparators[0] = (
                ast.copy_location(ast.Call(ast.Name("__note__", ast.Load()), [side], []), side)
                for side in (test.left, test.comparators[0])
            )
            self.comparisons.update(range(node.lineno, (node.end_lineno or node.lineno) + 1))
        return node


def _own_names(tree: ast.AST) -> set[str]:
    """Return every name that a check binds for itself, at any depth."""
    own = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            own.add(node.id)
        elif isinstance(node, ast.alias):
            own.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.arg):
            own.add(node.arg)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef | ast.ExceptHandler) and node.name:
            own.add(node.name)
    return own


def judge(source: str, students_names: list[str], expected_line: str) -> None:
    """Run a check, and put the report in the kernel's reply, apart from any output."""
    os.environ.update(_environment)
    source = _shell.transform_cell(source)
    tree = ast.parse(source)
    rewrite = _Rewrite(set(_trusted) - set(students_names) - _own_names(tree) - {"super"})
    ast.fix_missing_locations(rewrite.visit(tree))
    final = tree.body[-1] if tree.body else None
    last = ast.Expression(final.value) if isinstance(final, ast.Expr) else None
    if last:
        tree.body.pop()
    namespace = _shell.user_ns
    namespace.update(__trusted__=_trusted, __note__=_note)
    printed = _Tail()
    report: dict[str, object]
    try:
        with redirect_stdout(printed), redirect_stderr(printed):
            exec(compile(tree, _FILE, "exec"), namespace)
            value = eval(compile(last, _FILE, "eval"), namespace) if last else None
    except BaseException as error:
        report = _failure(error, source, rewrite.comparisons, printed.text)
    else:
        is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
        report = {"verdict": CORRECT, "credit": float(value) if is_number else None}  # type: ignore[arg-type]
        if expected_line not in printed.text:
            report = {"verdict": WRONG, "message": "The check did not confirm this answer."}
    _shell.payload_manager.write_payload({"source": "referee", **report})


def _failure(error: BaseException, source: str, comparisons: set[int], printed: str) -> dict:
    frames = list(traceback.walk_tb(error.__traceback__))
    kinds = {kind.__name__ for kind in type(error).__mro__}
    verdict, message = WRONG, str(error)[:3000]
    if kinds & {"NotAttempted", "NotImplementedError"}:
        verdict, message = NOT_ATTEMPTED, ""
    elif "WrongAnswer" in kinds:
        pass
    elif any(f.f_globals.get("__name__") == "course.exercises.checking" for f, _ in frames):
        verdict = FAULT
        message = "The check itself failed.\n" + "".join(traceback.format_exception(error))[-3000:]
    else:
        message = _describe(error, source, comparisons)
        if printed.strip():
            message += f"\nLast printed:\n{printed[-500:]}"
    return {"verdict": verdict, "message": message, "missing": _missing_name(error)}


def _describe(error: BaseException, source: str, comparisons: set[int]) -> str:
    """Explain a plain test's failure: the line, the values in it, and what went wrong."""
    frames = list(traceback.walk_tb(error.__traceback__))
    frame, number = [(f, n) for f, n in frames if f.f_code.co_filename == _FILE][-1]
    statement = [
        node
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.stmt) and node.lineno <= number <= (node.end_lineno or number)
    ][-1]
    test = ast.unparse(statement).partition("\n")[0]
    if isinstance(error, AssertionError):
        lines = [f"This test failed: {test}"]
        if number in comparisons and frames[-1][0] is frame:
            lines += [f"  {s} side: {_brief.repr(v)}" for s, v in zip(("left", "right"), _compared)]
    else:
        lines = [f"Your code raised {type(error).__name__}.", f"  test: {test}"]
    used = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
    values = {**frame.f_globals, **frame.f_locals}
    for name in sorted(used & set(values)):
        if not callable(values[name]) and not isinstance(values[name], type(sys)):
            lines.append(f"  {name}: {_brief.repr(values[name])}")
    if text := str(error).strip():
        lines.append(f"  error: {text[:1000]}")
    return "\n".join(lines)


def _missing_name(error: BaseException | None) -> str:
    while error is not None:
        if isinstance(error, NameError):
            return error.name or ""
        error = error.__context__
    return ""

"""Which names a piece of notebook code reads and binds, found without running it."""

import ast
import re

from IPython.core.inputtransformer2 import TransformerManager

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_EXPRESSION_SCOPES = (ast.Lambda, ast.comprehension)


def statements(source: str) -> list[ast.stmt]:
    """Parse a cell, magics included. Code that does not parse has no statements."""
    try:
        return ast.parse(TransformerManager().transform_cell(source)).body
    except (SyntaxError, ValueError):
        return []


def bound_names(node: ast.AST) -> list[str]:
    """Return the global names that a statement assigns, defines or imports, in order.

    >>> bound_names(statements("a, b = [i for i in c]")[0])
    ['a', 'b']
    """
    if isinstance(node, _SCOPES):
        return [node.name]
    if isinstance(node, ast.alias):
        return [node.asname or node.name.partition(".")[0]]
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return [node.id]
    if isinstance(node, _EXPRESSION_SCOPES):
        return []
    return [name for child in ast.iter_child_nodes(node) for name in bound_names(child)]


def read_names(statement: ast.stmt) -> set[str]:
    """Return the names whose values a statement takes from earlier code.

    >>> sorted(read_names(statements("a = [a * i for i in c]")[0]))
    ['a', 'c']
    """
    nodes = list(ast.walk(statement))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    read = {name.id for name in names if isinstance(name.ctx, ast.Load)}
    own = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    if isinstance(statement, ast.AugAssign):
        read.update(bound_names(statement))
    if isinstance(statement, ast.Assign | ast.AugAssign | ast.AnnAssign):
        own.difference_update(bound_names(statement))
    if "get_ipython" in read:  # A magic's code has become a string.
        read.update(re.findall(r"\w+", ast.unparse(statement).replace("\\n", " ")))
    return read - own

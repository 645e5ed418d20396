"""A function's source as a beginner would write it: without annotations."""

import ast
import inspect
import re
import textwrap
from functools import cache

from ..simulation.inspection.functions import unwrapped
from ..simulation.inspection.source import Function
from ..simulation.runs.strategy import Strategy


@cache
def plain_code(function: Strategy) -> str:
    """It keeps the layout of the source, and drops an underscore before the function's name."""
    lines = textwrap.dedent(inspect.getsource(unwrapped(function))).splitlines()  # type: ignore[arg-type]
    nodes = ast.walk(ast.parse("\n".join(lines)))
    annotated = [node for node in nodes if isinstance(node, Function | ast.AnnAssign)]
    # From the end, so that the numbers of the lines above stay right.
    for node in sorted(annotated, key=lambda node: node.lineno, reverse=True):
        at = node.lineno - 1
        if isinstance(node, ast.AnnAssign):
            lines[at] = re.sub(r":[^=]+=", " =", lines[at], count=1)
        elif node.returns:
            lines[at : node.returns.end_lineno] = [" " * node.col_offset + _heading(node)]
    return "\n".join(lines) + "\n"


def _heading(function: Function) -> str:
    for each in ast.walk(function.args):
        if isinstance(each, ast.arg):
            each.annotation = None
    kind = "async def" if isinstance(function, ast.AsyncFunctionDef) else "def"
    return f"{kind} {function.name.lstrip('_')}({ast.unparse(function.args)}):"

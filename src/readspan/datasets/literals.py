"""Read the dict of answers that pandas writes into a CSV cell, without running it."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

from readspan.errors import ReadspanError

_LITERAL = re.compile(r"""\s*(?:\[?\s*\{\s*['"]|\[\s*['"\]])""")
# NumPy's ways of showing an array or a scalar. Each stands for its first argument.
_WRAPPERS = re.compile(r"(?:np\.|numpy\.)?(?:array|str_|u?int\d+)")


def looks_like_literal(cell: str) -> bool:
    return bool(_LITERAL.match(cell))


def parse_literal(cell: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    try:
        with warnings.catch_warnings(action="ignore"):
            return _value(ast.parse(cell.strip(), mode="eval").body)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise ReadspanError(
            f"the answers {cell[:60]!r} are not a dict or list of plain values."
        ) from error


def _value(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(value=str() | int() | float() | None as value):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() as value)):
            return -value
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return list(map(_value, items))
        case ast.Dict(keys=keys, values=values):
            return {str(_value(k)): _value(v) for k, v in zip(keys, values, strict=True)}
        case ast.Call(func=name, args=[first]) if _WRAPPERS.fullmatch(ast.unparse(name)):
            return _value(first)
    raise ValueError("not a literal")

"""What a Python file defines and imports, read without running it."""

import ast
import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

WHOLE = "*"  # the entry for the whole file
ALWAYS = ""  # the entry for statements that bind no name, and so may touch anything
FILE_NAME = re.compile(r"[\w-][\w./-]{0,80}")
DEFINITION = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def summarise(path: Path) -> dict[str, dict[str, Any]]:
    """For the file and for each of its top-level names: a digest, and what that code imports and names.

    Comments, docstrings and layout are no part of a digest.
    """
    statements: dict[str, list[ast.AST]] = {WHOLE: []}
    tree = _Bare().visit(ast.parse(path.read_bytes(), str(path)))
    for statement in tree.body:
        statements[WHOLE].append(statement)
        for name, part in _bindings(statement):
            statements.setdefault(name, []).append(part)
    summary = {name: _entry(parts) for name, parts in statements.items()}
    for entry in summary.values():
        entry["uses"] = sorted(entry["uses"] & summary.keys())
    return summary


class _Bare(ast.NodeTransformer):
    """Drops what has no effect when the code runs."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else node

    def visit_If(self, node: ast.If) -> Any:
        if ast.unparse(node.test).endswith("TYPE_CHECKING") and not isinstance(node.test, ast.UnaryOp):
            return node.orelse
        return self.generic_visit(node)


def _bindings(statement: ast.stmt) -> Iterator[tuple[str, ast.AST]]:
    if isinstance(statement, DEFINITION):
        yield statement.name, statement
    elif isinstance(statement, ast.Import):
        for alias in statement.names:
            yield alias.asname or alias.name.partition(".")[0], ast.Import([alias])
    elif isinstance(statement, ast.ImportFrom):
        for alias in statement.names:
            name = ALWAYS if alias.name == "*" else alias.asname or alias.name
            yield name, ast.ImportFrom(statement.module, [alias], statement.level)
    elif isinstance(statement, ast.Assign | ast.AnnAssign):
        for target in statement.targets if isinstance(statement, ast.Assign) else [statement.target]:
            yield target.id if isinstance(target, ast.Name) else ALWAYS, statement
    else:
        yield ALWAYS, statement


def _entry(parts: list[ast.AST]) -> dict[str, Any]:
    imports, uses, strings = set[str](), set[str](), set[str]()
    for node in (node for part in parts for node in ast.walk(part)):
        if isinstance(node, ast.Import):
            imports.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = "." * node.level + (f"{node.module}." if node.module else "")
            imports.update(base + alias.name for alias in node.names)
        elif isinstance(node, ast.Name):
            uses.add(node.id)
        elif (
            isinstance(node, ast.Constant) and isinstance(node.value, str) and FILE_NAME.fullmatch(node.value)
        ):
            strings.add(node.value)
    digest = hashlib.sha256("".join(map(ast.dump, parts)).encode()).hexdigest()[:16]
    return {"digest": digest, "imports": sorted(imports), "uses": uses, "strings": sorted(strings)}

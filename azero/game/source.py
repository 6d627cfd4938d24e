"""A digest of the code of a user's game, blind to edits that cannot change its rules."""

import ast
import hashlib
from pathlib import Path

from azero.files import read_text

_FOR_PEOPLE = {
    "action_name",
    "arrange",
    "board_style",
    "cell_of",
    "cells",
    "describe",
    "drawn_items",
    "drawn_labels",
    "drawn_path",
    "highlighted_cells",
    "lead",
    "move_name",
    "piles",
}


def digest_of_rules(path: Path) -> str:
    """Covers the file and the neighbours that it imports, less comments, layout and drawing."""
    digest, files = hashlib.sha256(), [path]
    for file in files:
        tree = _RulesOnly().visit(ast.parse(read_text(file)))
        digest.update(ast.unparse(tree).encode())
        for node in ast.walk(tree):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            for name in [node.module or ""] if isinstance(node, ast.ImportFrom) else names:
                neighbour = path.parent / f"{name.replace('.', '/')}.py"
                if neighbour.is_file() and neighbour not in files:
                    files.append(neighbour)
    return digest.hexdigest()[:16]


class _RulesOnly(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else node  # a docstring

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        node.body = [each for each in node.body if _name_of(each) not in _FOR_PEOPLE]
        return self.generic_visit(node)


def _name_of(statement: ast.stmt) -> str:
    """The method or the attribute that a statement in a class defines, if any."""
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
    return getattr(statement, "name", "")

"""Only `azero/jit/internals.py` uses the parts of Numba that are not in its manual."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PUBLIC = re.compile(r"numba(\.(njit|typeof|from_dtype|__version__|(types|extending)(\.\w+)*))?")
OF_A_DISPATCHER = {"_compiler", "_defn", "get_call_template", "overloads", "targetoptions"}


def private_uses(source):
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Attribute):
            is_of_numba = getattr(node.value, "id", None) == "numba"
            names.append(f"numba.{node.attr}" if is_of_numba else node.attr)
    of_numba = [name for name in names if name.partition(".")[0] in ("numba", "llvmlite")]
    return {name for name in of_numba if not PUBLIC.fullmatch(name)} | OF_A_DISPATCHER & set(names)


def test_no_other_file_uses_numbas_internals():
    files = [f for folder in ("azero", "games", "train") for f in (ROOT / folder).rglob("*.py")]
    uses = {f.relative_to(ROOT).as_posix(): private_uses(f.read_text("utf-8")) for f in files}
    assert uses.pop("azero/jit/internals.py")
    assert {file: names for file, names in uses.items() if names} == {}


@pytest.mark.parametrize(
    "source",
    ["from numba.core import ir", "import llvmlite.ir", "numba.core.config", "rule._compiler"],
)
def test_each_kind_of_use_is_found(source):
    assert private_uses(source)

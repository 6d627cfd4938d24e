"""Rewriting the syntax tree of a function, so that Numba accepts it and need not allocate.

Each rewrite keeps the meaning and the line numbers. Names in capitals in a template stand for
parts of the user's code.
"""

import ast
import copy
import functools
from collections.abc import Callable, Collection, Iterator
from typing import Any

from azero.game.rules.compiler.references import SLOT
from azero.game.rules.layout import ABSENT, FIRST_WORD, NONE, code_of

METHOD = "_method_"
"""`self.f(x)` is compiled as `_method_f(self, x)`, a direct call, which may be recursive."""
_ITERATING = ("enumerate", "list", "reversed", "set", "tuple", "zip")
_REDUCTIONS = {
    "sum": ("_total = START", "_total += ITEM", "return _total"),
    "len": ("_total = 0", "_total += 1", "return _total"),
    "any": ("pass", "if ITEM: return True", "return False"),
    "all": ("pass", "if not ITEM: return False", "return True"),
    "next": ("pass", "return ITEM", "DEFAULT"),
    **{
        name: (
            "_found = False",
            "_item = ITEM; _key = KEY\n"
            "if not _found: _found, _best, _chosen = True, _key, _item\n"
            f"elif _key {sign} _best: _best, _chosen = _key, _item",
            "if _found: return _chosen\nDEFAULT",
        )
        for name, sign in (("max", ">"), ("min", "<"))
    },
}
"""What comes before the loop, in it, and after it."""
_TYPE_TESTS = {
    "str": f"_lone_code(A) >= {FIRST_WORD}",
    "int": f"abs(_lone_code(A)) < {FIRST_WORD}",
    "tuple": f"_lone_code(A) == {ABSENT}",
}
_COMPREHENSIONS = ast.ListComp | ast.GeneratorExp


class Uncompilable(Exception):
    """Its arguments are what to write instead, and the line."""


def fill(template: str, at: ast.AST, **parts: Any) -> list[Any]:
    """The statements of a template, on the line of `at`. A part is a node or a list of them."""

    class Filler(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> Any:
            return copy.deepcopy(parts.get(node.id, node))

        def visit_Expr(self, node: ast.Expr) -> Any:
            part = parts.get(getattr(node.value, "id", ""))
            return part if isinstance(part, list) else self.generic_visit(node)

    tree = ast.parse(template)
    for node in ast.walk(tree):
        ast.copy_location(node, at)
    return list(Filler().visit(tree).body)


def expression(template: str, at: ast.AST, **parts: Any) -> Any:
    return fill(template, at, **parts)[0].value


def names_in(tree: ast.AST, context: type = ast.expr_context) -> set[str]:
    nodes = list(ast.walk(tree))
    found = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, context)}
    if issubclass(ast.Store, context):
        found |= {n.arg for n in nodes if isinstance(n, ast.arg)}
        found |= {n.name for n in nodes if isinstance(n, ast.FunctionDef) and n is not tree}
    return found


def _free_names(node: ast.AST) -> set[str]:
    """The names that an expression reads, less the variables of its comprehensions and lambdas."""
    if isinstance(node, ast.Name):
        return {node.id}
    names = set[str]().union(*map(_free_names, ast.iter_child_nodes(node)))
    if isinstance(node, ast.Lambda):
        return names - names_in(node.args, ast.Store)
    if loops := getattr(node, "generators", None):
        return names.difference(*(names_in(n.target) for n in loops)) | _free_names(loops[0].iter)
    return names


def _loops(comprehension: Any, body: Callable[[ast.expr], list[ast.stmt]]) -> list[ast.stmt]:
    """A comprehension as statements. Its variables get new names, as they are its own."""
    comprehension = copy.deepcopy(comprehension)
    outside = set(map(id, ast.walk(comprehension.generators[0].iter)))
    own = set().union(*(names_in(each.target) for each in comprehension.generators))
    for node in ast.walk(comprehension):
        if isinstance(node, ast.Name) and node.id in own and id(node) not in outside:
            node.id = f"_{node.id}_{comprehension.lineno}_{comprehension.col_offset}"
    statements = body(comprehension.elt)
    for each in reversed(comprehension.generators):
        for test in reversed(each.ifs):
            statements = fill("if TEST: BODY", test, TEST=test, BODY=statements)
        statements = fill(
            "for A in B: BODY", each.iter, A=each.target, B=each.iter, BODY=statements
        )
    return statements


def _own_nodes(function: ast.AST) -> Iterator[ast.AST]:
    for node in ast.iter_child_nodes(function):
        yield node
        if not isinstance(node, ast.FunctionDef | ast.Lambda):
            yield from _own_nodes(node)


def _is_generator(function: ast.FunctionDef) -> bool:
    return any(isinstance(node, ast.Yield | ast.YieldFrom) for node in _own_nodes(function))


def emitting(function: ast.FunctionDef) -> ast.FunctionDef:
    """`moves`, handing each move to `self._emit` in place of collecting them in a list.

    That allocates nothing, and the moves need not be of one type.
    """
    returned = [n.value for n in _own_nodes(function) if isinstance(n, ast.Return) and n.value]
    assigned = [n.targets[0] for n in _own_nodes(function) if isinstance(n, ast.Assign)]
    assigned += [n.target for n in _own_nodes(function) if isinstance(n, ast.AnnAssign)]
    local = {getattr(target, "id", "") for target in assigned}
    for name in [*sorted(local & set().union(*map(names_in, returned))), ""]:
        result = copy.deepcopy(function)
        _Emitter(function, name).generic_visit(result)
        if name not in names_in(result):
            break
    return result


class _Emitter(ast.NodeTransformer):
    """`name` is the list that the moves are collected in, if there is one."""

    def __init__(self, function: ast.FunctionDef, name: str) -> None:
        self._self, self._name = function.args.args[0].arg, name

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        return node

    def visit_Return(self, node: ast.Return) -> Any:
        return [*(self._all(node.value, True) if node.value else ()), *fill("return", node)]

    def visit_Assign(self, node: Any) -> Any:
        is_list = all(map(self._is_list, getattr(node, "targets", None) or [node.target]))
        return self._all(node.value, True) if is_list else node

    visit_AnnAssign = visit_Assign

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        is_added = self._is_list(node.target) and isinstance(node.op, ast.Add)
        return self._all(node.value, False) if is_added else node

    def visit_Expr(self, node: ast.Expr) -> Any:
        match node.value:
            case ast.Yield(ast.expr() as move):
                return self._one(move)
            case ast.YieldFrom(moves):
                return self._all(moves, False)
            case ast.Call(ast.Attribute(owner, "append"), [move]) if self._is_list(owner):
                return self._one(move)
            case ast.Call(ast.Attribute(owner, "extend"), [moves]) if self._is_list(owner):
                return self._all(moves, False)
        return node

    def visit_If(self, node: ast.If) -> ast.AST:
        node.test = self._test(node.test)
        return self.generic_visit(node)

    def _test(self, node: Any) -> Any:
        if isinstance(node, ast.UnaryOp):
            node.operand = self._test(node.operand)
        elif isinstance(node, ast.BoolOp):
            node.values = list(map(self._test, node.values))
        return expression(f"{self._self}._count", node) if self._is_list(node) else node

    def _is_list(self, node: ast.AST) -> bool:
        return isinstance(node, ast.Name) and node.id == self._name

    def _one(self, move: ast.expr) -> list[ast.stmt]:
        return fill(f"{self._self}._emit(MOVE)", move, MOVE=move)

    def _all(self, node: ast.expr, replaces: bool) -> list[ast.stmt]:
        """Emit these moves, after those so far or in their place."""
        match node:
            case ast.Name() if replaces and self._is_list(node):
                return fill("pass", node)
            case ast.BinOp(left, ast.Add(), right):
                return self._all(left, replaces) + self._all(right, False)
            case ast.IfExp(test, yes, no):
                parts = {"YES": self._all(yes, replaces), "NO": self._all(no, replaces)}
                return fill("if TEST: YES\nelse: NO", node, TEST=self._test(test), **parts)
            case ast.BoolOp(ast.Or(), [first, *others]) if replaces:
                template = f"if not {self._self}._count: REST"
                rest = [fill(template, node, REST=self._all(each, False))[0] for each in others]
                return self._all(first, True) + rest
            case ast.Call(ast.Name("list" | "tuple"), [moves]):
                return self._all(moves, replaces)
            case ast.List(items) | ast.Tuple(items):
                statements = fill("pass", node)
                for item in items:
                    is_starred = isinstance(item, ast.Starred)
                    statements += self._all(item.value, False) if is_starred else self._one(item)  # type: ignore[attr-defined]
            case ast.ListComp() | ast.GeneratorExp():
                statements = _loops(node, self._one)
            case _:
                statements = _loops(expression("[m for m in MOVES]", node, MOVES=node), self._one)
        return fill(f"{self._self}._count = 0", node) * replaces + statements


class Translator(ast.NodeTransformer):
    """Turns one function into `functions`: itself, last, and one for each sum, max or the like.

    Args:
        method: Gives the method, static method or property of `self` with some name; or None.
        shadowed: The built-in names that the function's module has given another meaning.
    """

    def __init__(self, method: Callable[[str], Any], shadowed: Collection[str]) -> None:
        self.functions: list[ast.FunctionDef] = []
        self._method, self._shadowed = method, shadowed
        self._self = ""
        self._locals: set[str] = set()
        self._optional: set[str] = set()
        self._lists: set[str] = set()

    def translate(self, function: ast.FunctionDef, is_method: bool) -> None:
        self._self = function.args.args[0].arg if is_method else ""
        named = function.args.args[::-1]
        self._optional = {a.arg for a, _ in zip(named, function.args.defaults, strict=False)}
        for node in ast.walk(function):
            if isinstance(node, ast.Assign | ast.AnnAssign):
                target = node.targets[0] if isinstance(node, ast.Assign) else node.target
                pairs = zip(
                    getattr(target, "elts", ()), getattr(node.value, "elts", ()), strict=False
                )
                lists = [
                    name
                    for name, value in [(target, node.value), *pairs]
                    if isinstance(value, ast.List)
                ]
                self._lists |= {name.id for name in lists if isinstance(name, ast.Name)}
        self._add(function)

    def _add(self, function: ast.FunctionDef) -> None:
        outer, self._locals = self._locals, names_in(function, ast.Store)
        self.functions.append(self.visit(function))
        self._locals = outer

    # Statements

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.decorator_list, node.returns = [], None
        if _is_generator(node):
            body = _Collector().generic_visit(node).body  # type: ignore[attr-defined]
            node.body = fill("_yielded = []\nBODY\nreturn _yielded", node, BODY=body)
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        node.annotation = None
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        statement = fill("A = B" if node.value else "pass", node, A=node.target, B=node.value)
        return self.visit(statement[0])

    def visit_Assign(self, node: ast.Assign) -> Any:
        """Numba learns what an empty list holds only if it goes straight to a name."""
        match node:
            case ast.Assign([ast.Subscript(ast.Attribute() as whole, ast.Slice(None, None, None))]):
                node.targets, whole.ctx = [whole], ast.Store()  # assigning copies in any case
                return self.visit(node)
            case ast.Assign([ast.Attribute() | ast.Subscript() as target], ast.List([])):
                return self.visit(fill(f"{ast.unparse(target)}.clear()", node)[0])
            case ast.Assign([ast.Tuple(names)], ast.Name() | ast.Attribute() | ast.Subscript()):
                node.value = expression(f"_first_items(A, {len(names)})", node, A=node.value)
            case ast.Assign([ast.Tuple(names)], ast.Tuple(values)) if len(names) == len(values):
                for index, value in enumerate(values):
                    if isinstance(value, ast.List) and not value.elts:
                        empty = fill("A = []", node, A=names.pop(index))
                        del values[index]
                        return [*_as_list(self.visit(node)), self.visit(empty[0])]
        return self.generic_visit(node)

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        """`+=` changes a list in place, and the list may be the state's under another name."""
        name = getattr(node.target, "id", "")
        is_list = name in self._lists or isinstance(node.value, ast.List | ast.ListComp)
        if name and is_list and isinstance(node.op, ast.Add):
            return self.visit(fill(f"{name}.extend(A)", node, A=node.value)[0])
        return self.generic_visit(node)

    def visit_Delete(self, node: ast.Delete) -> Any:
        match node.targets:
            case [ast.Subscript(items, index)] if not isinstance(index, ast.Slice):
                return self.visit(fill("A.pop(B)", node, A=items, B=index)[0])
        return self.generic_visit(node)

    def visit_Raise(self, node: ast.Raise) -> Any:
        """Compiled code can raise only a constant, so the values in a message are left out."""
        error = node.exc
        if isinstance(error, ast.Call) and [type(each) for each in error.args] != [ast.Name]:
            parts = [p for each in error.args[:1] for p in getattr(each, "values", [each])]
            text = "".join(str(p.value) if isinstance(p, ast.Constant) else "..." for p in parts)
            error.args, error.keywords = [ast.copy_location(ast.Constant(text), node)], []
        node.cause = None
        return node

    def visit_Assert(self, node: ast.Assert) -> Any:
        message = node.msg if isinstance(node.msg, ast.Constant | ast.JoinedStr) else None
        template = f"if not TEST: raise AssertionError({'TEXT' * bool(message)})"
        return self.visit(fill(template, node, TEST=node.test, TEXT=message)[0])

    def visit_Try(self, node: ast.Try) -> ast.AST:
        raise Uncompilable("test with if, in place of try", node.lineno)

    def visit_Match(self, node: ast.Match) -> ast.AST:
        raise Uncompilable("use if and elif in place of match", node.lineno)

    def visit_For(self, node: ast.For) -> ast.AST:
        self.generic_visit(node)
        node.iter = self._iterable(node.iter)
        return node

    def visit_If(self, node: Any) -> Any:
        node.test = self._truth(node.test)
        return self.generic_visit(node)

    def visit_comprehension(self, node: ast.comprehension) -> ast.AST:
        node.ifs = list(map(self._truth, node.ifs))
        self.generic_visit(node)
        node.iter = self._iterable(node.iter)
        return node

    visit_While = visit_IfExp = visit_If

    # Words and None, which are numbers in compiled code

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        if isinstance(node.value, str):
            node.value, node.kind = code_of(node.value), None
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        """`"XO"[seat]` is `("X", "O")[seat]`."""
        if isinstance(node.value, ast.Constant) and isinstance(text := node.value.value, str):
            if isinstance(node.slice, ast.Slice):
                self.visit_JoinedStr(node)
            node.value = expression(repr(tuple(text)), node)
        return self.generic_visit(node)

    def visit_JoinedStr(self, node: ast.expr) -> ast.AST:
        raise Uncompilable('do not build text; use a tuple, such as ("take", 3)', node.lineno)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        if any(isinstance(getattr(side, "value", 0), str) for side in (node.left, node.right)):
            self.visit_JoinedStr(node)
        if isinstance(node.left, ast.List) and isinstance(node.op, ast.Mult):  # perhaps by a bool
            node.right = expression("int(A)", node, A=node.right)
        return self.generic_visit(node)

    def visit_List(self, node: Any) -> Any:
        node.elts = list(map(_none_as_code, node.elts))
        is_read = isinstance(node, ast.List) and isinstance(node.ctx, ast.Load)
        if not (is_read and any(isinstance(item, ast.Starred) for item in node.elts)):
            return self.generic_visit(node)
        lists = [
            expression("list(A)", node, A=item.value)
            if isinstance(item, ast.Starred)
            else expression("[A]", node, A=item)
            for item in node.elts
        ]
        return self.visit(functools.reduce(lambda a, b: expression("A + B", node, A=a, B=b), lists))

    visit_Tuple = visit_List

    def visit_Compare(self, node: ast.Compare) -> Any:
        left, op, right = node.left, node.ops[0], node.comparators[0]
        negation = "not " if isinstance(op, ast.NotEq | ast.IsNot | ast.NotIn) else ""
        if node.ops[1:] or isinstance(op, ast.Lt | ast.LtE | ast.Gt | ast.GtE):
            return self.generic_visit(node)
        if not isinstance(op, ast.In | ast.NotIn):
            test = "_equal(A, B)" if isinstance(op, ast.Eq | ast.NotEq) else "_identical(A, B)"
            if getattr(left, "id", "") in self._optional and _is_none(right):
                test = f"(A is None or {test})"  # Numba drops the branch that cannot be taken
        elif isinstance(right, ast.Tuple | ast.List | ast.Set):
            test, right = "_is_among(A, B)", ast.Tuple(right.elts, ast.Load())
        else:
            test, left = "(A in B)", _none_as_code(left)
        return expression(negation + test, node, A=self.visit(left), B=self.visit(right))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        if isinstance(node.op, ast.Not):
            node.operand = self._truth(node.operand)
        return self.generic_visit(node)

    def visit_BoolOp(self, node: ast.BoolOp) -> Any:
        first, *others = node.values
        if not isinstance(first, ast.Name | ast.Attribute | ast.Subscript):
            return self.generic_visit(node)
        rest = ast.copy_location(ast.BoolOp(node.op, others), node) if others[1:] else others[0]
        template = "A if A else B" if isinstance(node.op, ast.Or) else "B if A else A"
        return self.visit(expression(template, node, A=first, B=rest))

    def _truth(self, node: Any) -> Any:
        if isinstance(node, ast.BoolOp):
            node.values = list(map(self._truth, node.values))
        is_bool = isinstance(node, ast.BoolOp | ast.Compare | ast.Constant) or (
            isinstance(getattr(node, "op", None), ast.Not)
            or getattr(getattr(node, "func", None), "id", "") == "_is_true"
        )
        return node if is_bool else expression("_is_true(A)", node, A=node)

    # Attributes and calls

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        if isinstance(self._own_method(node), property):
            return expression(f"{METHOD}{node.attr}({self._self})", node)
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Store):
            return fill(f"A.{SLOT}{node.attr}[0] = 0", node, A=node.value)[0].targets[0]
        return node

    def visit_GeneratorExp(self, node: Any) -> Any:
        listed = self.generic_visit(
            ast.copy_location(ast.ListComp(node.elt, node.generators), node)
        )
        return expression("set(A)", node, A=listed) if isinstance(node, ast.SetComp) else listed

    visit_SetComp = visit_GeneratorExp

    def visit_Call(self, node: ast.Call) -> Any:
        name = getattr(node.func, "id", "")
        name = "" if name in self._locals or name in self._shadowed else name
        if name == "isinstance" and (test := _TYPE_TESTS.get(ast.unparse(node.args[-1]))):
            return expression(test, node, A=self.visit(node.args[0]))
        if name in ("print", "isinstance", "str", "type", "hash"):
            raise Uncompilable(f"do without {name}", node.lineno)
        if name in _REDUCTIONS and (reduced := self._reduction(name, node)):
            return reduced
        if name == "sorted":
            return self._sorted(node)
        if name == "bool" and node.args:
            return self.visit(expression("True if A else False", node, A=node.args[0]))
        if getattr(node.func, "attr", "") in ("count", "index", "append"):
            node.args = list(map(_none_as_code, node.args))
        function: Any = node.func
        if (method := self._own_method(function)) and not isinstance(method, property):
            node.args = [function.value] * (not isinstance(method, staticmethod)) + node.args
            node.func = expression(METHOD + function.attr, node)
        self.generic_visit(node)
        if name in _ITERATING or getattr(node.func, "attr", "") == "extend":
            count = None if name == "zip" else 1
            node.args[:count] = map(self._iterable, node.args[:count])
            node.keywords = [each for each in node.keywords if each.arg != "strict"]
        if name == "reversed":
            return expression("list(A)[::-1]", node, A=node.args[0])
        if name in ("tuple", "len"):
            node.func = expression("list" if name == "tuple" else "_length", node)
        return node

    def _sorted(self, node: ast.Call) -> Any:
        options = {each.arg: each.value for each in node.keywords}
        keys = "[KEY(each) for each in _items]" if "key" in options else "_items"
        body = fill(
            f"_items = list(A)\nreturn _sorted_by(_items, {keys}, REVERSE)",
            node,
            A=node.args[0],
            KEY=options.get("key"),
            REVERSE=options.get("reverse") or expression("False", node),
        )
        return self._in_function("sorted", node, body)

    def _reduction(self, name: str, node: ast.Call) -> Any:
        """`sum(...)` and its kin as a call of a new function, which loops and makes no list."""
        items, *others = node.args or [node]
        options = {each.arg: each.value for each in node.keywords}
        if others and name in ("sum", "next"):
            options["start" if name == "sum" else "default"] = others.pop()
        if (
            others
            or not node.args
            or (name in ("len", "next") and not isinstance(items, _COMPREHENSIONS))
        ):
            return None
        if not isinstance(items, _COMPREHENSIONS):
            items = expression("[each for each in A]", items, A=items)
        before, each, after = _REDUCTIONS[name]
        key = expression("F(_item)" if "key" in options else "_item", node, F=options.get("key"))
        default = fill(f"raise ValueError('{name}() found nothing')", node)
        if "default" in options:
            default = fill("return A", node, A=options["default"])
        body = [
            *fill(before, node, START=options.get("start") or expression("0", node)),
            *_loops(items, lambda item: fill(each, item, ITEM=item, KEY=key)),
            *fill(after, node, DEFAULT=default),
        ]
        return self._in_function(name, node, body)

    def _in_function(self, name: str, call: ast.Call, body: list[ast.stmt]) -> Any:
        """A call of a new function with this body. It is given the variables that `call` reads."""
        arguments = ", ".join(sorted(_free_names(call) & self._locals))
        function = f"_{name}_{len(self.functions)}_{call.lineno}_{call.col_offset}"
        self._add(fill(f"def {function}({arguments}): BODY", call, BODY=body)[0])
        return expression(f"{function}({arguments})", call)

    def _own_method(self, node: Any) -> Any:
        is_own = isinstance(node, ast.Attribute) and getattr(node.value, "id", None) == self._self
        return self._method(node.attr) if is_own else None

    def _iterable(self, node: ast.expr) -> Any:
        is_plain = getattr(getattr(node, "func", None), "id", "") in ("range", *_ITERATING)
        is_plain |= isinstance(node, ast.List | ast.Tuple | ast.ListComp | ast.Starred)
        return node if is_plain else expression("_iterable(A)", node, A=node)


class _Collector(ast.NodeTransformer):
    """A generator as a function that returns a list, which may then call itself."""

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        return node

    def visit_Return(self, node: ast.Return) -> Any:
        return fill("return _yielded", node)

    def visit_Expr(self, node: ast.Expr) -> Any:
        if not isinstance(node.value, ast.Yield | ast.YieldFrom):
            return node
        method = "append" if isinstance(node.value, ast.Yield) else "extend"
        return fill(f"_yielded.{method}(A)", node, A=node.value.value)


def _as_list(statements: Any) -> list[Any]:
    return statements if isinstance(statements, list) else [statements]


def _is_none(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def _none_as_code(node: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Constant(NONE), node) if _is_none(node) else node

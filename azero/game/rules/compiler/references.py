"""Lists and objects in compiled code, as places in a row of `int32` with a known `Layout`.

Each is a `Ref`: a pointer whose type knows the layout. Every index is checked. Whatever is not
defined here does not compile, and so cannot go wrong in silence.
"""

# mypy: disable-error-code="untyped-decorator"

import functools
import hashlib
import inspect
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import types
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    models,
    overload,
    overload_method,
    register_model,
    type_callable,
    typeof_impl,
)

from azero.errors import RulesError
from azero.game.rules.compiler.values import (
    as_tuple,
    codes,
    equal,
    equal_objects,
    fits,
    number,
    type_of,
)
from azero.game.rules.layout import (
    ABSENT,
    Layout,
    List,
    Object,
    Real,
    Shape,
    Value,
    fixed_point,
    is_plain_object,
)
from azero.jit.internals import (
    AttributeTemplate,
    RefType,
    cgutils,
    iternext_impl,
    lower_constant,
    translated_options,
)

SLOT = "_slot_"
"""`a.b = c` is compiled as `a._slot_b[0] = c`, so that every store is to an item of a list."""
WORD = cgutils.int32_t
LIST_TOO_LONG = (
    "a list in the state grew far longer than in random play; keep only its last few items, "
    "use Cards, or set compiled = False in the game's class"
)
_overload = functools.partial(overload, strict=False, jit_options=translated_options(True))


class Ref(types.Type):  # type: ignore[misc]
    """`ref_class` makes a subclass for each class of object, which has that class's methods."""

    program: Any
    """The `Program`, which gives the types, constants and methods."""
    kind: type

    def __init__(self, layout: Any, is_constant: bool) -> None:
        self.layout, self.is_constant = layout, is_constant
        super().__init__(f"{'constant_' * is_constant}{self.kind.__name__}_{fingerprint(layout)}")

    def type_of(self, part: Layout) -> Any:
        if isinstance(part, Value):
            return type_of(part.shape)
        return types.float64 if isinstance(part, Real) else self.program.ref(part, self.is_constant)

    def method(self, name: str) -> Any:
        """The translated function; or None."""
        return getattr(self.program.method(self.kind, name), "py_func", None)


class ListRef(Ref, types.IterableType):  # type: ignore[misc]
    @property
    def dtype(self) -> Any:
        return self.type_of(self.layout.item)

    @property
    def iterator_type(self) -> Any:
        return _Iterator(self)


class _Iterator(types.SimpleIteratorType):  # type: ignore[misc]
    def __init__(self, items: ListRef) -> None:
        self.items = items
        super().__init__(f"iter_{items}", items.dtype)

    @property
    def key(self) -> Any:
        return self.items


@register_model(_Iterator)
class _IteratorModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Iterator) -> None:
        members = [("items", kind.items), ("next", types.EphemeralPointer(types.int64))]
        super().__init__(manager, kind, members)


def ref_class(program: Any, kind: type, is_list: bool, methods: dict[str, Any]) -> type[Ref]:
    made = type(kind.__name__, (ListRef if is_list else Ref,), {"program": program, "kind": kind})
    register_model(made)(
        lambda manager, ref: models.PrimitiveModel(manager, ref, WORD.as_pointer())
    )
    for name, (function, is_trusted) in methods.items():
        choose = _chooser(name)
        vars(choose)["__signature__"] = inspect.signature(function)
        overload_method(made, name, strict=False, jit_options=translated_options(is_trusted))(
            choose
        )
    return made


def _chooser(name: str) -> Callable[..., Any]:
    return lambda *kinds, **_: kinds[0].method(name) if isinstance(kinds[0], Ref) else None


@dataclass
class Table:
    """A constant list, dict or object, in the form that compiled code can have as a global."""

    kind: Ref
    row: list[int]


typeof_impl.register(Table)(lambda table, _: table.kind)


@lower_constant(Ref)
def _embed_table(context: Any, builder: Any, _: Ref, table: Table) -> Any:
    words = cgutils.create_constant_array(WORD, table.row)
    return builder.bitcast(cgutils.global_constant(builder, "table", words), WORD.as_pointer())


def fingerprint(layout: Any) -> str:
    """A digest of all that compiled code knows about a layout."""
    if "_fingerprint" not in vars(layout):
        facts: object = layout
        if isinstance(layout, Object):
            fields = [(name, fingerprint(part)) for name, part in layout.fields.items()]
            facts = layout.kind.__qualname__, fields, text_of(layout.constants)
        elif isinstance(layout, List):
            facts = fingerprint(layout.item), layout.length, layout.is_ragged
        layout._fingerprint = hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
    return str(layout._fingerprint)


def text_of(constant: Any) -> str:
    """As `repr`, but whole, and the same in every process."""
    if isinstance(constant, np.ndarray):
        return repr((constant.dtype, constant.tolist()))
    if isinstance(constant, set | frozenset):
        return repr(sorted(map(text_of, constant)))
    if isinstance(constant, dict | list | tuple):
        items = constant.items() if isinstance(constant, dict) else constant
        return f"{type(constant).__name__}({','.join(map(text_of, items))})"
    if name := getattr(constant, "__qualname__", None) or getattr(constant, "__name__", None):
        return str(name)
    if is_plain_object(constant):
        return type(constant).__qualname__ + text_of(vars(constant))
    return repr(constant)


def ref_at(kind: Ref) -> Any:
    """A function from an array to the object that lies at its start."""

    @intrinsic
    def view(_typing: Any, array: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            return context.make_array(array)(context, builder, values[0]).data

        return kind(array), generate

    return view


# Loading and storing


def _at(builder: Any, pointer: Any, offset: Any) -> Any:
    return builder.gep(pointer, [cgutils.intp_t(offset) if isinstance(offset, int) else offset])


def _float_at(context: Any, builder: Any, pointer: Any) -> Any:
    double = context.get_value_type(types.float64)
    return builder.bitcast(_at(builder, pointer, 1), double.as_pointer())


def _load(context: Any, builder: Any, layout: Layout, pointer: Any) -> Any:
    if isinstance(layout, Real):
        return builder.load(_float_at(context, builder, pointer), align=4)
    if not isinstance(layout, Value):
        return pointer
    offsets = iter(range(layout.size))

    def load(shape: Shape) -> Any:
        if shape is None:
            return builder.sext(builder.load(_at(builder, pointer, next(offsets))), cgutils.intp_t)
        return context.make_tuple(builder, type_of(shape), [load(item) for item in shape])

    return load(layout.shape)


def _store(context: Any, builder: Any, layout: Any, pointer: Any, kind: Any, value: Any) -> None:
    if isinstance(layout, Real):
        value = context.cast(builder, value, kind, types.float64)
        builder.store(value, _float_at(context, builder, pointer), align=4)
        signature = types.int32(types.float64)
        builder.store(context.compile_internal(builder, fixed_point, signature, [value]), pointer)
        return
    for offset, code in enumerate(codes(context, builder, kind, value, layout.shape)):
        word = builder.trunc(code, WORD)
        is_whole = builder.icmp_signed("==", builder.sext(word, code.type), code)
        _require(context, builder, is_whole, RulesError, "the state holds numbers up to a billion")
        builder.store(word, _at(builder, pointer, offset))


def _require(context: Any, builder: Any, condition: Any, error: type, message: str) -> None:
    with cgutils.if_unlikely(builder, builder.not_(condition)):
        context.call_conv.return_user_exc(builder, error, (message,))


# Objects


def _attribute(ref: Ref, name: str) -> tuple[Layout, int] | None:
    layout, field = ref.layout, name.removeprefix(SLOT)
    if not isinstance(layout, Object) or field not in layout.fields:
        return None
    part = layout.fields[field]
    return part if field == name else List(part, 1), layout.starts[field]


@infer_getattr
class _Attributes(AttributeTemplate):  # type: ignore[misc]
    key = Ref

    def generic_resolve(self, ref: Ref, name: str) -> Any:
        if found := _attribute(ref, name):
            return ref.type_of(found[0])
        if isinstance(ref.layout, Object) and name in ref.layout.constants:
            value = ref.program.constant(ref.layout.constants[name], name)
            return self.context.resolve_value_type(value)
        return None


@lower_getattr_generic(Ref)
def _get_attribute(context: Any, builder: Any, ref: Ref, pointer: Any, name: str) -> Any:
    if found := _attribute(ref, name):
        return _load(context, builder, found[0], _at(builder, pointer, found[1]))
    value = ref.program.constant(ref.layout.constants[name], name)
    kind = context.typing_context.resolve_value_type(value)
    return context.get_constant_generic(builder, kind, value)


_overload(len)(_chooser("__len__"))
_overload(operator.getitem)(_chooser("__getitem__"))
_overload(operator.setitem)(_chooser("__setitem__"))
_overload(operator.contains)(_chooser("__contains__"))


@_overload(bool)
def _is_true(ref: Any) -> Any:
    if isinstance(ref, ListRef) or (isinstance(ref, Ref) and ref.method("__len__")):
        return lambda ref: len(ref) > 0
    return (lambda ref: True) if isinstance(ref, Ref) else None


# Lists


def _length(builder: Any, layout: List, pointer: Any) -> Any:
    if layout.is_ragged:
        return builder.sext(builder.load(pointer), cgutils.intp_t)
    return cgutils.intp_t(layout.length)


def _item(builder: Any, layout: List, pointer: Any, index: Any) -> Any:
    if layout.is_ragged:  # in reverse, after the length
        index = builder.sub(builder.sub(_length(builder, layout, pointer), index.type(1)), index)
        pointer = _at(builder, pointer, 1)
    return _at(builder, pointer, builder.mul(index, index.type(layout.item.size)))


def _checked_item(context: Any, builder: Any, kinds: Any, values: Any) -> Any:
    length = _length(builder, kinds[0].layout, values[0])
    index = context.cast(builder, values[1], kinds[1], types.int64)
    index = builder.select(cgutils.is_neg_int(builder, index), builder.add(index, length), index)
    is_inside = builder.icmp_unsigned("<", index, length)
    _require(context, builder, is_inside, IndexError, "list index out of range")
    return _item(builder, kinds[0].layout, values[0], index)


def _is_indexed(items: Any, index: Any) -> bool:
    return isinstance(items, ListRef) and isinstance(index, types.Integer | types.Boolean)


def _can_store(items: Any, index: Any, value: Any) -> bool:
    if not _is_indexed(items, index) or items.is_constant:
        return False
    if isinstance(item := items.layout.item, Real):
        return isinstance(value, types.Integer | types.Float | types.Boolean)
    return isinstance(item, Value) and fits(value, item.shape)


type_callable(len)(lambda _: lambda items: types.int64 if isinstance(items, ListRef) else None)
type_callable(operator.getitem)(lambda _: lambda a, i: a.dtype if _is_indexed(a, i) else None)
type_callable(operator.setitem)(
    lambda _: lambda a, i, x: types.none if _can_store(a, i, x) else None
)


@lower_builtin(len, ListRef)
def _get_length(_: Any, builder: Any, signature: Any, values: Any) -> Any:
    return _length(builder, signature.args[0].layout, values[0])


@lower_builtin(operator.getitem, ListRef, types.Integer)
@lower_builtin(operator.getitem, ListRef, types.Boolean)
def _get_item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    pointer = _checked_item(context, builder, signature.args, values)
    return _load(context, builder, signature.args[0].layout.item, pointer)


@lower_builtin(operator.setitem, ListRef, types.Integer, types.Any)
@lower_builtin(operator.setitem, ListRef, types.Boolean, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    pointer = _checked_item(context, builder, signature.args, values)
    _store(context, builder, signature.args[0].layout.item, pointer, signature.args[2], values[2])
    return context.get_dummy_value()


@lower_builtin("getiter", ListRef)
def _begin(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    iterator = context.make_helper(builder, signature.return_type)
    iterator.items, iterator.next = (
        values[0],
        cgutils.alloca_once_value(builder, number(context, 0)),
    )
    return iterator._getvalue()


@lower_builtin("iternext", _Iterator)
@iternext_impl(RefType.UNTRACKED)
def _next(context: Any, builder: Any, signature: Any, values: Any, result: Any) -> None:
    iterator = context.make_helper(builder, signature.args[0], values[0])
    layout, index = signature.args[0].items.layout, builder.load(iterator.next)
    is_valid = builder.icmp_signed("<", index, _length(builder, layout, iterator.items))
    result.set_valid(is_valid)
    with builder.if_then(is_valid):
        pointer = _item(builder, layout, iterator.items, index)
        result.yield_(_load(context, builder, layout.item, pointer))
        builder.store(builder.add(index, index.type(1)), iterator.next)


@intrinsic
def resize(_typing: Any, items: Any, _length: Any) -> Any:
    """Give a ragged list a new length, and `ABSENT` in place of all its items."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        pointer, length = values
        has_room = builder.icmp_unsigned("<=", length, length.type(items.layout.length))
        _require(context, builder, has_room, RulesError, LIST_TOO_LONG)
        with cgutils.for_range(builder, length.type(items.layout.size)) as loop:
            builder.store(WORD(ABSENT), _at(builder, pointer, loop.index))
        builder.store(builder.trunc(length, WORD), pointer)
        return context.get_dummy_value()

    return None if items.is_constant else (types.none(items, types.int64), generate)


@_overload(operator.getitem)
def _slice(items: Any, index: Any) -> Any:
    if isinstance(items, ListRef) and isinstance(index, types.SliceType):
        return lambda items, index: list(items)[index]
    return None


@_overload(operator.setitem)
def _set_list(items: Any, index: Any, value: Any) -> Any:
    """A new list is copied into the row. One that is there already could only be shared."""

    def set_tuple(items: Any, index: Any, value: Any) -> None:  # `tuple(x)` compiles as a list
        if len(value) != len(items[index]):
            raise RulesError("a tuple in the state must keep its length; use a list")
        items[index] = as_tuple(value, items[index])

    if not _is_indexed(items, index):
        return None
    if not isinstance(items.dtype, ListRef):
        is_tuple = isinstance(items.dtype, types.UniTuple) and isinstance(value, types.List)
        return set_tuple if is_tuple else None
    if isinstance(value, types.List | types.UniTuple):
        return lambda items, index, value: items[index]._replace(value, len(value))
    if isinstance(value, types.Integer):  # a word among moves that are paths
        return lambda items, index, value: items[index]._replace((value,), 1)
    return None


@_overload(operator.add)
@_overload(operator.iadd)
def _join(a: Any, b: Any) -> Any:
    is_joined = isinstance(a, ListRef) or isinstance(b, ListRef)
    return (lambda a, b: list(a) + list(b)) if is_joined else None


@_overload(equal_objects)
def _equal_objects(a: Any, b: Any) -> Any:
    def equal_items(a: Any, b: Any) -> bool:
        is_same = len(a) == len(b)
        for index in range(len(a) if is_same else 0):
            is_same &= equal(a[index], b[index])
        return is_same

    if not (isinstance(a, ListRef | types.List) or isinstance(b, ListRef)):
        return lambda a, b: a == b
    return (lambda a, b: len(a) == 1 and equal(a[0], b)) if fits(b, None) else equal_items


def iterable(value: Any) -> Any:
    """`value`, in a form that a loop can take."""


_overload(iterable)(_chooser("_listed"))


@type_callable(iterable)
def _type_iterable(context: Any) -> Any:
    def typer(kind: Any) -> Any:
        if isinstance(kind, types.Tuple) and (item := context.unify_types(*kind or [types.int64])):
            return types.UniTuple(item, len(kind))
        return None if isinstance(kind, Ref) and not isinstance(kind, ListRef) else kind

    return typer


@lower_builtin(iterable, types.Any)
def _iterable(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    value = context.cast(builder, values[0], signature.args[0], signature.return_type)
    context.nrt.incref(builder, signature.return_type, value)
    return value

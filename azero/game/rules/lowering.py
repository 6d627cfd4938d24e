"""Teaching Numba to use a row of `int32`, through its `Layout`, as if it were the Python object.

A `Value` is loaded as a number or a tuple. A list or an object is a `Ref`: a pointer into the row,
whose type knows the layout. Every index is checked. Whatever is not defined here does not compile,
and so cannot go wrong in silence.
"""

import hashlib
import inspect
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from llvmlite import ir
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

from azero.game.rules.layout import NONE, Layout, List, Object, Shape, Value, code_of, size_of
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
WORD, INDEX = ir.IntType(32), ir.IntType(64)


@dataclass
class Wide(Layout):
    """A `float64` or `uint64`."""

    kind: Any
    size: int = 2


class Entry:
    """The kind of `Object` that holds a move, as in `moves.entry_of`."""


class Ref(types.Type):  # type: ignore[misc]
    """There is a subclass for each class of object, which has that class's methods."""

    ref_to: ClassVar[Callable[[Layout, bool], "Ref"]]
    constant: ClassVar[Callable[[Any], Any]]
    method: ClassVar[Callable[[str], Any]]
    """The translated function of a method; or None."""

    def __init__(self, layout: Any, is_frozen: bool) -> None:
        self.layout, self.is_frozen = layout, is_frozen
        digest = hashlib.sha256(fingerprint(layout).encode()).hexdigest()[:12]
        super().__init__(f"{'constant_' * is_frozen}{type(self).__name__}_{digest}")

    def type_of(self, part: Layout) -> Any:
        if isinstance(part, Value):
            return _type_of_shape(part.shape)
        return part.kind if isinstance(part, Wide) else type(self).ref_to(part, self.is_frozen)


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


class RefModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Ref) -> None:
        super().__init__(manager, kind, WORD.as_pointer())


@dataclass
class Table:
    """A constant list, dict or object, in the form that compiled code can have as a global."""

    kind: Ref
    row: list[int]


def fingerprint(layout: Any) -> str:
    """All about a layout that compiled code depends on."""
    if isinstance(layout, Object):
        if "_fingerprint" not in vars(layout):
            fields = [(name, fingerprint(part)) for name, part in layout.fields.items()]
            constants = [(name, text_of(value)) for name, value in layout.constants.items()]
            text = repr((layout.kind.__qualname__, fields, constants))
            vars(layout)["_fingerprint"] = hashlib.sha256(text.encode()).hexdigest()
        return str(vars(layout)["_fingerprint"])
    if isinstance(layout, List):
        return repr((fingerprint(layout.item), layout.length, layout.is_ragged))
    return repr(layout.shape if isinstance(layout, Value) else layout)


def text_of(constant: Any) -> str:
    """As `repr`, but whole, and the same in every process."""
    if isinstance(constant, np.ndarray):
        return repr((constant.dtype, constant.tolist()))
    if isinstance(constant, set | frozenset):
        return repr(sorted(map(repr, constant)))
    return getattr(constant, "__qualname__", None) or repr(constant)


# Loading and storing


def _type_of_shape(shape: Shape) -> Any:
    return types.int64 if shape is None else types.Tuple([_type_of_shape(item) for item in shape])


def _fits(kind: Any, shape: Shape) -> bool:
    if isinstance(kind, types.Optional | types.NoneType):
        return kind == types.none or _fits(kind.type, shape)
    if shape is None:
        return isinstance(kind, types.Integer | types.Boolean)
    is_tuple = isinstance(kind, types.BaseTuple) and len(kind) == len(shape)
    return is_tuple and all(map(_fits, kind, shape))


def _shape_in_entry(kind: Any, entry: Object) -> Shape:
    """The shape in which a move of this type would be stored: the first parts of the entry."""
    if not isinstance(kind, types.BaseTuple):
        return None
    parts: Any = entry.fields["parts"]
    shapes = [parts.item.shape] * parts.length if isinstance(parts, List) else parts.shape or ()
    return tuple(shapes[: len(kind)])


def _can_store(kind: Any, layout: Layout) -> bool:
    if isinstance(layout, Object) and layout.kind is Entry:
        return _fits(kind, _shape_in_entry(kind, layout))
    if isinstance(layout, Wide):
        return isinstance(kind, types.Integer | types.Float | types.Boolean)
    return isinstance(layout, Value) and _fits(kind, layout.shape)


def _at(builder: Any, pointer: Any, offset: Any) -> Any:
    return builder.gep(pointer, [INDEX(offset) if isinstance(offset, int) else offset])


def _load(context: Any, builder: Any, layout: Layout, pointer: Any) -> Any:
    if isinstance(layout, Wide):
        wide = builder.bitcast(pointer, context.get_value_type(layout.kind).as_pointer())
        return builder.load(wide, align=4)
    if not isinstance(layout, Value):
        return pointer
    offsets = iter(range(layout.size))

    def load(shape: Shape) -> Any:
        if shape is None:
            return builder.sext(builder.load(_at(builder, pointer, next(offsets))), INDEX)
        return context.make_tuple(builder, _type_of_shape(shape), [load(item) for item in shape])

    return load(layout.shape)


def _codes(context: Any, builder: Any, kind: Any, value: Any, shape: Shape) -> Iterator[Any]:
    if kind == types.none:
        yield from [INDEX(NONE)] * size_of(shape)
    elif isinstance(kind, types.Optional):
        optional = context.make_helper(builder, kind, value)
        for code in _codes(context, builder, kind.type, optional.data, shape):
            yield builder.select(optional.valid, code, INDEX(NONE))
    elif shape is None:
        yield context.cast(builder, value, kind, types.int64)
    else:
        for index, item in enumerate(shape):
            yield from _codes(
                context, builder, kind[index], builder.extract_value(value, index), item
            )


def _store(context: Any, builder: Any, layout: Any, pointer: Any, kind: Any, value: Any) -> None:
    if isinstance(layout, Wide):
        value = context.cast(builder, value, kind, layout.kind)
        builder.store(value, builder.bitcast(pointer, value.type.as_pointer()), align=4)
        return
    shape = layout.shape if isinstance(layout, Value) else _shape_in_entry(kind, layout)
    codes = list(_codes(context, builder, kind, value, shape))
    if not isinstance(layout, Value):
        codes = [INDEX(len(codes)), INDEX(len(shape or ())), *codes]
    for offset, code in enumerate(codes):
        word = builder.trunc(code, WORD)
        is_whole = builder.icmp_signed("==", builder.sext(word, INDEX), code)
        _require(context, builder, is_whole, OverflowError, "the state holds numbers to a billion")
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
            return self.context.resolve_value_type(type(ref).constant(ref.layout.constants[name]))
        return None


@lower_getattr_generic(Ref)
def _get_attribute(context: Any, builder: Any, ref: Ref, pointer: Any, name: str) -> Any:
    if found := _attribute(ref, name):
        return _load(context, builder, found[0], _at(builder, pointer, found[1]))
    value = type(ref).constant(ref.layout.constants[name])
    return context.get_constant_generic(
        builder, context.typing_context.resolve_value_type(value), value
    )


@typeof_impl.register(Table)
def _type_of_table(table: Table, _: Any) -> Ref:
    return table.kind


@lower_constant(Ref)
def _embed_table(context: Any, builder: Any, _: Ref, table: Table) -> Any:
    words = ir.Constant(ir.ArrayType(WORD, len(table.row)), table.row)
    return builder.bitcast(cgutils.global_constant(builder, "table", words), WORD.as_pointer())


def _forward(operation: Callable[..., Any], name: str) -> None:
    """Have an operator call the special method, as Python does."""

    @overload(operation, strict=False, jit_options=translated_options(is_trusted=True))
    def choose(*arguments: Any) -> Any:
        return type(arguments[0]).method(name) if isinstance(arguments[0], Ref) else None


def add_method(kind: type[Ref], name: str, method: Callable[..., Any], is_trusted: bool) -> None:
    def choose(*_: Any, **__: Any) -> Any:
        return kind.method(name)

    vars(choose)["__signature__"] = inspect.signature(method)
    overload_method(kind, name, strict=False, jit_options=translated_options(is_trusted))(choose)


def ref_at(kind: Ref) -> Any:
    """A function from an array to the object that lies at its start."""

    @intrinsic
    def view(_typing: Any, array: Any) -> Any:
        return kind(
            array
        ), lambda c, builder, _, values: c.make_array(array)(c, builder, values[0]).data

    return view


# Lists


def _length(builder: Any, layout: List, pointer: Any) -> Any:
    return builder.sext(builder.load(pointer), INDEX) if layout.is_ragged else INDEX(layout.length)


def _item(builder: Any, layout: List, pointer: Any, index: Any) -> Any:
    return _at(
        builder,
        _at(builder, pointer, +layout.is_ragged),
        builder.mul(index, INDEX(layout.item.size)),
    )


def _checked_item(context: Any, builder: Any, kinds: Any, values: Any) -> Any:
    length = _length(builder, kinds[0].layout, values[0])
    index = context.cast(builder, values[1], kinds[1], types.int64)
    index = builder.select(
        builder.icmp_signed("<", index, INDEX(0)), builder.add(index, length), index
    )
    _require(
        context,
        builder,
        builder.icmp_unsigned("<", index, length),
        IndexError,
        "list index out of range",
    )
    return _item(builder, kinds[0].layout, values[0], index)


def _is_indexed(items: Any, index: Any) -> bool:
    return isinstance(items, ListRef) and isinstance(index, types.Integer | types.Boolean)


type_callable(len)(lambda _: lambda items: types.int64 if isinstance(items, ListRef) else None)
type_callable(operator.getitem)(lambda _: lambda a, i: a.dtype if _is_indexed(a, i) else None)


@type_callable(operator.setitem)
def _type_set_item(_: Any) -> Any:
    def typer(items: Any, index: Any, value: Any) -> Any:
        is_allowed = _is_indexed(items, index) and not items.is_frozen
        return types.none if is_allowed and _can_store(value, items.layout.item) else None

    return typer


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
    iterator.items, iterator.next = values[0], cgutils.alloca_once_value(builder, INDEX(0))
    return iterator._getvalue()


@lower_builtin("iternext", _Iterator)
@iternext_impl(RefType.UNTRACKED)
def _next(context: Any, builder: Any, signature: Any, values: Any, result: Any) -> None:
    iterator, layout = (
        context.make_helper(builder, signature.args[0], values[0]),
        signature.args[0].items.layout,
    )
    index = builder.load(iterator.next)
    result.set_valid(
        is_valid := builder.icmp_signed("<", index, _length(builder, layout, iterator.items))
    )
    with builder.if_then(is_valid):
        result.yield_(
            _load(context, builder, layout.item, _item(builder, layout, iterator.items, index))
        )
        builder.store(builder.add(index, INDEX(1)), iterator.next)


@overload(operator.getitem)
def _slice(items: Any, index: Any) -> Any:
    if isinstance(items, ListRef) and isinstance(index, types.SliceType):
        return lambda items, index: list(items)[index]
    return None


@overload(operator.setitem)
def _set_list(items: Any, index: Any, value: Any) -> Any:
    """A new list is copied into the row. One that is there already could only be shared."""
    if not (_is_indexed(items, index) and isinstance(value, types.List)):
        return None

    def copy(items: Any, index: Any, value: Any) -> None:
        target = items[index]
        if len(value) != len(target):
            raise ValueError("a list in the state must keep its length")
        for place, item in enumerate(value):
            target[place] = item

    def copy_move(items: Any, index: Any, value: Any) -> None:
        entry = items[index]
        entry._slot_codes[0], entry._slot_length[0] = len(value) * entry.part_size, len(value)
        for place, item in enumerate(value):
            entry.parts[place] = item

    return copy_move if getattr(items.layout.item, "kind", None) is Entry else copy


def _on_copies(operation: Callable[[Any, Any], Any]) -> None:
    @overload(operation)
    def choose(a: Any, b: Any) -> Any:
        if isinstance(a, ListRef) or isinstance(b, ListRef):
            return lambda a, b: operation(list(a), list(b))
        return None


class ListMethods:
    """Those that leave a list as long as it was."""

    def __contains__(self: Any, value: Any) -> bool:
        return any(item == value for item in self)

    def count(self: Any, value: Any) -> int:
        return sum(item == value for item in self)

    def index(self: Any, value: Any) -> int:
        return next(index for index, item in enumerate(self) if item == value)

    def copy(self: Any) -> list[Any]:
        return list(self)

    def sort(self: Any, reverse: bool = False) -> None:
        for index, item in enumerate(sorted(self, reverse=reverse)):
            self[index] = item

    def reverse(self: Any) -> None:
        for index, item in enumerate(self[::-1]):
            self[index] = item


# What `translate` puts in place of Python's own operations


def _first_code(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    while isinstance(kind, types.BaseTuple) and len(kind):
        kind, value = kind[0], builder.extract_value(value, 0)
    return (
        context.cast(builder, value, kind, types.int64) if isinstance(kind, types.Integer) else None
    )


def _is_none(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.Optional):
        optional = context.make_helper(builder, kind, value)
        return builder.or_(
            builder.not_(optional.valid), _is_none(context, builder, kind.type, optional.data)
        )
    code = _first_code(context, builder, kind, value)
    return (
        ir.IntType(1)(kind == types.none)
        if code is None
        else builder.icmp_signed("==", code, INDEX(NONE))
    )


def _is_true(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.Optional):
        optional = context.make_helper(builder, kind, value)
        with builder.if_then(optional.valid):
            answer = cgutils.alloca_once(builder, ir.IntType(1), zfill=True)
            builder.store(_is_true(context, builder, kind.type, optional.data), answer)
        return builder.and_(optional.valid, builder.load(answer))
    if isinstance(kind, Ref):
        if isinstance(kind, ListRef) or type(kind).method("__len__"):
            return context.compile_internal(
                builder, lambda a: len(a) > 0, types.boolean(kind), [value]
            )
        return cgutils.true_bit
    answer = builder.not_(_is_none(context, builder, kind, value))
    if isinstance(kind, types.Integer):
        answer = builder.and_(
            answer,
            builder.icmp_signed(
                "!=", _first_code(context, builder, kind, value), INDEX(code_of(""))
            ),
        )
    if kind == types.none or isinstance(kind, types.BaseTuple):
        return answer if kind == types.none or len(kind) else cgutils.false_bit
    return builder.and_(answer, context.is_true(builder, kind, value))


@intrinsic
def is_none(_typing: Any, kind: Any) -> Any:
    return types.boolean(kind), lambda context, builder, _, values: _is_none(
        context, builder, kind, values[0]
    )


@intrinsic
def is_true(_typing: Any, kind: Any) -> Any:
    return types.boolean(kind), lambda context, builder, _, values: _is_true(
        context, builder, kind, values[0]
    )


def iterable(value: Any) -> Any:
    """`value`; or if it is `Cards` or a dict, a list of what is in it."""


def _is_object(kind: Any) -> bool:
    return isinstance(kind, Ref) and not isinstance(kind, ListRef)


type_callable(iterable)(lambda _: lambda kind: None if _is_object(kind) else kind)


@lower_builtin(iterable, types.Any)
def _same(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    context.nrt.incref(builder, signature.return_type, values[0])
    return values[0]


for _operation in (operator.eq, operator.ne, operator.add):
    _on_copies(_operation)
for _operation, _name in {
    len: "__len__",
    operator.getitem: "__getitem__",
    operator.setitem: "__setitem__",
    operator.contains: "__contains__",
    iterable: "_listed",
}.items():
    _forward(_operation, _name)

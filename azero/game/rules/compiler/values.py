"""Numbers, words, `None` and tuples of them in compiled code.

A word is its `code_of`, an integer. A variable has one type, so a value may be held in a larger
shape than its own, with `ABSENT` in the unused places: where other moves are cells, "pass" is
("pass", ABSENT). `translate` puts the functions here in place of the operations that must see
through that.
"""

# mypy: disable-error-code="untyped-decorator"

import functools
import operator
from typing import Any

from numba import types
from numba.extending import intrinsic

from azero.game.rules.layout import ABSENT, NONE, Shape, code_of, merged, size_of


def type_of(shape: Shape) -> Any:
    return types.int64 if shape is None else types.Tuple([type_of(item) for item in shape])


def shape_of_type(kind: Any) -> Shape:
    if isinstance(kind, types.Optional):
        return shape_of_type(kind.type)
    return tuple(map(shape_of_type, kind)) if isinstance(kind, types.BaseTuple) else None


def is_value(kind: Any) -> bool:
    if isinstance(kind, types.BaseTuple):
        return all(map(is_value, kind))
    if isinstance(kind, types.Optional):
        return is_value(kind.type)
    return isinstance(kind, types.Integer | types.Boolean | types.NoneType)


def fits(kind: Any, shape: Shape) -> bool:
    return is_value(kind) and merged(shape, shape_of_type(kind)) == shape


def number(context: Any, value: int) -> Any:
    return context.get_constant(types.int64, value)


def codes(context: Any, builder: Any, kind: Any, value: Any, shape: Shape) -> list[Any]:
    """As `layout.codes_of`."""
    if isinstance(kind, types.Optional):
        optional = context.make_helper(builder, kind, value)
        present = codes(context, builder, kind.type, optional.data, shape)
        missing = codes(context, builder, types.none, None, shape)
        return [builder.select(optional.valid, a, b) for a, b in zip(present, missing, strict=True)]
    if isinstance(kind, types.BaseTuple):
        found = [
            code
            for index, (item, part) in enumerate(zip(kind, shape or (), strict=False))
            for code in codes(context, builder, item, builder.extract_value(value, index), part)
        ]
    elif kind == types.none:
        found = [number(context, NONE)]
    else:
        found = [context.cast(builder, value, kind, types.int64)]
    return found + [number(context, ABSENT)] * (size_of(shape) - len(found))


def call(context: Any, builder: Any, function: Any, kinds: Any, values: Any) -> Any:
    """Call a function that Numba knows, such as `len`."""
    known = context.typing_context.resolve_value_type(function)
    signature = known.get_call_type(context.typing_context, tuple(kinds), {})
    pairs = zip(values, kinds, signature.args, strict=True)
    return context.get_function(known, signature)(
        builder, [context.cast(builder, *p) for p in pairs]
    )


def _equal(context: Any, builder: Any, kinds: Any, values: Any) -> Any:
    if all(map(is_value, kinds)):
        shape = merged(*map(shape_of_type, kinds))
        a, b = (codes(context, builder, *each, shape) for each in zip(kinds, values, strict=True))
        same = [builder.icmp_signed("==", x, y) for x, y in zip(a, b, strict=True)]
        return functools.reduce(builder.and_, same)
    return call(
        context, builder, operator.is_ if types.none in kinds else equal_objects, kinds, values
    )


def equal_objects(a: Any, b: Any) -> Any:
    """`a == b`, where they are more than values. `references` defines it."""


def _lone_code(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    first, *others = codes(context, builder, kind, value, merged(shape_of_type(kind)))
    for code in others:
        is_used = builder.icmp_signed("!=", code, number(context, ABSENT))
        first = builder.select(is_used, number(context, ABSENT), first)
    return first


@intrinsic
def equal(_typing: Any, a: Any, b: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return _equal(context, builder, (a, b), values)

    return types.boolean(a, b), generate


@intrinsic
def identical(_typing: Any, a: Any, b: Any) -> Any:
    """`a is b`. Lists and objects in the state are identical if they are in the same place."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        if are_values:
            return _equal(context, builder, (a, b), values)
        return builder.icmp_unsigned("==", *values)

    are_values = (is_value(a) and is_value(b)) or types.none in (a, b)
    are_places = a == b and hasattr(a, "layout") and not isinstance(a, types.Array)
    return (types.boolean(a, b), generate) if are_values or are_places else None


@intrinsic
def as_tuple(_typing: Any, items: Any, example: Any) -> Any:
    """The first items of a list, as many as the tuple `example` has."""
    result = types.UniTuple(items.dtype, len(example))

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        places = [(values[0], number(context, index)) for index in range(len(example))]
        kinds = items, types.int64
        found = [call(context, builder, operator.getitem, kinds, place) for place in places]
        return context.make_tuple(builder, result, found)

    return result(items, example), generate


@intrinsic
def is_among(_typing: Any, item: Any, options: Any) -> Any:
    """`item in options`, for a tuple whose items may differ in type."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        found = context.get_constant(types.boolean, False)
        for index, kind in enumerate(options):
            pair = values[0], builder.extract_value(values[1], index)
            found = builder.or_(found, _equal(context, builder, (item, kind), pair))
        return found

    return types.boolean(item, options), generate


@intrinsic
def lone_code(_typing: Any, kind: Any) -> Any:
    """The code of a number, a word or `None`; `ABSENT` for a tuple."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return _lone_code(context, builder, kind, values[0])

    return (types.int64(kind), generate) if is_value(kind) else None


@intrinsic
def is_true(_typing: Any, kind: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        if isinstance(kind, types.Boolean) or not is_value(kind):
            return call(context, builder, bool, [kind], values)
        code = _lone_code(context, builder, kind, values[0])
        tests = [
            builder.icmp_signed("!=", code, number(context, code_of(x))) for x in (0, "", None)
        ]
        return (
            functools.reduce(builder.and_, tests) if kind != types.Tuple([]) else tests[0].type(0)
        )

    return types.boolean(kind), generate


@intrinsic
def length(_typing: Any, kind: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        if not (isinstance(kind, types.BaseTuple) and is_value(kind)):
            return call(context, builder, len, [kind], values)
        count = number(context, 0)
        for index, item in enumerate(kind):
            part = builder.extract_value(values[0], index)
            first = codes(context, builder, item, part, merged(shape_of_type(item)))[0]
            is_used = builder.icmp_signed("!=", first, number(context, ABSENT))
            count = builder.add(count, builder.zext(is_used, count.type))
        return count

    return types.int64(kind), generate


@intrinsic(prefer_literal=True)
def first_items(_typing: Any, kind: Any, count: Any) -> Any:
    """What to unpack into `count` names: of a tuple, no more items than that."""
    is_tuple = isinstance(kind, types.BaseTuple)
    result = types.Tuple(kind.types[: count.literal_value]) if is_tuple else kind

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        value = values[0]
        if is_tuple:
            items = [builder.extract_value(value, index) for index in range(len(result))]
            value = context.make_tuple(builder, result, items)
        context.nrt.incref(builder, result, value)
        return value

    return result(kind, count), generate

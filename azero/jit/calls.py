"""Calls from compiled code to functions that it knows only by address.

They let one compiled search serve every game: a game's rules are data to it, so a new game
compiles nothing but its own rules. An exception raised by the callee reaches the caller.
"""

from typing import Any

from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic


def address_of(dispatcher: Any, signature: Any) -> int:
    """Compile a function for `signature`, and give the address that `call_compiled` takes."""
    dispatcher.compile(signature)
    result = dispatcher.overloads[signature.args]
    if result.signature != signature:  # it was called before, and its result type was inferred
        return address_of(njit(dispatcher.py_func), signature)
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))


@intrinsic  # type: ignore[untyped-decorator]
def call_compiled(_typing: Any, returns: Any, address: Any, arguments: Any) -> Any:
    """Call the compiled function at `address`. `returns` is its result type, or None."""
    result_type = getattr(returns, "instance_type", types.none)

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        convention = context.call_conv
        pointer_type = convention.get_function_type(result_type, arguments.types).as_pointer()
        status, result = convention.call_function(
            builder,
            builder.inttoptr(values[1], pointer_type),
            result_type,
            arguments.types,
            cgutils.unpack_tuple(builder, values[2]),
        )
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result

    return result_type(returns, types.int64, arguments), generate


@intrinsic  # type: ignore[untyped-decorator]
def call_python(_typing: Any, _address: Any, _a: Any, _b: Any, _c: Any) -> Any:
    """Call the Python object whose `id` is given, with three integers, for an integer."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        python = context.get_python_api(builder)
        gil = python.gil_ensure()
        numbers = [python.long_from_longlong(value) for value in values[1:]]
        returned = python.call_function_objargs(builder.inttoptr(values[0], python.pyobj), numbers)
        for number in numbers:
            python.decref(number)
        result = cgutils.alloca_once_value(builder, context.get_constant(types.int64, 0))
        with builder.if_then(cgutils.is_not_null(builder, returned)):
            builder.store(python.long_as_longlong(returned), result)
            python.decref(returned)
        failed = cgutils.is_not_null(builder, python.err_occurred())
        python.gil_release(gil)
        with cgutils.if_unlikely(builder, failed):
            context.call_conv.return_exc(builder)
        return builder.load(result)

    return types.int64(types.int64, types.int64, types.int64, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def borrow(_typing: Any, array: Any, _length: Any, _itemsize: Any) -> Any:
    """The memory of a flat array, as `length` items of `itemsize` bytes, for `call_compiled`.

    The callee decides what type the items have. The view has no owner, so the callee pays for no
    reference counts.
    """
    flat = array.copy(layout="C")

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        source = context.make_array(array)(context, builder, values[0])
        view = context.make_array(flat)(context, builder)
        length, itemsize = values[1:]
        context.populate_array(
            view,
            data=source.data,
            shape=[length],
            strides=[itemsize],
            itemsize=itemsize,
            meminfo=None,
        )
        return view._getvalue()

    return flat(array, types.int64, types.int64), generate

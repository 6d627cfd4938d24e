"""Every use of Numba's private interfaces: look here first when a new release of Numba breaks us.

Other files use only `numba` itself, `numba.types` and `numba.extending`, with the context and the
builder that it hands to an extension. `tests/jit/test_internals.py` holds them to that.

The parts of this file: storing compiled code; compiling steps, which are the functions that a
kernel inlines; checking users' code; calls by address; and arrays on the stack.
"""

import contextlib
import ctypes
import io
import math
import pickle
import sys
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any, Protocol

import cloudpickle
import llvmlite.binding
import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils as cgutils
from numba.core import compiler, environment, event, serialize, sigutils
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.caching import NullCache
from numba.core.callconv import RETCODE_USEREXC
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import register_pass
from numba.core.errors import NumbaError as NumbaError
from numba.core.errors import TypingError
from numba.core.imputils import RefType as RefType
from numba.core.imputils import iternext_impl as iternext_impl
from numba.core.imputils import lower_constant as lower_constant
from numba.core.ir import Return
from numba.core.lowering import Lower
from numba.core.runtime import rtsys
from numba.core.typed_passes import NativeLowering
from numba.core.typing.templates import AttributeTemplate as AttributeTemplate
from numba.core.typing.templates import builtin_registry
from numba.extending import intrinsic, is_jitted

from azero.errors import RulesError
from azero.jit import faults
from azero.jit.faults import is_from_library, is_own_module

KERNEL_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
"""Without Numba's run time (`_nrt`) nothing can be allocated, and arrays pass between functions
without atomic reference counts, which would otherwise cost more than the search itself."""


# Numba pickles functions with its own copy of cloudpickle, which must know the user's modules too.
numba.cloudpickle.cloudpickle._PICKLE_BY_VALUE_MODULES = (
    cloudpickle.cloudpickle._PICKLE_BY_VALUE_MODULES
)

# Storing compiled code


class CodeStore(Protocol):
    """Keeps the machine code of one function, by its argument types and the processor."""

    def load(self, arguments: tuple[Any, ...], processor: object) -> bytes | None: ...

    def save(self, arguments: tuple[Any, ...], processor: object, code: bytes) -> None: ...


def store_code_in(dispatcher: Any, store: CodeStore) -> None:
    dispatcher._cache = _Cache(store)


class _Cache(NullCache):  # type: ignore[misc]
    def __init__(self, store: CodeStore) -> None:
        self._store = store

    def load_overload(self, signature: Any, context: Any) -> Any:
        if (code := self._store.load(*self._key(signature, context))) is None:
            return None
        try:
            parts = _CodeUnpickler(io.BytesIO(code)).load()
        except Exception:
            return None  # it names a type of the user's that this process cannot import
        rtsys.initialize(context)
        return compiler.CompileResult._rebuild(context, *parts)

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.lifted or result.library.has_dynamic_globals:
            return  # the code holds addresses that are good for this process only
        code = serialize.dumps(result._reduce())
        self._store.save(*self._key(signature, result.target_context), code)

    def _key(self, signature: Any, context: Any) -> tuple[tuple[Any, ...], object]:
        arguments, result = sigutils.normalize_signature(signature)
        return (*arguments, result), (context.codegen().magic_tuple(), numba.config.BOUNDSCHECK)


class _CodeUnpickler(pickle.Unpickler):
    """Numba imports the module that code came from, though compiled code never uses it. A worker
    process gets a user's functions without their module, so we name ours in its place."""

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        if found is environment._rebuild_env:
            return lambda _, *arguments: found(__name__, *arguments)
        return found


def options_of(dispatcher: Any) -> dict[str, object]:
    """The compile options. It is the dispatcher's own dict, so it shows later changes."""
    options: dict[str, object] = dispatcher.targetoptions
    return options


def definition_of(thing: Any) -> tuple[object, ...] | None:
    """The Python function and the options behind a dispatcher or an intrinsic; else None."""
    if is_jitted(thing):
        return thing.py_func, thing.targetoptions, thing.locals
    return (thing._defn,) if isinstance(thing, type(borrow)) else None


def outside_overloads() -> Iterator[tuple[object, Any]]:
    """Each `@overload` or `@overload_method` from outside Numba and azero: the function or the
    name of the method that it stands for, and the function that gives the implementation."""
    for template in (*builtin_registry.functions, *builtin_registry.attributes):
        function = getattr(template, "_overload_func", None)
        module = (function.__module__ or "") if function else "numba"
        if not (is_from_library(module) or is_own_module(module)):
            yield getattr(template, "_attr", template.key), function


# Compiling steps


def as_step(function: Callable[..., Any], **options: object) -> Any:
    """A dispatcher for a function that only ever runs inlined in a kernel."""
    step = numba.njit(function, no_cpython_wrapper=True, pipeline_class=_StepCompiler, **options)
    # Numba would compile the step again for each constant and each width of integer it is given.
    resolve = step.get_call_template
    step.get_call_template = lambda arguments, named: resolve(tuple(map(_widen, arguments)), named)
    return step


def _widen(kind: Any) -> Any:
    kind = types.unliteral(kind)
    return types.int64 if kind in types.signed_domain else kind


class _StepCompiler(Compiler):  # type: ignore[misc]
    """Numba optimises every function twice and makes its machine code. For a step, the kernel
    does all that again, so leaving it out saves a third of the compile time."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        context = self.state.targetctx = self.state.targetctx.subtarget()
        context.get_executable = _no_executable
        self.state.library = _StepLibrary(context.codegen(), "step")


class _StepLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Links a step with those that it calls, but skips the final optimisation and machine code."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def _no_executable(library: _StepLibrary, *_: object) -> object:
    """Numba wants a new built-in function to stand for the step. This one refuses any call."""
    library.finalize()
    return [].clear


# Checking users' code

POLL_EVERY = 1024
"""A loop in a user's code reads the clock once in this many rounds."""
MAX_RECURSION_BYTES = 2**20
MAX_LIST_ITEMS = 10**7

_INT, _POINTER = ir.IntType(64), cgutils.voidptr_t
_copies: dict[Any, Any] = {}


def as_checked(function: Callable[..., Any], **options: object) -> Any:
    """A dispatcher whose code, and all that it calls, raises `CompiledRuleError` with the line on
    a bad index, an endless loop, endless recursion or any other error."""
    options |= {"boundscheck": True, "no_cfunc_wrapper": True}
    return numba.njit(function, pipeline_class=_CheckingCompiler, **options)


def keep_checked_when_pickled(dispatcher: Any, then: Callable[[Any], object]) -> None:
    """Numba would unpickle a plain dispatcher. `then` is called with the checked one."""
    reduce = dispatcher.__reduce__
    dispatcher.__reduce_ex__ = lambda _: (*reduce(), then, None, None, _check_again)


def _check_again(dispatcher: Any, then: Callable[[Any], object]) -> None:
    dispatcher._compiler.pipeline_class = _CheckingCompiler
    then(dispatcher)


def checked_copy(dispatcher: Any) -> Any:
    """A copy of a dispatcher, made with `as_checked`."""
    source = dispatcher.py_func
    scope = dict(source.__globals__)
    function = FunctionType(source.__code__, scope, None, source.__defaults__, source.__closure__)
    function.__qualname__ = f"{source.__qualname__}_checked"
    kept = {k: v for k, v in dispatcher.targetoptions.items() if k in ("fastmath", "error_model")}
    copy = as_checked(function, locals=dispatcher.locals, forceinline=True, **kept)
    if scope.get(source.__name__) is dispatcher:
        scope[source.__name__] = copy  # in case it is recursive
    return copy


def is_checked(dispatcher: Any) -> bool:
    return issubclass(dispatcher._compiler.pipeline_class, _CheckingCompiler | _TrustedStep)


class _CheckingCompiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [
            (_CheckingPass if step is NativeLowering else step, name)
            for step, name in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        with event.install_listener("numba:compile", _CheckNewCallees()):
            return super().compile_extra(function)


class _CheckNewCallees(event.Listener):  # type: ignore[misc]
    """Adds the checks to a function that is first compiled for a checked caller. That is the only
    way to reach an `@overload`. Other callees are copied; see `_CheckingLower`."""

    def on_start(self, compiling: Any) -> None:
        callee = compiling.data["dispatcher"]
        is_plain = is_jitted(callee) and callee._compiler.pipeline_class is Compiler
        if is_plain and not callee.overloads and type(callee._cache) is NullCache:
            callee.targetoptions.update(boundscheck=True, parallel=False)
            if not is_from_library(callee.py_func.__module__):
                callee._compiler.pipeline_class = _CheckingCompiler

    def on_end(self, _: Any) -> None:
        pass


@register_pass(mutates_CFG=True, analysis_only=False)
class _CheckingPass(NativeLowering):  # type: ignore[misc]
    _name = "azero_checking_lowering"

    @property
    def lowering_class(self) -> type:
        return _CheckingLower


class _CheckingLower(Lower):  # type: ignore[misc]
    """Makes a function's LLVM code as Numba does, with the checks that Numba lacks."""

    def lower_function_body(self) -> Any:
        loops = compute_cfg_from_blocks(self.func_ir.blocks).loops()
        self._loop_heads = {self.func_ir.blocks[head] for head in loops}
        self._rounds = cgutils.alloca_once(self.builder, _INT)
        self._clock = cgutils.alloca_once(self.builder, ir.ArrayType(_INT, 2))
        self._is_recursive = False
        self._exits: list[tuple[Any, Any]] = []  # each block that returns an error, and its line
        entry = super().lower_function_body()
        if self._exits:
            self._join_error_exits()
        return entry

    def pre_block(self, block: Any) -> None:
        super().pre_block(block)
        if block in self._loop_heads:
            with self._noting_exits(block.terminator.loc):
                self._limit_time()

    def lower_inst(self, instruction: Any) -> None:
        is_return = isinstance(instruction, Return)
        with contextlib.nullcontext() if is_return else self._noting_exits(instruction.loc):
            super().lower_inst(instruction)

    def lower_getitem(self, result: Any, call: Any, array: Any, index: Any, signature: Any) -> Any:
        self._check_flat_index(array, index)
        return super().lower_getitem(result, call, array, index, signature)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        self._check_flat_index(array, index)
        return super().lower_setitem(array, index, value, signature)

    def lower_binop(self, result: Any, expression: Any, operator: Any) -> Any:
        if expression.op == "inplace_binop":
            self._check_shapes(expression.lhs, expression.rhs)
        return super().lower_binop(result, expression, operator)

    def _lower_call_normal(self, callee: Any, call: Any, signature: Any) -> Any:
        if isinstance(callee, types.Dispatcher) and not is_checked(original := callee.dispatcher):
            if original not in _copies:
                _copies[original] = checked_copy(original)
            copy = _copies[original]
            if not (copy.is_compiling or isinstance(signature.return_type, types.Generator)):
                copy.compile(signature)
                callee = types.Dispatcher(copy)
        elif isinstance(callee, types.BoundFunction) and callee.typing_key == "list.append":
            length = self.context.get_function(len, types.intp(callee.this))
            items = length(self.builder, [self.loadvar(call.func.name)])
            is_full = self.builder.icmp_signed(">", items, items.type(MAX_LIST_ITEMS))
            self._fail_if(is_full, f"made a list of over {MAX_LIST_ITEMS:,} items; does it end?")
        return super()._lower_call_normal(callee, call, signature)

    def _lower_call_RecursiveCall(self, callee: Any, call: Any, signature: Any) -> Any:
        """Compare the stack's address with that at this thread's outermost recursive call."""
        builder, self._is_recursive = self.builder, True
        outer = self._call("PyThread_tss_get", _INT, self._stack_key())
        here = builder.ptrtoint(self._clock, _INT)
        base = builder.select(cgutils.is_null(builder, outer), here, outer)
        is_deep = builder.icmp_signed(">", builder.sub(base, here), _INT(MAX_RECURSION_BYTES))
        self._fail_if(is_deep, "recursed too deeply; does it end?")
        self._call("PyThread_tss_set", cgutils.int32_t, self._stack_key(), base)
        result = super()._lower_call_RecursiveCall(callee, call, signature)
        self._call("PyThread_tss_set", cgutils.int32_t, self._stack_key(), outer)
        return result

    def _check_flat_index(self, array: Any, index: Any) -> None:
        """Numba does not check `array.flat[index]`."""
        if isinstance(kind := self.typeof(array.name), types.NumpyFlatType):
            length = self.context.get_function(len, types.intp(kind))
            items = length(self.builder, [self.loadvar(array.name)])
            place = self._cast_var(index, types.intp)
            cgutils.do_boundscheck(self.context, self.builder, place, items)

    def _check_shapes(self, target: Any, source: Any) -> None:
        """In `target += source`, Numba would read past the end of a shorter `source`."""
        if all(isinstance(self.typeof(each.name), types.Array) for each in (target, source)):
            for wanted, given in zip(self._shape(target), self._shape(source), strict=False):
                differs = (self.builder.icmp_signed("!=", given, n) for n in (wanted, _INT(1)))
                self._fail_if(self.builder.and_(*differs), "combined arrays of different shapes")

    def _shape(self, array: Any) -> list[Any]:
        """From the last axis to the first."""
        fields = self.context.make_array(self.typeof(array.name))
        shape = fields(self.context, self.builder, self.loadvar(array.name)).shape
        return list(reversed(cgutils.unpack_tuple(self.builder, shape)))

    def _limit_time(self) -> None:
        """Count how often the clock's second has changed, so that a long pause counts as one."""
        builder, limit = self.builder, faults.rule_seconds()
        rounds = builder.add(builder.load(self._rounds), _INT(1))
        builder.store(rounds, self._rounds)
        is_due = cgutils.is_null(builder, builder.and_(rounds, _INT(POLL_EVERY - 1)))
        with cgutils.if_unlikely(builder, is_due):
            last, count = (cgutils.gep_inbounds(builder, self._clock, 0, n) for n in range(2))
            now = self._call("_time64" if sys.platform == "win32" else "time", _INT, _POINTER(None))
            has_passed = builder.zext(builder.icmp_signed("!=", now, builder.load(last)), _INT)
            seconds = builder.add(builder.load(count), has_passed)
            builder.store(now, last)
            builder.store(seconds, count)
            is_late = builder.icmp_signed(">", seconds, _INT(math.ceil(limit) + 1))
            self._fail_if(is_late, faults.never_returned(limit))

    def _fail_if(self, condition: Any, cause: str) -> None:
        """The user's `try` cannot catch this."""
        with cgutils.if_unlikely(self.builder, condition):
            self.call_conv.set_static_user_exc(self.builder, _LimitReached, (cause,))
            self.builder.ret(RETCODE_USEREXC)

    @contextlib.contextmanager
    def _noting_exits(self, location: Any) -> Iterator[None]:
        blocks, first, known = self.function.blocks, self.builder.block, len(self.function.blocks)
        yield
        for block in (first, *blocks[known:]):
            if isinstance(block.terminator, ir.Ret):
                self._exits.append((block, location))

    def _join_error_exits(self) -> None:
        """Lead every error through one block, which tells Python where the error passed."""
        builder, joined = self.builder, self.function.append_basic_block("failed")
        builder.position_at_end(joined)
        code, frame = builder.phi(cgutils.int32_t), builder.phi(_POINTER)
        for block, location in self._exits:
            text = f"{self.func_ir.func_id.func_name} {location.line} {location.filename}"
            frame.add_incoming(self.context.insert_const_string(self.module, text), block)
            code.add_incoming(block.terminator.return_value, block)
            builder.position_at_end(block)
            builder.remove(block.terminator)
            builder.branch(joined)
        builder.position_at_end(joined)
        with builder.if_then(builder.icmp_signed(">=", code, RETCODE_USEREXC)):
            error = builder.load(builder.load(self.call_conv._get_excinfo_argument(self.function)))
            pickled, size = (builder.extract_value(error, field) for field in range(2))
            self._call("azero_note_frame", ir.VoidType(), pickled, size, frame)
            self.call_conv.set_static_user_exc(builder, faults.CompiledRuleError)
            if self._is_recursive:
                self._call("PyThread_tss_set", cgutils.int32_t, self._stack_key(), _INT(0))
        builder.ret(code)

    def _call(self, name: str, result: Any, *arguments: Any) -> Any:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        return self.builder.call(cgutils.get_or_insert_function(self.module, kind, name), arguments)

    def _stack_key(self) -> Any:
        name = "azero_stack_key"
        return self.module.globals.get(name) or ir.GlobalVariable(self.module, ir.IntType(8), name)


class _LimitReached(Exception):
    """Checked code ran out of time or memory. Its argument completes a sentence about the rule."""


@ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int32, ctypes.c_char_p)  # type: ignore[untyped-decorator]
def _note_frame(pickled: int, size: int, frame: bytes) -> None:
    kind, arguments, _ = pickle.loads(ctypes.string_at(pickled, size))
    text = " ".join(each for each in arguments if isinstance(each, str))
    cause = None
    if kind in (_LimitReached, RulesError):
        cause = text if kind is _LimitReached else f"failed: {text}"
    elif kind is not faults.CompiledRuleError:
        name = (kind or RuntimeError).__name__  # a bare `raise` has no class
        cause = f"raised {name}: {text}".removesuffix(": ")
    function, line, file = frame.decode().split(" ", 2)
    faults.note_frame(cause, function, file, int(line))


_stack_key = ctypes.create_string_buffer(64)  # a Py_tss_t
ctypes.pythonapi.PyThread_tss_create(_stack_key)
llvmlite.binding.add_symbol("azero_stack_key", ctypes.addressof(_stack_key))
llvmlite.binding.add_symbol("azero_note_frame", ctypes.cast(_note_frame, ctypes.c_void_p).value)


# The functions of a rules-only game, which are steps that may allocate

MOST_SIGNATURES = 24


class _TrustedStep(_StepCompiler):
    """For azero's own code, whose loops end. Its errors are noted by the checked caller."""


class _CheckedStep(_CheckingCompiler, _StepCompiler):
    pass


def translated_options(is_trusted: bool) -> dict[str, object]:
    return {
        "pipeline_class": _TrustedStep if is_trusted else _CheckedStep,
        "forceinline": is_trusted,
        "boundscheck": True,
        "no_cpython_wrapper": True,
        "no_cfunc_wrapper": True,
    }


def as_translated(function: Callable[..., Any], is_trusted: bool) -> Any:
    step = numba.njit(function, **translated_options(is_trusted))
    resolve, signatures = step.get_call_template, set()

    def resolve_widened(arguments: Any, named: Any) -> Any:
        signatures.add(arguments := tuple(map(_widen, arguments)))
        if len(signatures) > MOST_SIGNATURES and step.is_compiling:
            raise TypingError("the type of an argument grows with each call")
        return resolve(arguments, named)

    step.get_call_template = resolve_widened
    return step


# Calls by address. They let one compiled search serve every game: a game's rules are data to it,
# so a new game compiles nothing but its own rules. An error in the callee reaches the caller.

_recompiled: list[Any] = []  # machine code lives only as long as its dispatcher


def address_of(dispatcher: Any, signature: Any) -> int:
    """Compile a function for `signature`, and give the address that `call_compiled` takes."""
    dispatcher.compile(signature)
    result = dispatcher.overloads[signature.args]
    if result.signature != signature:  # it was called before, and its result type was inferred
        is_copied = is_checked(dispatcher)
        _recompiled.append(
            checked_copy(dispatcher) if is_copied else numba.njit(dispatcher.py_func)
        )
        return address_of(_recompiled[-1], signature)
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


# Arrays on the stack

MAX_STACK_ITEMS = 8192


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def scratch(_typing: Any, length: Any) -> Any:
    """An unset `int32` array that costs no allocation. `length` must be a constant.

    It is allocated after all if it is too large for the stack, or if the function could return it.
    """
    if not isinstance(length, types.IntegerLiteral):
        return None
    result = types.int32[::1]

    def generate(context: Any, builder: Any, _signature: Any, _values: Any) -> Any:
        size, itemsize = (context.get_constant(types.intp, n) for n in (length.literal_value, 4))
        if not 0 <= length.literal_value <= MAX_STACK_ITEMS or _may_hold_array(
            context.fndesc.restype
        ):
            allocate = lambda items: np.zeros(items, np.int32)  # noqa: E731
            return context.compile_internal(builder, allocate, result(types.intp), [size])
        data = cgutils.alloca_once(builder, context.get_data_type(types.int32), size=size)
        view = context.make_array(result)(context, builder)
        context.populate_array(
            view, data=data, shape=[size], strides=[itemsize], itemsize=itemsize, meminfo=None
        )
        return view._getvalue()

    return result(length), generate


@intrinsic  # type: ignore[untyped-decorator]
def stack_words(_typing: Any, _length: Any) -> Any:
    """As `scratch`, for a length that is known only at run time. The caller must limit it."""
    result = types.int32[::1]

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        data, itemsize = builder.alloca(cgutils.int32_t, size=values[0]), _INT(4)
        data.align = 16
        view = context.make_array(result)(context, builder)
        context.populate_array(
            view, data=data, shape=values, strides=[itemsize], itemsize=itemsize, meminfo=None
        )
        return view._getvalue()

    return result(types.int64), generate


def _may_hold_array(kind: Any) -> bool:
    if isinstance(kind, types.BaseTuple):
        return any(map(_may_hold_array, kind))
    return not isinstance(kind, types.Number | types.Boolean | types.NoneType)

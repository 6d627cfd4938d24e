"""A conditional expression that stays free of branches."""

from typing import Any

from numba import types
from numba.extending import intrinsic


@intrinsic  # type: ignore[untyped-decorator]
def either(typing: Any, _condition: Any, yes: Any, no: Any) -> Any:
    """`yes if condition else no`, marked as unpredictable so that LLVM does not make it a jump."""
    result = typing.unify_types(types.unliteral(yes), types.unliteral(no))

    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        chosen = builder.select(*values)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return result(types.boolean, result, result), generate

"""Compiling a step of a kernel only as far as its callers need.

Numba optimises every function twice and makes its machine code, though a step only ever runs
inside a kernel, where all that is done again. Leaving it out saves a third of the compile time.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class StepCompiler(Compiler):  # type: ignore[misc]
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        context = self.state.targetctx = self.state.targetctx.subtarget()
        context.get_executable = _no_executable
        self.state.library = _StepLibrary(context.codegen(), "step")


class _StepLibrary(JITCodeLibrary):  # type: ignore[misc]
    """It tidies the step, links it with those that it calls, and stops there."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def _no_executable(library: _StepLibrary, *_: object) -> object:
    """Numba wants a new built-in function to stand for the step. This one refuses any call."""
    library.finalize()
    return [].clear

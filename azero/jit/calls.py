"""Calls from compiled code to functions that it knows only by address."""

from azero.jit.internals import address_of, borrow, call_compiled, call_python

__all__ = ["address_of", "borrow", "call_compiled", "call_python"]

"""Compiles a `State` with Numba. Nothing else in azero depends on how.

translate    rewrites the syntax trees of the user's functions into what Numba accepts
values       numbers, words, None and tuples in compiled code
references   lists and objects in compiled code, as places in the state's row
methods      what compiled lists, dicts and the state itself can do, in plain Python
program      compiles one class, and all that it calls, into one function
kernels      the `Rules` of `CompiledGame`, which call that function
game         the `CompiledGame`, which is tested against Python before it is used
"""

"""Compiles a `State` with Numba. Nothing else in azero depends on how. In the order of reading:

game         the `CompiledGame`, and its comparison with the same rules run by Python
kernels      the `Rules` of that game, which are compiled once for all games and call the program
program      compiles one class, and all that it calls, into one function
translate    rewrites the syntax trees of the user's functions into what Numba accepts
methods      what compiled lists, dicts and the state itself can do, in plain Python
values       numbers, words, None and tuples in compiled code
references   lists and objects in compiled code, as places in the state's row

Only the last two need a knowledge of Numba's extension interface.
"""

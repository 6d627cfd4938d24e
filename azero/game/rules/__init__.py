"""Rules-only games: the user writes a subclass of `State`, and this package makes it a `Game`.

Read these first, in this order. They are the whole path from the user's class to a `Game`:

    state         the class that the user extends
    interpreter   plays a move; each `roll`, `pick` or `draw` in it becomes a chance node
    survey        plays random games, from which everything else is derived
    game          the `Game`: `PythonGame`, at the end, is the contract in a few lines a rule
    build         tries to compile that game, and says why if it cannot

The others each answer one question, and can wait until you ask it:

    fields        What can a `Board`, `Cards` or `Dice` do?
    moves         Which action is a move, and what is it called?
    layout        How is a state written as a row of numbers?
    inputs        Which functions of that row does the network see?
    scoring       How do wins, ranks and points become outcomes from -1 to 1?
    symmetry      Which turns of the board leave the game the same?
    drawing       What do the terminal and the browser show?

Skip `compiler` unless you want more Python to compile. It changes only the speed: it must play as
`PythonGame` does, and only `build` imports it.

Checkpoints depend on `survey`, `layout`, `moves`, `inputs` and `scoring`. What they derive for a
game must never change; tests/rules/test_derived.py pins it.
"""

"""Rules-only games: the user writes a subclass of `State`, and this package makes it a `Game`.

    state, fields   what the user writes with
    interpreter     runs the rules as Python
    survey          plays random games, from which all the following are derived:
      layout          the state as a row of numbers
      moves           action numbers, and the names of moves
      inputs          the network's input
      scoring         outcomes from -1 to 1
      symmetry        the board's symmetries
      drawing         what the terminal and the browser show
    game            puts these together as a `Game`
    compiler        optional: compiles the same source, as a `CompiledGame`
    build           chooses between the two

Checkpoints depend on `survey`, `layout`, `moves`, `inputs` and `scoring`. What they derive for a
game must never change; tests/rules/test_derived.py pins it.
"""

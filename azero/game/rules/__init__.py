"""Rules-only games: `State` is what the user writes, and `build.game_of` makes it a `Game`."""

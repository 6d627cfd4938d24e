"""The one tree search: the short-term memory, local to a position.

`tree` is the data, `simulate` the loop, `select` and `gumbel` the ways to pick an action,
`solver` the proofs, `batch` and `cache` the way to a network, `root` what happens between moves,
`result` what the search concludes, `driver` the Python object that runs it all, and `view` the
tree for people.
"""

from azero.search.driver import Search
from azero.search.settings import Budget, Settings

__all__ = ["Budget", "Search", "Settings"]

"""`python -m azero.train GAME` is `azero train GAME`."""

import sys

from azero.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])

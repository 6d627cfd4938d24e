"""`python -m azero.train GAME` is `python -m azero train GAME`."""

import runpy
import sys

if __name__ == "__main__":
    sys.argv.insert(1, "train")
    runpy.run_module("azero", run_name="__main__")

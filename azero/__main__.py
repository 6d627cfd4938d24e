"""`python -m azero` is `azero`."""

from azero.cli import main

if __name__ == "__main__":
    main()

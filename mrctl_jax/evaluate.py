"""`python -m mrctl_jax.evaluate` is `mrctl evaluate`."""

import sys

from mrctl_jax.cli import main

if __name__ == "__main__":
    sys.exit(main(["evaluate", *sys.argv[1:]]))

"""`python -m mrctl_jax.train` is `mrctl train`."""

import sys

from mrctl_jax.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))

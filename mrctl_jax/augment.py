"""`python -m mrctl_jax.augment` is `mrctl augment`."""

import sys

from mrctl_jax.cli import main

if __name__ == "__main__":
    sys.exit(main(["augment", *sys.argv[1:]]))

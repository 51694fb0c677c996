"""`python -m mrctl_jax` is `mrctl`."""

import sys

from mrctl_jax.cli import main

if __name__ == "__main__":
    sys.exit(main())

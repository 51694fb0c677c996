"""Model directories."""

from mrctl_jax.storage.directory import ModelDirectory
from mrctl_jax.storage.network import Network, architecture

__all__ = ["ModelDirectory", "Network", "architecture"]

"""The stages of a run, in order and resumable."""

from mrctl_jax.pipeline.settings import Settings, load_settings
from mrctl_jax.pipeline.stages import run

__all__ = ["Settings", "load_settings", "run"]

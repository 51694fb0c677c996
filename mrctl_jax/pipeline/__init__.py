"""The stages of a run, in order and resumable."""

from mrctl_jax.pipeline.evaluating import data_of, load_at, suite_for
from mrctl_jax.pipeline.settings import Settings, Tuning, load_settings
from mrctl_jax.pipeline.stages import run
from mrctl_jax.pipeline.tuning import tune

__all__ = ["Settings", "Tuning", "data_of", "load_at", "load_settings", "run", "suite_for", "tune"]

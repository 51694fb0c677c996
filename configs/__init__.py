"""The configs that install with the package. `--config NAME` finds each by its name."""

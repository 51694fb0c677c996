"""Scores for any system's texts, and the evaluation of a model. Scoring needs no JAX."""

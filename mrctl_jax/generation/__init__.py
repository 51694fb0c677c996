"""Realizers, the ladder over them, and the model that users load."""

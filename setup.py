"""Says where the packages are; pyproject.toml says everything else."""

from setuptools import find_packages, setup

setup(
    # The configs sit at the top of the checkout, where people look, and install inside the package.
    packages=[*find_packages(include=["mrctl_jax*", "tfds_e2e_refined"]), "mrctl_jax.configs"],
    package_dir={"mrctl_jax.configs": "configs"},
    package_data={"": ["py.typed", "*.html", "*.toml", "page/*"], "mrctl_jax": ["shipped/*"]},
)

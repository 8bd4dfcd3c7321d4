"""Folds a checked proof into a feature map. Importing this module loads no array library."""

from kernelalgebra.features.descriptions import describe

__all__ = ["describe"]

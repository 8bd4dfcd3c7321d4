"""Kernels as objects: operators, bound values and the catalogue of named kernels."""

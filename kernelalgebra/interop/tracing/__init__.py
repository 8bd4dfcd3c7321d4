"""Reads a Python function as a formula, by running it on symbolic points."""

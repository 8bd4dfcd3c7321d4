"""The rules. Importing this package registers them all; proofs/ has a page that proves each."""

from kernelalgebra.checker.rules import closure, curved, functions, line, negative, radial, special

__all__ = ["closure", "curved", "functions", "line", "negative", "radial", "special"]

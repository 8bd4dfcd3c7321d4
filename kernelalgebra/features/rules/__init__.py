"""Each rule's feature map, under the rule's name. A rule with no entry gives a symbolic map."""

from kernelalgebra.features.rules import applied, closure, functions, line, negative, special

__all__ = ["applied", "closure", "functions", "line", "negative", "special"]

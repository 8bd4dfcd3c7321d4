"""Formulas as array code: Gram matrices, their gradients, and operators."""

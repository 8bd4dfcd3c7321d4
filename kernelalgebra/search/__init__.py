"""Finds proofs, conditions, counterexamples and repairs. None of it is trusted."""

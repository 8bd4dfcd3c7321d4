"""Equality, signs, definedness, limits and ball evaluation. All of it is trusted."""

"""Maths as people type and paste it: Unicode, LaTeX, NumPy spellings, headers and implied products."""

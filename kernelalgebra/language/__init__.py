"""The expression tree, its functions, domains and assumptions; the core parser and printer."""

"""The rules that a proof may use."""

from __future__ import annotations

import difflib
from collections.abc import Iterable

import kernelalgebra.checker.rules  # noqa: F401  (registers the rules)
from kernelalgebra.checker.facts import RULES
from kernelalgebra.errors import FormulaError

BASIC = frozenset(
    {"constant", "features", "sum", "product", "scale", "power", "exp", "conjugate", "input_map"}
    | {"coordinate_features", "coordinate_sum", "coordinate_product"}
)
# Algebra, and a kernel that the claim itself declares valid, are never ruled out.
ALWAYS = frozenset({"rewrite", "declared"})


def allowed_rules(rules: str | Iterable[str] | None) -> frozenset[str]:
    """None or "all" for every rule; else "basic" and rule names, in a list or separated by commas."""
    words = ["all"] if rules is None else rules.replace(",", " ").split() if isinstance(rules, str) else rules
    groups = {"all": frozenset(RULES), "basic": BASIC} | {name: frozenset({name}) for name in RULES}
    found = set(ALWAYS)
    for word in words:
        if word not in groups:
            near = difflib.get_close_matches(str(word), groups, 1)
            advice = f"did you mean {near[0]}?" if near else "`kernelalgebra rules` lists them"
            raise FormulaError(f"there is no rule named {word}: {advice}")
        found |= groups[word]
    return frozenset(found)

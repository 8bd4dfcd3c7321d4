"""kernelalgebra rules"""

from __future__ import annotations

from typing import Annotated

import typer


def command(
    name: Annotated[str | None, typer.Argument(help='A rule to show with its proof, or "basic" to list those.')] = None,
) -> None:
    """List the rules that a proof may use, or show one with its proof, an example and its conditions."""
    from kernelalgebra.explain.document import Document
    from kernelalgebra.explain.formats.text import render
    from kernelalgebra.explain.handbook.entries import entries
    from kernelalgebra.explain.handbook.pages import rule_index, rule_page
    from kernelalgebra.features import describe
    from kernelalgebra.search.rulesets import allowed_rules

    if name in entries():
        print(render(rule_page(name, describe(name))))
    else:
        print(render(Document("Rules", rule_index(allowed_rules(name)))))

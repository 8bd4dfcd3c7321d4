"""kernelalgebra rules"""

from __future__ import annotations

import click


@click.command()
@click.argument("name", required=False)
def command(name: str | None) -> None:
    """List the rules that a proof may use, or show one.

    NAME is a rule, shown with its proof, an example and its conditions, or "basic" to list those.
    """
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

"""The handbook's pages as documents. Links assume that rules/, kernels/ and evidence/ lie side by side."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from itertools import groupby

import kernelalgebra.checker.rules  # noqa: F401  (registers the rules)
from kernelalgebra.checker.facts import RULES
from kernelalgebra.checker.findings import Findings
from kernelalgebra.explain.derivation import Derivation
from kernelalgebra.explain.document import (
    Block,
    Bullets,
    Document,
    Equation,
    Heading,
    Inline,
    Link,
    Paragraph,
    Text,
)
from kernelalgebra.explain.equalities import call
from kernelalgebra.explain.handbook.entries import Need, entries
from kernelalgebra.explain.names import Names
from kernelalgebra.explain.reading import assuming
from kernelalgebra.explain.refutation import refutation
from kernelalgebra.language.claim import Claim
from kernelalgebra.language.tree import X, Y

# For each kernel that fails, the name of its file in evidence/ and that file, replayed.
Evidence = Mapping[Claim, tuple[str, Findings]]
_REFERENCE = re.compile(r"\{([a-z_]+)\}")


def prose(text: str, root: str = "../") -> list[Inline]:
    """`root` leads from the page to the top of the handbook."""
    parts = _REFERENCE.split(" ".join(text.split()))
    return [_link(part, root) if place % 2 else part for place, part in enumerate(parts)]


def paragraphs(text: str, root: str = "../") -> list[Block]:
    return [Paragraph(prose(paragraph, root)) for paragraph in text.strip().split("\n\n")]


def _link(page: str, root: str) -> Link:
    return Link(page, f"{root}{'rules/' if page in RULES else ''}{page}.md")


def evidence_note(kind: str, file: str) -> Paragraph:
    return Paragraph([f"The {kind} is in ", Link(file, f"../evidence/{file}"), "."])


def _stated(claim: Claim) -> list[Inline]:
    kernel = Equation(call(Names(claim).letter("psd"), X, Y), claim.formula)
    return [kernel, " on ", claim.domain, *assuming(claim)]


def rule_index(names: Collection[str]) -> list[Block]:
    """These rules with their statements, by chapter."""
    blocks: list[Block] = []
    for title, group in groupby(
        (entry for entry in entries().values() if entry.name in names), key=lambda entry: entry.chapter
    ):
        items: list[Text] = [[_link(entry.name, ""), f": {RULES[entry.name].statement}"] for entry in group]
        blocks += [Heading(title), Bullets(items)]
    return blocks


def rule_page(name: str, feature_map: str, evidence: Evidence | None = None) -> Document:
    """Without `evidence`, the page names the kernels that fail, and leaves out their points and all links to files."""
    entry = entries()[name]
    derivation = Derivation(entry.example, entry.replayed().proofs[0])
    blocks: list[Block] = [Heading(name, 1), Heading("Statement"), Paragraph([RULES[name].statement])]
    blocks += [Heading("Proof"), *paragraphs(entry.proof), Heading("Feature map"), Paragraph([feature_map])]
    blocks += [Heading("Example"), Paragraph(["Consider ", *_stated(entry.example), "."]), *derivation.steps]
    if evidence is not None:
        blocks.append(evidence_note("certificate", f"{name}.json"))
    if entry.needs:
        blocks.append(Heading("Why the conditions are needed"))
    blocks += [block for need in entry.needs for block in _need(need, evidence or {})]
    return Document(name, blocks, frozenset(derivation.vectors))


def _need(need: Need, evidence: Evidence) -> list[Block]:
    fails = [" The formula ", *_stated(need.failure), " is not a valid kernel."] if need.failure else []
    blocks: list[Block] = [Heading(need.condition, 3), Paragraph([*prose(need.remark), *fails])]
    if need.failure and evidence:
        file, findings = evidence[need.failure]
        blocks += [
            *(refutation(findings.confirmed) if findings.confirmed else []),
            evidence_note("counterexample", file),
        ]
    return blocks

"""Writes the handbook in this directory. Run `python proofs/generate.py`."""

from __future__ import annotations

import json
import math
import tomllib
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from kernelalgebra.algebra.budget import time_limit
from kernelalgebra.checker.findings import Findings, replayed
from kernelalgebra.errors import CertificateError
from kernelalgebra.explain.document import (
    Block,
    Bullets,
    Code,
    Document,
    Equation,
    Heading,
    Link,
    Paragraph,
    Table,
    Text,
)
from kernelalgebra.explain.formats.markdown import render
from kernelalgebra.explain.handbook.entries import entries
from kernelalgebra.explain.handbook.pages import evidence_note, paragraphs, prose, rule_index, rule_page
from kernelalgebra.explain.report import report
from kernelalgebra.features import describe
from kernelalgebra.kernels.catalogue import ALIASES, CATALOGUE
from kernelalgebra.kernels.named import Named
from kernelalgebra.language.assumptions import parse_assumptions
from kernelalgebra.language.claim import Claim, read_claim
from kernelalgebra.language.parser import parse
from kernelalgebra.language.tree import Expr
from kernelalgebra.search.deciding import decide
from kernelalgebra.search.refutation import refute
from kernelalgebra.search.rulesets import allowed_rules

HOME = Path(__file__).parent
GENERAL = tomllib.loads((HOME / "general.toml").read_text(encoding="utf-8"))
_SEARCH_SECONDS = 30
# Gives the checked evidence for a claim that is to be kept in a file, perhaps by calling the search that it is passed.
Supplier = Callable[[str, Claim, Callable[[Claim], Findings]], Findings]


def stored(file: str, claim: Claim) -> Findings:
    """Raises OSError or CertificateError unless the file holds evidence about this claim that stands."""
    found = replayed(json.loads((HOME / "evidence" / file).read_text(encoding="utf-8")))
    if found.claim != claim:
        raise CertificateError(f"{file} is about another claim")
    return found


def _stored_or_found(file: str, claim: Claim, search: Callable[[Claim], Findings]) -> Findings:
    try:
        return stored(file, claim)
    except (OSError, CertificateError):
        print(f"searching for {file}", flush=True)
    with time_limit(_SEARCH_SECONDS):
        found = search(claim)
    if found.verdict == "unknown":
        raise SystemExit(f"no evidence was found for {claim.formula} on {claim.domain}")
    # Kept at once, so that a later search that fails does not lose it.
    (HOME / "evidence" / file).write_text(_json(replace(found, hints=())), encoding="utf-8")
    return stored(file, claim)


def _refuted(claim: Claim) -> Findings:
    witness = refute(claim)
    return Findings("invalid" if witness else "unknown", claim, counterexample=witness)


def _decided(claim: Claim) -> Findings:
    return decide(claim, allowed_rules(None))


def _json(findings: Findings) -> str:
    return json.dumps(findings.to_data()) + "\n"


def handbook(supply: Supplier) -> dict[str, str]:
    """Every generated file, by its path in this directory."""
    files: dict[str, str] = {}
    failures: dict[Claim, tuple[str, Findings]] = {}
    for name, entry in entries().items():
        for place, need in enumerate(entry.needs, 1):
            if need.failure and need.failure not in failures:
                file = f"{name}-{place}.json"
                failures[need.failure] = file, supply(file, need.failure, _refuted)
        files[f"evidence/{name}.json"] = _json(entry.replayed())
        files[f"rules/{name}.md"] = render(rule_page(name, describe(name), failures))
    files |= {f"evidence/{file}": _json(findings) for file, findings in failures.values()}
    rows: list[list[Text]] = []
    for named in (named for name, named in CATALOGUE.items() if name not in ALIASES):
        # Some file systems do not tell the kernel Constant from the rule constant.
        file = f"kernel-{named.name}.json"
        findings = supply(file, _general_claim(named), _decided)
        files[f"evidence/{file}"] = _json(findings)
        files[f"kernels/{named.name}.md"] = render(_kernel_page(named, findings, file))
        rows.append([[Link(named.name, f"kernels/{named.name}.md")], [named.description], [findings.verdict]])
    return files | {"algebra.md": render(_algebra_page()), "README.md": render(_front_page(rows))}


def _general_claim(named: Named) -> Claim:
    """With every parameter left free, in its usual range."""
    return read_claim(named.formula, str(named().domain), named.ranges)


def _kernel_page(named: Named, findings: Findings, file: str) -> Document:
    others = [alias for alias, usual in ALIASES.items() if usual == named.name]
    opening = [Heading(named.name, 1), Paragraph([named.description, *(f" It is also called {a}." for a in others)])]
    body = report(findings, math.inf)
    return replace(body, blocks=[*opening, *body.blocks, evidence_note("evidence", file)])


def _bullets(texts: Iterable[str]) -> Bullets:
    return Bullets([prose(text, "") for text in texts])


def _front_page(kernels: list[list[Text]]) -> Document:
    blocks: list[Block] = [Heading("Handbook of proofs", 1), *paragraphs(GENERAL["introduction"], "")]
    blocks += [Heading("Terms"), _bullets(GENERAL["terms"])]
    blocks += [Heading("Theorems used without proof"), _bullets(GENERAL["theorems"]), *rule_index(entries())]
    blocks += [Heading("Named kernels"), Table([["Kernel"], ["Description"], ["Verdict"]], kernels)]
    blocks += [Heading("Regenerating"), Paragraph(["Run ", Code("python proofs/generate.py"), "."])]
    return Document("Handbook", [*blocks, *paragraphs(GENERAL["regenerating"], "")])


def _algebra_page() -> Document:
    page = GENERAL["algebra"]

    def row(shown: Text, assume: str, reason: str) -> list[Text]:
        return [shown, [Code(assume)] if assume else [], prose(reason, "")]

    def section(title: str, key: str, subject: str, rows: list[list[Text]]) -> list[Block]:
        return [Heading(title), *paragraphs(page[key], ""), Table([[subject], ["Condition"], ["Reason"]], rows)]

    def read(text: str, assume: str) -> Expr:
        return parse(text, parse_assumptions(assume).callables)

    identities = [row([Equation(read(a, c), read(b, c))], c, why) for a, b, c, why in page["identities"]]
    facts = [row([read(fact, c)], c, why) for fact, c, why in page["facts"]]
    limits = [row([parse(f), " tends to ", parse(value)], c, why) for f, _, c, value, why in page["table"]]
    blocks = [Heading("The algebra behind the rules", 1), *paragraphs(page["introduction"], "")]
    blocks += section("Identities of the normal form", "normal_form", "Identity", identities)
    blocks += section("Signs", "signs", "Fact", facts)
    return Document("Algebra", [*blocks, *section("Limits", "limits", "Example", limits)])


def generated_files() -> list[Path]:
    return [path for pattern in ("**/*.md", "evidence/*") for path in HOME.glob(pattern)]


def main() -> None:
    files = handbook(_stored_or_found)
    for path in set(generated_files()) - {HOME / name for name in files}:
        path.unlink()
    for name, text in files.items():
        path = HOME / name
        if not (path.exists() and path.read_text(encoding="utf-8") == text):
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()

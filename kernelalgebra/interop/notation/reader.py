"""Text to a Kernel. Text in the core syntax keeps its core meaning, unless that would misread it."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import chain

from kernelalgebra.errors import FormulaError
from kernelalgebra.interop.notation.conditions import Stated, read_conditions
from kernelalgebra.interop.notation.inverses import with_inverses_named
from kernelalgebra.interop.notation.matching import matched, undecided_dimension
from kernelalgebra.interop.notation.names import Name, whole_name
from kernelalgebra.interop.notation.points import USUAL, Naming, mentioned, name_points
from kernelalgebra.interop.notation.sets import typed_domain
from kernelalgebra.interop.notation.spelling import plain
from kernelalgebra.interop.notation.statements import read_statement, undefined_distance
from kernelalgebra.kernels.catalogue import CATALOGUE
from kernelalgebra.kernels.kernel import Kernel
from kernelalgebra.language.assumptions import Assumptions, Declaration, parse_assumptions
from kernelalgebra.language.claim import default_domain
from kernelalgebra.language.domains import Domain
from kernelalgebra.language.parser import NestedTooDeeply, parse
from kernelalgebra.language.tree import RESERVED, E, Expr, X, Y, contains, name, subterms

_DISTANCES = ("r", "tau", "dist", "distance", "r2", "sqdist")


def read_assumptions(text: str, domain: Domain | None, declared: Assumptions) -> Stated:
    """`declared` holds the declarations that were made elsewhere."""
    try:
        return Stated(parse_assumptions(text, declared.callables))
    except FormulaError:
        return read_conditions([plain(text)], domain, declared)


def read_text(text: str, domain: Domain | None, assume: str) -> Kernel:
    stated = read_assumptions(assume, domain, Assumptions())
    if found := _literally(text, _with_ranges(stated)):
        return assembled(*found, domain, stated)
    statement = read_statement(plain(text))
    if statement.clauses:
        more = read_conditions(statement.clauses, domain, stated.assumptions)
        stated = Stated(stated.assumptions & more.assumptions, stated.sets | more.sets, stated.notes + more.notes)
    from kernelalgebra.interop.notation.typed import read_formula  # imports lark, which core text never needs

    statement, stated = with_inverses_named(statement, stated)
    points = statement.points or USUAL
    written, notes = typed_domain(statement.domain.text, of_pairs=True) if statement.domain else (None, [])
    known = domain or written or stated.sets.get(str(points[0]))
    formula, naming = read_formula(statement, known, _with_ranges(stated))
    if written:
        stated = Stated(stated.assumptions, {str(naming.points[1]): written} | stated.sets, stated.notes + notes)
    if clash := [word for word in map(str, statement.definitions) if word in mentioned(_with_ranges(stated))]:
        raise FormulaError(f"{clash[0]} is defined in the formula, so the assumptions cannot constrain it")
    return assembled(formula, naming, domain, stated)


def _with_ranges(stated: Stated, skipped: tuple[str, ...] = ("x", "y")) -> Assumptions:
    """With the sets that parameters lie in as conditions."""
    assumptions = stated.assumptions
    for symbol, points in stated.sets.items():
        if symbol not in skipped:
            vector = () if points.dimension == 1 else (Declaration("vector", symbol, points.dimension),)
            assumptions &= Assumptions(tuple(points.conditions(name(symbol))), vector)
    return assumptions


def _literally(text: str, assumptions: Assumptions) -> tuple[Expr, Naming] | None:
    try:
        formula = parse(text, assumptions.callables)
    except NestedTooDeeply:
        raise
    except FormulaError:
        return None
    words = {symbol: whole_name(symbol) for symbol in formula.names}
    if any(word is None and re.match(r"\w_\w+[xy]", symbol) for symbol, word in words.items()):
        return None
    naming = name_points([word for symbol, word in words.items() if word and str(word) == symbol], assumptions, "core")
    spaced = re.search(r"\bgamma\s+\(", text)
    # With gamma > 0 assumed, gamma(x - y)^2 is a product.
    is_factor = "gamma" in naming.known - formula.names and contains(formula, "gamma")
    if (
        spaced
        or is_factor
        or any(_is_other_notation(term, naming) for term in subterms(formula))
        or not naming.is_literal()
    ):
        return None
    if any(term.op == "gamma" and term.args[0] in (X - Y, Y - X) for term in subterms(formula)):
        naming.notes.append("gamma(...) is the Gamma function: write gamma*(...) for a product")
    return formula, naming


def _is_other_notation(term: Expr, naming: Naming) -> bool:
    """x^T, x^t*y and x @ y parse in the core syntax, but not as what they mean."""
    if term.op == "matmul":
        return bool(term.args[0].points)
    if term.op == "pow" and re.fullmatch("T(?:[A-Z]?[xyz])?", str(term.args[1].value)):
        return bool(term.args[0].points) and term.args[1].value not in naming.known
    rows = [X ** name("t"), Y ** name("t")]
    return term.op == "mul" and any(a in rows and b in (X, Y) for a, b in zip(term.args, term.args[1:], strict=False))


def assembled(formula: Expr, naming: Naming, domain: Domain | None, stated: Stated) -> Kernel:
    """A kernel from a formula in x and y, and from assumptions that still use the names as they were written."""
    notes = [*naming.notes, *stated.notes]
    distances = [word for word in _DISTANCES if word in formula.names and word not in naming.known]
    if distances and not formula.points and formula.op != "name":
        raise undefined_distance(distances[0])
    _require_no_kernel_name(formula, naming)
    exponents = (term.args[-1] for term in subterms(formula) if term.op == "exp" or term.args[:1] == (E,))
    if units := sorted({"i", "j"}.intersection(chain(*(term.names for term in exponents))) - naming.known):
        if naming.style != "core":
            raise FormulaError(
                f"{units[0]} is ambiguous: a kernel is real here, so for the imaginary unit write the real part with "
                f"cos, and for a parameter mention {units[0]} in the assumptions"
            )
        notes.append(f"{units[0]} is read as a real parameter, not as the imaginary unit")
    missing = [str(word) for word, point in zip(naming.points, "xy", strict=True) if point not in formula.points]
    if missing and formula.names - RESERVED:
        notes.append(
            f"the formula does not mention {' or '.join(missing)}, and its other names are read as parameters; "
            "a header such as k(s, t) = names other points"
        )
    kernel = with_assumptions(Kernel(formula, domain), naming, stated)
    numbered = [word for word in sorted(naming.names) if word.sub.isdigit() and naming.coordinate(word)]
    if kernel.unbound_claim.domain.dimension == 1 and numbered and any(naming.bare):
        raise FormulaError(
            f"{numbered[0]} is ambiguous: as a coordinate it is the point itself, which is a number here. "
            "Give a parameter another name"
        )
    return replace(kernel, notes=tuple(dict.fromkeys([*notes, *kernel.notes])))


def _require_no_kernel_name(formula: Expr, naming: Naming) -> None:
    """The word rbf alone would be a constant kernel."""
    if formula.op != "name" or formula.value in (*naming.known, "constant", "delta"):
        return
    for label, named in CATALOGUE.items():
        if label.lower() == formula.value.lower():
            raise FormulaError(
                f"{formula} is ambiguous: in a formula it is a parameter. For the named kernel write {named.formula}, "
                f"or in Python {label}()"
            )


def with_assumptions(kernel: Kernel, naming: Naming, stated: Stated) -> Kernel:
    points = tuple(map(str, naming.points))
    domains = {stated.sets[point] for point in points if point in stated.sets}
    if len(domains) > 1:
        raise FormulaError(f"both points must lie in one domain, not in {' and '.join(sorted(map(str, domains)))}")
    added = _with_ranges(stated, points)
    notes: list[str] = []
    conditions = matched(list(map(naming.resolved, added.conditions)), kernel.formula, notes)
    assumptions = kernel.assumptions & Assumptions(tuple(conditions), added.declarations)
    if kernel.domain and domains - {kernel.domain}:
        notes.append(f"the domain {kernel.domain} replaces {domains.pop()}, which the text gives")
    domain = kernel.domain or next(iter(domains), None)
    if domain is None and undecided_dimension(assumptions):
        domain = default_domain(kernel.formula, Assumptions((), assumptions.declarations))
    return replace(kernel, domain=domain, assumptions=assumptions, notes=(*kernel.notes, *notes))


def adding_assumptions(kernel: Kernel, assume: str) -> Kernel:
    """For a kernel that was not read from text, whose own names all stay parameters."""
    stated = read_assumptions(assume, kernel.domain, kernel.assumptions)
    naming = Naming(USUAL, [*USUAL, *map(Name, kernel.formula.names)], kernel.assumptions, "core")
    naming.known |= kernel.formula.names
    extended = with_assumptions(kernel, naming, stated)
    return replace(extended, notes=(*extended.notes, *stated.notes))

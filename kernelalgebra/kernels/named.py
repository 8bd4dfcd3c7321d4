"""A named kernel: a formula with its parameters, their usual ranges, and a domain."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from kernelalgebra.errors import DataError
from kernelalgebra.kernels.constants import is_constant, truth
from kernelalgebra.kernels.kernel import Kernel
from kernelalgebra.kernels.substitution import fresh_names, put_constants, renamed, renamed_assumptions
from kernelalgebra.kernels.values import broken_conditions, read_operand, read_value
from kernelalgebra.language.assumptions import Assumptions, Declaration, parse_assumptions
from kernelalgebra.language.domains import Domain, parse_domain
from kernelalgebra.language.parser import parse
from kernelalgebra.language.tree import POINTS, RESERVED, Expr, name


@dataclass(frozen=True, eq=False)
class Named:
    """Call it with numbers, names or formulas for the parameters, and optionally another `domain`."""

    name: str
    description: str
    formula: str
    # Each parameter in order, with its default.
    examples: Mapping[str, object] = field(default_factory=dict)
    ranges: str = ""
    # None for the row numbers of the kernel's one matrix.
    domain: str | None = "R^d"
    # The parameters that may have an entry for each column, and the formula then, if it differs.
    columns: tuple[str, ...] = ()
    column_formula: str = ""
    # Degrees and orders have no derivative, so their values are written into the formula.
    structural: tuple[str, ...] = ()
    # Kernels with a cheaper formula, by the value of the one structural parameter.
    closed_forms: Mapping[float, Named] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "__doc__", f"{self.description}\n\n{self.formula}")

    def __repr__(self) -> str:
        return f"{self.name}{self.__signature__}"

    @cached_property
    def __signature__(self) -> inspect.Signature:
        slot = inspect.Parameter
        slots = [slot(key, slot.POSITIONAL_OR_KEYWORD, default=value) for key, value in self.examples.items()]
        return inspect.Signature([*slots, slot("domain", slot.KEYWORD_ONLY, default=None)])

    @cached_property
    def _assumptions(self) -> Assumptions:
        return parse_assumptions(self.ranges)

    def __call__(self, *args: object, **kwargs: object) -> Kernel:
        try:
            call = self.__signature__.bind(*args, **kwargs)
        except TypeError as error:
            raise TypeError(f"{self!r}: {error}") from None
        call.apply_defaults()
        given = dict(call.arguments)
        domain = given.pop("domain")
        written = {key: read_operand(value, [], key) for key, value in given.items()}
        for order in (written[key].value for key in self.structural if written[key].value in self.closed_forms):
            rest = {key: value for key, value in given.items() if key not in self.structural}
            return self.closed_forms[order](**rest, domain=domain)
        return self._built(written, parse_domain(domain) if domain else self._usual_domain(written))

    def _usual_domain(self, written: dict[str, Expr]) -> Domain:
        if self.domain:
            return parse_domain(self.domain)
        rows = len(next(iter(written.values())).args) or 2
        return parse_domain("{" + ",".join(map(str, range(rows))) + "}")

    def _built(self, written: dict[str, Expr], domain: Domain) -> Kernel:
        kinds = {key: self._kind(key, value) for key, value in written.items()}
        vectors = [key for key in self.columns if kinds[key] == "vector"]
        assumptions = self._assumptions & Assumptions((), tuple(Declaration("vector", key) for key in vectors))
        formula = parse((vectors and self.column_formula) or self.formula, assumptions.callables)

        # A parameter takes the name that it is given, and otherwise stays clear of the user's names.
        theirs = frozenset().union(*(value.names for value in written.values())) - RESERVED
        aliases = {key: value.value for key, value in written.items() if value.op == "name" and value.value in theirs}
        names = aliases | fresh_names(theirs.intersection(written).difference(aliases), {*theirs, *written})
        formula, assumptions = renamed(formula, names), renamed_assumptions(assumptions, names)

        values, inlined, functions = {}, {}, {}
        for key in (key for key in written if key not in aliases):
            value, symbol = written[key], names.get(key, key)
            if kinds[key] == "function":
                functions[symbol] = value
            elif value.names & POINTS:
                raise DataError(f"{key} of {self.name} cannot depend on the points, as {value} does")
            elif key in self.structural or not is_constant(value):
                inlined[name(symbol)] = value
                domain = domain.with_dimension(len(value.args)) if key in vectors else domain
            else:
                values[symbol] = read_value(key, value, kinds[key])

        # A value outside the usual range drops that range: it builds a candidate for `check` to judge.
        broken = broken_conditions(assumptions, values)
        conditions = (put_constants(c, inlined) for c in assumptions.conditions if c not in broken)
        assumptions = Assumptions(
            tuple(condition for condition in conditions if truth(condition) is None),
            tuple(declared for declared in assumptions.declarations if name(declared.name) not in inlined),
        )
        built = Kernel(put_constants(formula, inlined), domain, assumptions, values)
        return built.bind(**functions) if functions else built

    def _kind(self, key: str, value: Expr) -> str | None:
        kind = self._assumptions.kind(key)
        if kind is None and value.op == "list":
            if key not in self.columns:
                raise DataError(f"{key} of {self.name} is one number, not an array")
            return "vector"
        return kind

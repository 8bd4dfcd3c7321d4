"""Random trees, on which whatever the algebra claims must agree with the reference evaluator.

python -m tests.algebra.differential FIRST_SEED COUNT
"""

import random
from contextlib import suppress

from kernelalgebra.algebra.budget import OutOfTime, Undecided, time_limit
from kernelalgebra.algebra.context import Context
from kernelalgebra.algebra.derivative import derivative
from kernelalgebra.algebra.singularities import with_limits
from kernelalgebra.errors import FormulaError
from kernelalgebra.language.claim import read_claim
from kernelalgebra.language.parser import parse
from kernelalgebra.language.tree import ZERO, name, node, substitute, subterms, swap
from tests import samples
from tests.algebra.form_values import count, value_of
from tests.reference import CLOSE, Sample, Undefined, Unreliable, mp
from tests.seeds import run_seeds


def listed(text):
    return [part.strip() for part in text.split(";")]


LINES = listed("R; R; [0,1]; (0,1); [0,inf); (0,inf); [-1,1]; (-inf,0]; (-inf,0); Z; N0; N+; {0,1}; {-1,1}; [0,pi]")
SPACES = listed(
    """R^d; R^d; R^2; R^3; R^12; [0,1]^d; (0,inf)^d; Z^d; {0,1}^d; S^1; S^2; S^d; B^d; B^2; simplex^d; simplex^2;
    R^d x [0,inf); (0,1) x R^d x (-inf,0) x N+; S^d x (0,inf); R x {0,1,2}; (0,inf)^5 x (-inf,0)^6; N+ x B^d"""
)
ASSUMPTIONS = listed(
    """a > 0; a >= 0; a < 0; a <= 0; a != 0; 0 <= a <= 1; integer(a); integer(a), a >= 0; b > 0; b >= 0; b <= 0; b >= 1;
    integer(b); a < b; a*b > 0; a*b == 0; a + b == 1; a^2 + b^2 <= 2; a == 0 or b == 1; not integer(a); abs(b) < 1;
    sqrt(a) > b; x > 0; x != 0; norm(x) > 0; norm(x) <= 1; sum(x) == 1; x[0] >= a; sum(x) > b; x[-1] < 0; dim >= 2;
    integer(2*a); a/b >= 1; log(a) <= 0; l > 0; l <= 0; f(x) > 0; k(x, x) > 0; sum(x) == a; dim == 2; integer(x)"""
)
DECLARED = "function(f), function(g, R^m), kernel(k), vector(l), matrix(A), psd(B)"
LEAVES = listed("x; x; x; y; y; x - y; x*y; x + y; a; a; b; 0; 1; -1; 2; 1/2; -2; 3; 3/2; pi; e; pi/2; dim")
RARE_LEAVES = listed("l; f(x); f(y); g(x); g(y); k(x, y); k(x, x); noise(1); A @ x; B @ y; dot(x, B @ y); m")
ARITHMETIC = listed("U + V; U - V; U*V; U/V; -U; U^2; U^3; 1/U; U^(-2); U*V + W; U*(V - W); 1 - U; 1 + U^2; U - 1")
POWERS = listed(
    """sqrt(U); abs(U); U^V; U^a; U^(1/3); U^(3/2); U^(-1/2); abs(U)^V; (-1)^U; 0^U; exp(U); log(U); sign(U); min(U, V);
    max(U, V); sqrt(U^2*V); sqrt(U*V); (U^2)^V; (U^V)^W; U^(V + W); (U*V)^W; log(U*V); log(U^2); log(abs(U)); U^(2*a);
    exp(V*log(U)); abs(U*V); abs(U) - U; sign(U)*U; max(U, 0)^V; sqrt(U/V); abs(U)/U; (-U)^V; sqrt(-U)"""
)
SPECIAL = listed(
    """sin(U); cos(U); tan(U); cos(pi*U); sin(pi*U/2); sin(U)*cos(V); cos(abs(U)); acos(U); asin(U); cos(acos(U)/2);
    sin(3*acos(U) + V); acos(cos(U)); acos(sqrt(U)); atan(U); asinh(U); erf(U); erfc(U); sinh(U); cosh(U); tanh(U);
    gamma(U); gamma(U + 2); factorial(U); beta(U, V); binomial(U, V); gcd(U, V); lcm(U, V); floor(U); floor(U/2);
    besselj(U, V); besseli(a, U); besselk(1/2, U); sin(2*U) - sin(U); integer(U); cos(U + pi/4); sin(U - pi/3);
    besselj(1/2, U); besselj(5/2, U)"""
)
BRANCHES = listed(
    """U > V; U == V; U <= 0; U != 0; (U > 0) or (V > 0); not U; U and V; where(U > 0, V, W); where(U > 0, log(U), V);
    where(U == 0, V, 1/U); where(U == V, U - W, V); where(U >= 0, sqrt(U), sqrt(-U)); where(U, abs(V), sign(U));
    where(U < V, abs(U - V), min(U, W)); where(U > 0 and V > 0, sqrt(U*V), W); where(integer(U), (-1)^U, V);
    where(U > 0, sum(abs(U)), 0); where(U == 0, sum(U*V), V); where(U > 0, log(sum(U)), 1); where(U == V, W, 0);
    where(U == U[0], sum(U) + U[-1], V); where(U > 0 or V > 0, abs(U), 0); delta(U, V);
    where(U < V, U, V); where(U >= V, W + 2*(V - U), W)"""
)
VECTORS = listed(
    """sum(U); sum(U); sum(U*V); dot(U, V); norm(U); norm(U)^2; norm(U, 1); norm(U, inf); norm(U, V); prod(U); U[0];
    U[1]; U[-1]; U[-2]; U[1:]; U[:-1]; U[1:-1]; U[:2]; U[-2:]; U[1:]*V[:-1]; sum(U[1:]); sum(U[:-1]*V[1:]); prod(U[1:]);
    U/norm(U); U - sum(U)/dim; [U, V]; [U, V, W][1:]; f(U); k(U, V); A @ U; dot(U, B @ V); B[U, V]; sum(1 + 0*U);
    [[1, 2], [a, b]] @ U; [[1, 2], [a, b]][U, V]; sum(U) - U[0]; sum(U^2)*sum(V^2) - dot(U, V)^2; g(U)[0]"""
)
QUOTIENTS = listed(
    """sin(U)/U; (1 - cos(U))/U^2; U/V; U*V/(U + V); U^2/abs(U); abs(U)/U; U*log(U); U^2*log(abs(U)); U*log(U/V);
    (exp(U) - 1)/U; (exp(U) - exp(V))/(U - V); (U - V)/(log(U) - log(V)); U^a*besselk(a, U); besselj(a, U)/U^a;
    U*besselk(1, 2*U); sin(a*U)/U; sin(U)/sin(2*U); U^a/U; U^2/(U^2 + V^2); U^2*V^2/(U^2 + V^2); W*sin(U)/U;
    sin(U)/(U*V); tanh(U)/sqrt(U); sqrt(U)/U^(1/2); (U - V)^2/(U + V); sin(norm(U))/norm(U); U/norm(U);
    (U + sin(pi*U))/U; abs(U)^abs(V)*sin(U)/U; (U^a - V^a)/(U - V); abs(U)/U^2; besseli(1, U)/U; log(1 + U)/U;
    sin(3*U)/sin(U); sin(2*pi*U)^2/sin(pi*U)^2; U*log(V/U); (exp(U*V) - 1)/(U*V); log(U)/(U - 1); sin(U*V)/(U*V)"""
)
RELATIONS = (">", ">=", "<", "<=", "!=", "==")
STEPS = ("sign", "floor", "delta", "integer", "gcd", "lcm", "entry", "noise", "and", "or", "not", *RELATIONS)


class Disagreement(Exception):
    """The algebra claimed something that a sample refutes."""


class Trial:
    """One random context, and a pool of trees that were proved defined in it."""

    def __init__(self, seed, tally):
        self.rng = rng = random.Random(seed)
        self.seed, self.tally = seed, tally
        while True:
            self.on_line = rng.random() < 0.5
            assume = ", ".join([DECLARED, *rng.sample(ASSUMPTIONS, rng.randrange(4))])
            formula = "a + b" + ("" if self.on_line else rng.choice(["", "", " + x[1]", " + x[0] + x[-2]"]))
            with suppress(FormulaError, LookupError):
                self.claim = read_claim(formula, rng.choice(LINES if self.on_line else SPACES), assume)
                self.samples = samples.pairs(rng, self.claim, 16)
                break
        self.context = Context.of(self.claim, rng.choice([None, None, (1, 0), (1, 1), (0, 2), (3, 2)]))
        self.pool = [self.read(text) for text in LEAVES + rng.sample(RARE_LEAVES, 2)]

    def read(self, text):
        return parse(text, self.claim.assumptions.callables)

    def draw(self, templates):
        """Recent trees are preferred, so that the pool grows in depth."""
        choices = [self.rng.choice(self.pool[-8:] if self.rng.random() < 0.4 else self.pool) for _ in "UVW"]
        tree = substitute(self.read(self.rng.choice(templates)), dict(zip(map(name, "UVW"), choices, strict=True)))
        return swap(tree) if self.rng.random() < 0.1 else tree

    def confirm(self, what, expr, test):
        self.tally[what] += 1
        for sample in self.samples:
            try:
                agrees = test(sample)
            except Unreliable:
                continue
            except Undefined:
                agrees = False
            if not agrees:
                shown = {key: mp.nstr(sample.values[key], 4) for key in "xyabl"}
                place = f"on {self.claim.domain} with {self.claim.assumptions}, cuts {self.context.cuts}"
                raise Disagreement(f"seed {self.seed}: {what} of {expr} {place}, at {shown}")

    def attempt(self, step):
        with suppress(Undecided, FormulaError, OutOfTime), time_limit(0.5):
            step()

    def grow(self):
        groups = [ARITHMETIC, ARITHMETIC, POWERS, POWERS, SPECIAL, BRANCHES] + [VECTORS] * (0 if self.on_line else 3)
        expr = self.draw(self.rng.choice([*groups, VECTORS]))
        self.context.require_defined(expr)
        self.confirm("definedness", expr, lambda sample: sample(expr))
        if sum(1 for _ in subterms(expr)) < 25:
            self.pool.append(expr)
        self.check_form(expr)
        self.check_conditions(expr)
        if self.on_line:
            self.check_derivative(expr)

    def check_form(self, expr):
        for at, length in self.context.coordinates(expr):
            form, signs = self.context.form(expr, at), self.context.signs

            def values(sample, at=at, length=length):
                start = at.front if length else at or 0
                return [sample(expr)[start + i] for i in range(count(sample, length))]

            def same(sample, form=form, values=values):
                return all(abs(value_of(form, sample, i) - v) < 1e-30 for i, v in enumerate(values(sample)))

            self.confirm("normal form", expr, same)
            for bounds in (signs.of(form), signs.of_tree(expr, at)):
                self.confirm("bounds", expr, lambda s, b=bounds, values=values: all(_within(v, b) for v in values(s)))

    def check_conditions(self, expr):
        other = self.rng.choice(self.pool)
        conditions = [node(op, expr, ZERO) for op in self.rng.sample(RELATIONS, 3)]
        conditions += [node("integer", expr), node("not", node("integer", expr))]
        conditions += [node(op, expr, other) for op in self.rng.sample(RELATIONS, 2)]
        conditions += [node(self.rng.choice(RELATIONS), expr, arg) for arg in expr.args[:1] if arg in self.pool]
        for condition in conditions:
            if self.context.holds(condition):
                self.confirm("truth", condition, lambda sample, condition=condition: all(sample(condition)))

    def check_derivative(self, expr):
        slope, step = derivative(expr), mp.mpf(10) ** -60

        def agrees(sample):
            sample(expr)  # A huge constant term would drown the difference.
            try:
                claimed, here = sample(slope)[0], Sample(sample.values, snapping=False)(expr)[0]
                moved = Sample(sample.values | {"x": [sample.values["x"][0] + step]}, snapping=False)(expr)[0]
            except Undefined:
                return True
            return abs((moved - here) / step - claimed) < 1e-3 * (1 + abs(claimed))

        self.confirm("derivative", expr, agrees)

    def check_limit(self):
        expr = self.draw(QUOTIENTS)
        self.context.shapes(expr)
        filled = with_limits(expr, self.context)
        self.context.require_defined(filled)
        if filled is not expr:
            self.confirm("limit", expr, lambda sample: self.tends_to(expr, filled, sample))

    def tends_to(self, expr, filled, sample):
        """Along a path towards other admitted points, on which the tree as written is defined."""
        value, towards = sample(filled), self.rng.choice(self.samples).values
        with suppress(Undefined):
            return all(abs(a - b) < CLOSE for a, b in zip(sample(expr), value, strict=True))
        curved = any(block.curved for block in self.claim.domain.blocks)
        if curved or self.context.confinement or towards["dim"] != sample.values["dim"]:
            return True
        with suppress(Undefined), mp.workdps(500):
            step = mp.mpf(10) ** -70
            moved = {p: [u + step * (v - u) for u, v in zip(sample.values[p], towards[p], strict=True)] for p in "xy"}
            near = Sample(sample.values | moved, snapping=False)(expr)
            return all(abs(a - b) < 1e-3 * (1 + abs(b)) for a, b in zip(near, value, strict=True))
        return True


def _within(value, bounds):
    """Rounding is allowed for at a closed end. An open one is tested only where the value is exact."""
    low, high = (end if isinstance(end, float) else mp.mpf(end.numerator) / end.denominator for end in bounds[:2])
    excluded = [
        end for end, is_open in ((low, bounds.low_open), (high, bounds.high_open), (0, bounds.skips_zero)) if is_open
    ]
    return low - CLOSE <= value <= high + CLOSE and value not in excluded


def run(seed, tally, trees=40):
    trial = Trial(seed, tally)
    for _ in range(trees):
        trial.attempt(trial.grow)
    trial.pool = [tree for tree in trial.pool if tree.depth < 5 and not any(t.op in STEPS for t in subterms(tree))]
    trial.pool += [trial.read(text) for text in LEAVES[:8] + ["norm(x - y)"]]
    for _ in range(trees // 2):
        trial.attempt(trial.check_limit)


if __name__ == "__main__":
    run_seeds(run)

"""The value of a normal form at a sample, from the stated meaning of each kind of atom."""

from kernelalgebra.algebra.forms import Window
from tests.reference import mp


def _place(position, generic):
    return position.front + generic if isinstance(position, Window) else position or 0


def count(sample, length):
    if length is None:
        return 1
    return length.offset + (int(sample.values[length.symbol][0]) if length.symbol else 0)


def value_of(form, sample, generic=None):
    """`generic` is how far along its window the generic coordinate is."""
    terms = []
    for monomial, c in form.terms.items():
        factors = (_raised(sample, _atom(atom, sample, generic), exponent) for atom, exponent in monomial)
        terms.append(mp.fprod(factors) * c.numerator / c.denominator)
    return sample.applied("add", *terms)


def _raised(sample, value, exponent):
    return value if exponent == 1 else sample.applied("pow", value, mp.mpf(exponent.numerator) / exponent.denominator)


def _each(form, sample, length):
    return [value_of(form, sample, i) for i in range(count(sample, length))]


def _atom(atom, sample, generic):
    kind, args, value = atom.kind, atom.args, atom.value
    match kind:
        case "name":
            return +mp.pi if value[0] == "pi" else sample.values[value[0]][_place(value[1], generic)]
        case "noise":
            return mp.mpf(sample.same_index)
        case "where":
            return value_of(args[1 if value_of(args[0], sample, generic) else 2], sample, generic)
        case "sum" | "prod" | "maxnorm":
            terms = _each(args[0], sample, value[0])
            return sample.settled({"sum": mp.fsum, "prod": mp.fprod, "maxnorm": lambda v: max([0, *v])}[kind](terms))
        case "apply":
            forms = iter(args)
            vectors = [[v for _, length in layout for v in _each(next(forms), sample, length)] for layout in value[2]]
            return sample.settled(sample.values[value[0]](*vectors)[_place(value[1], generic)])
        case "linear":
            op, (position, length), whole = value[2]
            matrix, size = sample.values[f"sqrtm({value[0]})" if op == "sqrtm" else value[0]], count(sample, whole)
            row = _place(value[1], generic) % size
            terms = _each(args[0], sample, length)
            return sample.settled(mp.fsum(matrix[row][_place(position, i) % size] * v for i, v in enumerate(terms)))
    inner = [value_of(arg, sample, generic) for arg in args]
    if kind == "entry":
        return mp.mpf(sample.values[value[0]][int(inner[0])][int(inner[1])])
    return inner[0] if kind == "base" else sample.applied(kind, *inner)

"""GPyTorch's scalar-valued kernels as formulas."""

from __future__ import annotations

import copy
import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import gpytorch
import numpy as np
import torch
from gpytorch import kernels

from kernelalgebra.errors import FormulaError
from kernelalgebra.interop.constants import exact
from kernelalgebra.interop.hyperparameters import Hyperparameters, UnknownClass, constants, entry_for, matern
from kernelalgebra.kernels.kernel import Kernel
from kernelalgebra.language.assumptions import Declaration
from kernelalgebra.language.domains import Domain, parse_domain
from kernelalgebra.language.functions import absolute, cos, dot, exp, maximum, norm, sin, sqrt, total, where
from kernelalgebra.language.tree import DIM, PI, Expr, X, add, equals, mul, node, number, swap
from kernelalgebra.numeric.arrays import Array

_MAX_INTERACTIONS = 2_000
_VARIANCE_FLOOR = exact(1e-8)


@dataclass(frozen=True)
class _Inputs:
    """What a kernel sees of x: vectors laid end to end. It sees the same of y."""

    parts: tuple[Expr, ...] = (X,)
    # The columns of x that they are, after a selection.
    columns: tuple[int, ...] | None = None
    # Whether each coordinate is a point of its own, so that the value is a vector.
    separately: bool = False

    def sum(self, term: Callable[[Expr, Expr], Expr]) -> Expr:
        terms = [term(part, swap(part)) for part in self.parts]
        return add(*(terms if self.separately else map(total, terms)))

    def distance(self, scale: Expr, per_column: bool) -> Expr:
        if len(self.parts) > 1:
            return sqrt(self.sum(lambda x, y: ((x - y) / scale) ** 2))
        size, difference = absolute if self.separately else norm, self.x - swap(self.x)
        return size(difference / scale) if per_column else size(difference) / scale

    def dot(self) -> Expr:
        return self.sum(mul) if self.separately else add(*(dot(part, swap(part)) for part in self.parts))

    @property
    def x(self) -> Expr:
        if len(self.parts) > 1:
            raise FormulaError("the base of an ArcKernel must depend on a distance or a dot product, with one scale")
        return self.parts[0]


def _part(vector: Expr, places: list[int]) -> Expr:
    if len(places) > 1 and places == list(range(places[0], places[-1] + 1)):
        return node("slice", vector, value=(places[0], places[-1] + 1))
    parts = [node("index", vector, value=place) for place in places]
    return parts[0] if len(parts) == 1 else node("list", *parts)


class _Reader(Hyperparameters):
    def __init__(self, subject: str, domain: Domain | None) -> None:
        super().__init__(subject, domain)
        self._symbols: dict[tuple[int, str, int | None], Expr] = {}
        self._adapters: list[tuple[Any, Callable[[Array], Array]]] = []
        self._tasks: dict[int, int] = {}
        self._columns_used = self._multiple = 1

    def read(self, kernel: Any, inputs: _Inputs, selects: bool = True) -> Expr:
        formula = entry_for(kernel, _FORMULAS)
        if len(kernel.batch_shape):
            raise FormulaError(f"{type(kernel).__name__} is a batch of kernels: check one of them, such as k[0]")
        if selects and kernel.active_dims is not None:
            places = kernel.active_dims.reshape(-1).tolist()
            if inputs.x is not X and inputs.columns is None:
                raise FormulaError(f"{type(kernel).__name__} selects among the columns of an embedding")
            columns = places if inputs.columns is None else [inputs.columns[place] for place in places]
            self._columns_used = max(self._columns_used, max(columns) + 1)
            inputs = replace(inputs, parts=(_part(X, columns),), columns=tuple(columns))
        if kernel.ard_num_dims is not None:
            self.require_width(inputs, kernel.ard_num_dims)
        return formula(self, kernel, inputs)

    def require_width(self, inputs: _Inputs, width: int) -> None:
        if inputs.parts == (X,):
            self.require_dimension(width, f"it has parameters for {width} column(s)")
        elif inputs.columns and len(inputs.columns) != width:
            raise FormulaError(f"{self.subject} selects {len(inputs.columns)} column(s) but has parameters for {width}")

    def width(self, inputs: _Inputs) -> int | None:
        each = len(inputs.columns) if inputs.columns else self.dimension
        return each and each * len(inputs.parts)

    def parameter(self, kernel: Any, label: str, place: int | None = None) -> Expr:
        """`place` picks a row. A module that is used twice has one parameter."""
        key = (id(kernel), label, place)
        if key not in self._symbols:
            value, constraint = getattr(kernel, label).detach().numpy(), getattr(kernel, f"raw_{label}_constraint")
            ends = (constraint.lower_bound.numpy(), constraint.upper_bound.numpy())
            low, high = (
                np.broadcast_to(end, value.shape) for end in (ends if constraint.enforced else (-np.inf, np.inf))
            )
            if place is not None:
                value, low, high = value[place], low[place], high[place]
            if getattr(kernel, f"raw_{label}").requires_grad:
                self._symbols[key] = self.tunable(label, value, _as_typed(low), _as_typed(high), closed=False)
            else:
                self._symbols[key] = self.fixed(value.flat[0] if np.ptp(value) == 0 else value)
        return self._symbols[key]

    def distance(self, kernel: Any, inputs: _Inputs) -> Expr:
        return inputs.distance(self.parameter(kernel, "lengthscale"), kernel.lengthscale.numel() > 1)

    def scale(self, kernel: Any, inputs: _Inputs) -> Expr:
        # It has copied its base's active_dims, and calls the base past the selection.
        return self.parameter(kernel, "outputscale") * self.read(kernel.base_kernel, inputs, selects=False)

    def rational_quadratic(self, kernel: Any, inputs: _Inputs) -> Expr:
        distance, alpha = self.distance(kernel, inputs), self.parameter(kernel, "alpha")
        return (1 + distance**2 / (2 * alpha)) ** -alpha

    def periodic(self, kernel: Any, inputs: _Inputs) -> Expr:
        scale, period = self.parameter(kernel, "lengthscale"), self.parameter(kernel, "period_length")
        return exp(-2 * inputs.sum(lambda x, y: sin(PI * (x - y) / period) ** 2 / scale))

    def linear(self, kernel: Any, inputs: _Inputs) -> Expr:
        variance = self.parameter(kernel, "variance")
        return inputs.sum(lambda x, y: variance * x * y) if kernel.variance.numel() > 1 else variance * inputs.dot()

    def piecewise_polynomial(self, kernel: Any, inputs: _Inputs) -> Expr:
        r, q, width = self.distance(kernel, inputs), kernel.q, self.width(inputs)
        j: Any = (width // 2 if width else node("floor", DIM * len(inputs.parts) / 2)) + (q + 1)
        # Some versions compute j + 4j + 3 where the documentation has j² + 4j + 3, so ask this one.
        square = j**2 if kernels.piecewise_polynomial_kernel._get_cov(1.0, 3, 2) == 14 else j
        polynomial: Expr = [
            number(1),
            1 + (j + 1) * r,
            1 + (j + 2) * r + (square + 4 * j + 3) * r**2 / 3,
            1 + (j + 3) * r + (6 * j**2 + 36 * j + 45) * r**2 / 15 + (j**3 + 9 * j**2 + 23 * j + 15) * r**3 / 15,
        ][q]
        support = node("pow", maximum(0, 1 - r), j + q if q else j)
        return support * polynomial if q else support

    def spectral_mixture(self, kernel: Any, inputs: _Inputs) -> Expr:
        t, terms = inputs.x - swap(inputs.x), []
        for place in range(kernel.num_mixtures):
            weight, scale, mean = (
                self.parameter(kernel, f"mixture_{k}", place) for k in ("weights", "scales", "means")
            )
            terms.append(weight * exp(-2 * PI**2 * (t * scale) ** 2) * cos(2 * PI * t * mean))
        return add(*terms) if inputs.separately or kernel.ard_num_dims == 1 else node("prod", add(*terms))

    def waves(self, kernel: Any, inputs: _Inputs, frequencies: Any, turn: Expr | None = None) -> Expr:
        """The mean of cos(w·(x − y)) over the rows w."""
        count, width = frequencies.shape
        self.require_width(inputs, width)
        self.notes.append(f"the frequencies of {type(kernel).__name__} are taken at their present values")
        phase = node(
            "matmul", constants(frequencies.detach().numpy()), inputs.x / self.parameter(kernel, "lengthscale")
        )
        phase = phase if turn is None else turn * phase
        return add(*(dot(wave(phase), wave(swap(phase))) for wave in (cos, sin))) / int(count)

    def random_features(self, kernel: Any, inputs: _Inputs) -> Expr:
        if not hasattr(kernel, "randn_weights"):
            raise FormulaError("RFFKernel has not drawn its frequencies yet: give it num_dims, or call it once")
        return self.waves(kernel, inputs, kernel.randn_weights.T)

    def index(self, kernel: Any, inputs: _Inputs) -> Expr:
        self.require_width(inputs, 1)
        matrix, symbol = kernel._eval_covar_matrix().detach().numpy(), self.fresh("B")
        self.values[symbol.value] = (matrix + matrix.T) / 2
        self.declarations.append(Declaration("psd", symbol.value))
        self._tasks[inputs.columns[0] if inputs.columns else 0] = len(matrix)
        self._adapt(inputs, lambda points: np.floor(abs(points) * 7919) % len(matrix))
        return node("entry", symbol, inputs.x, swap(inputs.x))

    def hamming(self, kernel: Any, inputs: _Inputs) -> Expr:
        letters, x = kernel.vocab_size, inputs.x
        alpha, beta = self.parameter(kernel, "alpha"), self.parameter(kernel, "beta")
        self.notes.append("HammingIMQKernel takes one-hot sequences, whose Hamming distance is norm(x - y)^2/2")
        self.conditions.append(equals(letters * dot(x, x), self.width(inputs) or DIM))
        self._multiple = letters if inputs.columns is None else self._multiple
        self._adapt(inputs, lambda p: np.eye(letters)[p.reshape(len(p), -1, letters).argmax(-1)].reshape(p.shape))
        return ((1 + alpha) / (alpha + norm(x - swap(x)) ** 2 / 2)) ** beta

    def symmetrized_kl(self, kernel: Any, inputs: _Inputs) -> Expr:
        if self.width(inputs) is None:
            self.require_dimension(2, "")
            self.notes.append("a point is one mean and one log variance; give a domain such as R^4 for more")
        columns = list(inputs.columns or range(self.dimension or 0))
        half, odd = divmod(len(columns), 2)
        if odd:
            raise FormulaError("GaussianSymmetrizedKLKernel takes means and log variances: an even number of columns")
        mean, u = _part(X, columns[:half]), _VARIANCE_FLOOR + exp(_part(X, columns[half:]))
        v, square = swap(u), (mean - swap(mean)) ** 2
        divergence = total((u / v + v / u + square / u + square / v) / 2 - 1)
        return exp(-divergence / self.parameter(kernel, "lengthscale"))

    def arc(self, kernel: Any, inputs: _Inputs) -> Expr:
        if getattr(kernel.delta_func, "__func__", None) is not kernels.ArcKernel.default_delta_func:
            raise UnknownClass("its ArcKernel has a delta_func of its own")
        radius = self.parameter(kernel, "radius")
        angle = PI * self.parameter(kernel, "angle") * inputs.x / self.parameter(kernel, "lengthscale")
        return self.read(kernel.base_kernel, replace(inputs, parts=(radius * sin(angle), radius * cos(angle))))

    def cylindrical(self, kernel: Any, inputs: _Inputs) -> Expr:
        x, eps = inputs.x, exact(kernel.eps)
        radius = norm(where(equals(x, 0), eps, x))
        self.conditions += [radius > 0, radius <= 1]
        self._adapt(inputs, lambda points: 0.99 * points / np.hypot(1, np.linalg.norm(points, axis=1, keepdims=True)))
        cosine = dot(x / radius, swap(x / radius))
        weights = [self.parameter(kernel, "angular_weights", place) for place in range(kernel.num_angular_weights)]
        angular = add(weights[0], *(weight * cosine**power for power, weight in enumerate(weights) if power))
        warped = 1 - (1 - radius ** self.parameter(kernel, "alpha") + eps) ** self.parameter(kernel, "beta")
        return self.read(kernel.radial_base_kernel, _Inputs((warped,), (0,))) * angular

    def spherical_linear(self, kernel: Any, inputs: _Inputs) -> Expr:
        low, high = kernel.bounds.double().numpy()
        self.require_width(inputs, len(low))
        self.notes.append("the scales and weights of SphericalLinearKernel are taken at their present values")
        with torch.no_grad():
            own = kernel.lengthscale.softmax(-1).sqrt() if kernel.normalize_lengthscale else kernel.lengthscale
            scale, (offset, slope) = own.numpy().ravel(), kernel.coeffs.tolist()
            overall = math.sqrt(kernel.glob_ls_fraction.item() * np.sum(((high - low) / (2 * scale)) ** 2))
        z = (inputs.x - self.fixed((low + high) / 2)) / self.fixed(np.broadcast_to(scale * overall, low.shape))
        around, up = 2 * z / (1 + dot(z, z)), (dot(z, z) - 1) / (1 + dot(z, z))
        return exact(offset) + exact(slope) * (dot(around, swap(around)) + up * swap(up))

    def per_coordinate(self, kernel: Any, inputs: _Inputs) -> Expr:
        self.require_width(inputs, kernel.num_dims)
        values = self.read(kernel.base_kernel, replace(inputs, separately=True))
        return values if values.points else values * inputs.x**0

    def newton_girard(self, kernel: Any, inputs: _Inputs) -> Expr:
        degrees = range(1, kernel.max_degree + 1)
        if sum(math.comb(kernel.num_dims, degree) for degree in degrees) > _MAX_INTERACTIONS:
            raise FormulaError(f"NewtonGirardAdditiveKernel has more than {_MAX_INTERACTIONS:,} interactions")
        # It sums in PyTorch's default precision, whatever its own.
        self.epsilon = torch.finfo(torch.get_default_dtype()).eps
        values = self.per_coordinate(kernel, inputs)
        each = [node("index", values, value=place) for place in range(kernel.num_dims)]
        sums = {degree: add(*itertools.starmap(mul, itertools.combinations(each, degree))) for degree in degrees}
        return add(*(mul(self.parameter(kernel, "outputscale", degree - 1), sums[degree]) for degree in degrees))

    def _adapt(self, inputs: _Inputs, change: Callable[[Array], Array]) -> None:
        self._adapters.append((list(inputs.columns) if inputs.columns else slice(None), change))

    def adapted(self, points: Array) -> Array:
        for columns, change in self._adapters:
            points[:, columns] = change(points[:, columns])
        return points

    def dimensions(self, kernel: Kernel) -> list[int]:
        dimensions = super().dimensions(kernel)
        return dimensions if self.dimension else [dimension * self._multiple for dimension in dimensions]

    def confirmed(self, formula: Expr, gram: Callable[[Any, Any], Any]) -> Kernel:
        if self._tasks and not self.given:
            self.dimension = self.dimension or self._columns_used
            tasks = {column: str(set(range(count))) for column, count in self._tasks.items()}
            self.default = parse_domain(" x ".join(tasks.get(column, "R") for column in range(self.dimension)))
        return super().confirmed(formula, gram)


def _as_typed(bounds: Array) -> Array:
    """Bounds are stored in single precision, where 0.1 is 0.10000000149."""
    single = bounds.astype(np.float32)
    return np.where(single == bounds, single.astype(str).astype(float), bounds)


def _refusing(reason: str) -> Callable[[_Reader, Any, _Inputs], Expr]:
    def refuse(_: _Reader, kernel: Any, __: _Inputs) -> Expr:
        raise FormulaError(f"GPyTorch's {type(kernel).__name__} {reason}")

    return refuse


_SEVERAL_OUTPUTS = _refusing("has several outputs for each point; only scalar-valued kernels are read")
_WRAPPER = _refusing("approximates or distributes its base kernel and has no closed form: check that base kernel")
_BY_NAME: dict[str, Callable[[_Reader, Any, _Inputs], Expr]] = {
    "AdditiveKernel": lambda reader, k, inputs: add(*(reader.read(part, inputs) for part in k.kernels)),
    "ProductKernel": lambda reader, k, inputs: mul(*(reader.read(part, inputs) for part in k.kernels)),
    "ScaleKernel": _Reader.scale,
    "ConstantKernel": lambda reader, k, _: reader.parameter(k, "constant"),
    "RBFKernel": lambda reader, k, inputs: exp(-(reader.distance(k, inputs) ** 2) / 2),
    "MaternKernel": lambda reader, k, inputs: matern(k.nu, reader.distance(k, inputs)),
    "RQKernel": _Reader.rational_quadratic,
    "PeriodicKernel": _Reader.periodic,
    "CosineKernel": lambda reader, k, inputs: cos(PI * inputs.distance(reader.parameter(k, "period_length"), False)),
    "LinearKernel": _Reader.linear,
    "PolynomialKernel": lambda reader, k, inputs: (inputs.dot() + reader.parameter(k, "offset")) ** exact(k.power),
    "PiecewisePolynomialKernel": _Reader.piecewise_polynomial,
    "SpectralMixtureKernel": _Reader.spectral_mixture,
    "SpectralDeltaKernel": lambda reader, k, inputs: reader.waves(k, inputs, k.Z, 2 * PI),
    "RFFKernel": _Reader.random_features,
    "IndexKernel": _Reader.index,
    "HammingIMQKernel": _Reader.hamming,
    "GaussianSymmetrizedKLKernel": _Reader.symmetrized_kl,
    "ArcKernel": _Reader.arc,
    "CylindricalKernel": _Reader.cylindrical,
    "AdditiveStructureKernel": lambda reader, k, inputs: total(reader.per_coordinate(k, inputs)),
    "ProductStructureKernel": lambda reader, k, inputs: node("prod", reader.per_coordinate(k, inputs)),
    "NewtonGirardAdditiveKernel": _Reader.newton_girard,
    "SphericalLinearKernel": _Reader.spherical_linear,
    "GibbsKernel": _refusing(
        "takes any network as its lengthscale, and so has no closed form. For every such function, check "
        '"sqrt(2*l(x)*l(y)/(l(x)^2 + l(y)^2))*exp(-norm(x-y)^2/(l(x)^2 + l(y)^2))" on your domain, '
        'assuming "function(l), l(x) > 0"'
    ),
    "DistributionalInputKernel": _refusing("takes any distance function, and so has no closed form"),
    **dict.fromkeys(("MultitaskKernel", "LCMKernel", "PolynomialKernelGrad"), _SEVERAL_OUTPUTS),
    **dict.fromkeys(("RBFKernelGrad", "RBFKernelGradGrad", "Matern52KernelGrad"), _SEVERAL_OUTPUTS),
    **dict.fromkeys(("GridKernel", "GridInterpolationKernel", "InducingPointKernel", "MultiDeviceKernel"), _WRAPPER),
}
_FORMULAS = {
    getattr(module, label): formula
    for module in (kernels, kernels.keops)
    for label, formula in _BY_NAME.items()
    if hasattr(module, label)
}


def import_gpytorch(source: Any, domain: Domain | None) -> Kernel:
    """A kernel, or a model that holds one as `covar_module`."""
    reader = _Reader(f"GPyTorch's {type(source).__name__}", domain)
    if not isinstance(source, kernels.Kernel):
        if not isinstance(getattr(source, "covar_module", None), kernels.Kernel):
            raise FormulaError(f"{type(source).__name__} is not a kernel and has no covar_module: pass its kernel")
        reader.subject = f"the covar_module of {type(source).__name__}"
        inputs = getattr(source, "train_inputs", None)
        if inputs and len(inputs) == 1 and domain is None:
            reader.dimension = inputs[0].shape[-1]
            reader.notes.append(f"the model has {reader.dimension} column(s) of data, and is judged in that dimension")
    gram = gram_function(source, "float64")
    try:
        formula = reader.read(_copy(source, "float64"), _Inputs())
    except UnknownClass as error:
        raise reader.untraceable(gram, error) from None
    return reader.confirmed(formula, gram)


def _copy(source: Any, precision: str) -> Any:
    """So that the user's kernel keeps its precision, its device and its caches."""
    kernel = source if isinstance(source, kernels.Kernel) else source.covar_module
    return copy.deepcopy(kernel).to("cpu", getattr(torch, precision))


def gram_function(source: Any, precision: str) -> Callable[[Array, Array], Array]:
    """The library's own Gram matrix, on NumPy arrays of that precision."""
    kernel = _copy(source, precision)

    def gram(left: Array, right: Array) -> Array:
        with torch.no_grad(), gpytorch.settings.fast_computations(False, False, False):
            return np.asarray(kernel(torch.tensor(left), torch.tensor(right)).to_dense())

    return gram

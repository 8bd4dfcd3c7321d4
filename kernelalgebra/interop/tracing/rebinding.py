"""A copy of a function in which `math`, `min`, `np.asarray`, `cdist` and the like accept symbolic arrays.

Only the copy's own names are rebound: no module is patched, so other threads see nothing.
"""

from __future__ import annotations

import builtins
import dis
import inspect
from collections.abc import Callable
from functools import partial, reduce
from itertools import pairwise
from types import CellType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from kernelalgebra.interop.pairwise import DISTANCES, KERNELS, settings_of
from kernelalgebra.interop.tracing.arrays import COORDINATE, ROUTINES, UNIT, Traced, is_traced, lift, operate
from kernelalgebra.interop.tracing.elementwise import OPERATIONS
from kernelalgebra.interop.tracing.paths import refuse
from kernelalgebra.interop.tracing.routines import CONSTRUCTORS
from kernelalgebra.language.tree import Expr

Model = Callable[..., Any]
_LIBRARIES = ("numpy", "scipy", "sklearn", "math", "kernelalgebra")


def _between(formula: Callable[..., Expr], left: Any, right: Any, **settings: Any) -> Traced:
    """A formula of two points, on two points or between the rows of two matrices."""
    first, second = lift(left), lift(right)
    if not {first.axes[-1], second.axes[-1]} <= {COORDINATE, UNIT} or COORDINATE in first.axes[:-1] + second.axes[:-1]:
        refuse("it takes a distance along an axis that does not hold the coordinates")
    values = {key: lift(value).expr for key, value in settings.items()}
    return Traced(formula(first.expr, second.expr, **values), first.axes[:-1] + second.axes[:-1])


def _cdist(left: Any, right: Any, metric: str = "euclidean", **settings: Any) -> Traced:
    if metric not in DISTANCES:
        refuse(f"it uses the metric {metric}")
    return _between(DISTANCES[metric], left, right, **settings)


def _pairwise_kernel(function: Model, metric: str, *args: Any, **kwargs: Any) -> Traced:
    call = inspect.signature(function).bind(*args, **kwargs)
    call.apply_defaults()
    left, right = call.arguments["X"], call.arguments["Y"]
    settings = {key: call.arguments[key] for key in settings_of(metric)}
    if settings.get("gamma", 1) is None:
        settings["gamma"] = 1 / lift(lift(left).size)
    return _between(KERNELS[metric], left, right, **settings)


_OUTSIDE_NUMPY: dict[tuple[str, str], Model] = {
    ("scipy", "cdist"): _cdist,
    **{("scipy", metric): partial(_between, formula) for metric, formula in DISTANCES.items()},
    ("scipy", "norm"): ROUTINES["norm"],
    ("sklearn", "euclidean_distances"): lambda X, Y, squared=False: _cdist(X, Y, "sq" * squared + "euclidean"),
    ("sklearn", "manhattan_distances"): lambda X, Y: _cdist(X, Y, "cityblock"),
    ("sklearn", "pairwise_distances"): _cdist,
    **{("math", name): partial(operate, name) for name in OPERATIONS if name != "remainder"},
    ("math", "dist"): partial(_between, DISTANCES["euclidean"]),
}


def _model(function: Any, library: str) -> Model | None:
    name = getattr(function, "__name__", "")
    metric = name.removesuffix("_kernel").removesuffix("_similarity")
    if library == "sklearn" and metric in KERNELS:
        return partial(_pairwise_kernel, function, metric)
    # Other NumPy functions find their model through __array_function__, and would refuse through it too.
    is_numpy = library == "numpy" and (function is np.linalg.norm or function is getattr(np, name, None))
    return ROUTINES.get(name) if is_numpy else _OUTSIDE_NUMPY.get((library, name))


def _when_traced(function: Model, model: Model) -> Model:
    def call(*args: Any, **kwargs: Any) -> Any:
        return (model if is_traced([*args, *kwargs.values()]) else function)(*args, **kwargs)

    return call


def _extreme(name: str, *args: Any, **options: Any) -> Any:
    """The built-in min or max, as one formula instead of a branch."""
    if len(args) == 1 and isinstance(args[0], Traced) and args[0].ndim == 1 and not options:
        return ROUTINES[name](args[0])
    values = list(args[0] if len(args) == 1 else args)
    if options or not is_traced(values):
        return getattr(builtins, name)(values, **options)
    return reduce(partial(operate, f"{name}imum"), values)


def _folded(name: str, function: Model) -> Model:
    """The built-in sum, all or any, which needs no loop over a vector."""

    def fold(values: Any, *rest: Any) -> Any:
        is_vector = isinstance(values, Traced) and values.ndim == 1 and not rest
        return ROUTINES[name](values) if is_vector else function(values, *rest)

    return fold


def _converter(kind: type) -> type:
    """A stand-in for float or int, which still serves as a dtype and in isinstance."""

    def convert(_: type, value: Any = 0, *rest: Any) -> Any:
        return ROUTINES["asarray"](value.item(), kind) if isinstance(value, Traced) else kind(value, *rest)

    return type(kind.__name__, (kind,), {"__new__": convert, "dtype": np.dtype(kind), "stands_for": kind})


def _isinstance(value: Any, kinds: Any) -> bool:
    if isinstance(kinds, tuple):
        return any(_isinstance(value, kind) for kind in kinds)
    example = (np.zeros(1) if value.ndim else 0.0) if isinstance(value, Traced) else value
    return isinstance(example, getattr(kinds, "stands_for", kinds))


_BUILTINS = {
    **vars(builtins),
    "min": partial(_extreme, "min"),
    "max": partial(_extreme, "max"),
    "sum": _folded("sum", sum),
    "all": _folded("all", all),
    "any": _folded("any", any),
    "len": lambda value: value.shape[0] if isinstance(value, Traced) else len(value),
    "float": _converter(float),
    "int": _converter(int),
    "isinstance": _isinstance,
    "type": lambda value: refuse("it asks for the type of a value") if isinstance(value, Traced) else type(value),
    "__import__": lambda *args, **kwargs: _Module(builtins.__import__(*args, **kwargs)),
}


class _Module:
    def __init__(self, module: ModuleType) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        if self._module.__name__ in ("random", "numpy.random"):
            refuse("it draws random numbers")
        return rebound(getattr(self._module, name))


class _Globals(dict[str, Any]):
    def __init__(self, original: dict[str, Any]) -> None:
        super().__init__(__builtins__=_BUILTINS)
        self._original = original

    def __missing__(self, name: str) -> Any:
        return rebound(self._original[name])


class _Constants(np.ndarray[Any, Any]):
    """The method `dot` is the one that does not defer to its argument."""

    def dot(self, other: Any) -> Any:  # type: ignore[override]
        return np.dot(np.asarray(self), other)


class _Instance:
    """`self` in a method, so that the methods which it calls are rebound too."""

    def __init__(self, instance: object) -> None:
        self.__instance = instance

    def __getattr__(self, name: str) -> Any:
        return rebound(getattr(self.__instance, name))


def _catches(code: Any) -> bool:
    """Whether it has an `except`, whose branch a symbolic run would never take."""
    steps = pairwise(instruction.opname for instruction in dis.get_instructions(code))
    return any(step == "PUSH_EXC_INFO" and following != "WITH_EXCEPT_START" for step, following in steps) or any(
        _catches(inner) for inner in code.co_consts if inspect.iscode(inner)
    )


def _call_copy(function: FunctionType, /, *args: Any, **kwargs: Any) -> Any:
    if _catches(function.__code__):
        refuse(f"{function.__name__} catches exceptions")
    cells = tuple(CellType(rebound(cell.cell_contents)) for cell in function.__closure__ or ())
    defaults = tuple(map(rebound, function.__defaults__ or ()))
    copy = FunctionType(function.__code__, _Globals(function.__globals__), function.__name__, defaults, cells)
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy(*args, **kwargs)


def rebound(value: Any) -> Any:
    """What a name's value becomes in the copy."""
    if isinstance(value, ModuleType):
        return _Module(value)
    if type(value) is np.ndarray:
        return value.view(_Constants)
    if isinstance(value, partial):
        return partial(rebound(value.func), *value.args, **value.keywords)
    if isinstance(value, MethodType):
        return partial(rebound(value.__func__), _Instance(value.__self__))
    if value is np.float64:
        return _BUILTINS["float"]
    if not callable(value) or isinstance(value, type | np.ufunc):
        return value
    library = (getattr(value, "__module__", None) or "").partition(".")[0]
    if library in _LIBRARIES:
        model = _model(value, library)
        if model is None:
            return value
        return model if model in CONSTRUCTORS.values() else _when_traced(value, model)
    if isinstance(value, FunctionType):
        return partial(_call_copy, value)
    return rebound(value.__call__) if isinstance(value.__call__, MethodType) else value

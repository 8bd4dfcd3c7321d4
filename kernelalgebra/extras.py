"""Optional libraries, imported on use."""

from importlib import import_module
from types import ModuleType

from kernelalgebra.errors import KernelAlgebraError


class MissingExtra(KernelAlgebraError, ImportError):
    """A part was used whose library is not installed."""


def require(module: str, extra: str) -> ModuleType:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f'this needs {error.name}, from the "{extra}" extra: in the project\'s folder, pip install ".[{extra}]"'
        ) from error

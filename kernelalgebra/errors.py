"""The errors that users see."""


class KernelAlgebraError(Exception):
    """The base of every error that this package raises on purpose."""


class FormulaError(KernelAlgebraError, ValueError):
    """A formula, domain or assumption cannot be read."""


class DataError(KernelAlgebraError, ValueError):
    """An array or a parameter value does not suit the kernel."""


class CertificateError(KernelAlgebraError):
    """The evidence does not establish the claim."""

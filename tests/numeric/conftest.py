import pytest

from kernelalgebra.numeric.plan import BACKEND_VARIABLE


@pytest.fixture(autouse=True)
def _numpy_unless_asked(monkeypatch):
    monkeypatch.setenv(BACKEND_VARIABLE, "numpy")


@pytest.fixture(params=["numpy", "numba"])
def backend(request, monkeypatch):
    if request.param == "numba":
        pytest.importorskip("numba")
    monkeypatch.setenv(BACKEND_VARIABLE, request.param)
    return request.param

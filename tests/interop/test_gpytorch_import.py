import inspect
import warnings

import numpy as np
import pytest

import kernelalgebra as ka
from kernelalgebra.interop.foreign import Untraceable

torch = pytest.importorskip("torch")
gpytorch = pytest.importorskip("gpytorch")
K = gpytorch.kernels
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore:KeOps")

RANDOM = np.random.default_rng(2)
POINTS = RANDOM.uniform(-0.5, 0.5, (14, 4))
TASKS = RANDOM.integers(0, 3, (14, 1)).astype(float)
ONE_HOT = np.eye(3)[RANDOM.integers(0, 3, (14, 4))].reshape(14, -1)
SHARED = K.RBFKernel()
with warnings.catch_warnings(action="ignore"):
    ON_POINTS = [
        K.ConstantKernel(),
        K.RBFKernel(),
        K.RBFKernel(ard_num_dims=4),
        K.keops.RBFKernel(),
        *(K.MaternKernel(nu, ard_num_dims=columns) for nu in (0.5, 1.5, 2.5) for columns in (None, 4)),
        K.RQKernel(ard_num_dims=4),
        K.PeriodicKernel(),
        K.PeriodicKernel(ard_num_dims=4),
        K.CosineKernel(),
        K.LinearKernel(),
        K.LinearKernel(ard_num_dims=4),
        K.PolynomialKernel(3),
        *(K.PiecewisePolynomialKernel(q) for q in range(4)),
        K.PiecewisePolynomialKernel(2, active_dims=[0, 1, 3]),
        K.SpectralMixtureKernel(2, ard_num_dims=4),
        K.SpectralMixtureKernel(3, active_dims=[2]),
        K.SpectralDeltaKernel(4, num_deltas=6),
        K.RFFKernel(5, num_dims=4),
        K.ArcKernel(K.MaternKernel(2.5)),
        K.ArcKernel(K.RBFKernel(ard_num_dims=8), ard_num_dims=4),
        K.CylindricalKernel(3, K.MaternKernel(2.5)),
        K.AdditiveStructureKernel(K.ScaleKernel(K.RBFKernel(ard_num_dims=4)), 4),
        K.ProductStructureKernel(K.PeriodicKernel(), 4),
        K.AdditiveStructureKernel(K.CosineKernel() + K.LinearKernel(), 4),
        K.NewtonGirardAdditiveKernel(K.MaternKernel(1.5), 4, max_degree=3),
        K.ScaleKernel(K.RBFKernel(ard_num_dims=2, active_dims=[3, 1])),
        K.ScaleKernel(K.RBFKernel(active_dims=[1]) + K.LinearKernel(active_dims=[0, 1]), active_dims=[2, 0]),
        K.RBFKernel(active_dims=[0]) * K.PeriodicKernel(active_dims=[1, 2]) * K.LinearKernel(),
        SHARED + K.ScaleKernel(SHARED),
    ]
CASES = [
    *((source, POINTS, None) for source in ON_POINTS),
    (K.GaussianSymmetrizedKLKernel(), POINTS, "R^4"),
    (K.GaussianSymmetrizedKLKernel(), POINTS[:, :2], None),
    (K.HammingIMQKernel(3), ONE_HOT, None),
    (K.IndexKernel(3, rank=2), TASKS, None),
    (K.RBFKernel(active_dims=[0]) * K.IndexKernel(3, active_dims=[1]), np.hstack([POINTS[:, :1], TASKS]), None),
]
REFUSED = [
    K.MultitaskKernel(K.RBFKernel(), 2),
    K.LCMKernel([K.RBFKernel()], 2),
    K.RBFKernelGrad(),
    K.RBFKernelGradGrad(),
    K.Matern52KernelGrad(),
    K.PolynomialKernelGrad(2),
    K.GridKernel(K.RBFKernel(), [torch.linspace(0, 1, 5)]),
    K.GridInterpolationKernel(K.RBFKernel(), 8, 1),
    K.InducingPointKernel(K.RBFKernel(), torch.zeros(2, 1), gpytorch.likelihoods.GaussianLikelihood()),
    K.DistributionalInputKernel(torch.cdist),
    K.MultiDeviceKernel(K.RBFKernel(), [torch.device("cpu")]),
    K.RBFKernel(batch_shape=torch.Size([2])),
    K.RFFKernel(5),
]
if hasattr(K, "GibbsKernel"):  # from GPyTorch 1.16
    BOUNDS = torch.tensor([[-1.0, 0, -2, 0], [1, 3, 2, 1]])
    CASES += [
        (K.SphericalLinearKernel(BOUNDS, ard_num_dims=4), POINTS, None),
        (K.SphericalLinearKernel(BOUNDS, normalize_lengthscale=False), POINTS, None),
    ]
    REFUSED.append(K.GibbsKernel(torch.nn.Linear(1, 1)))


@pytest.fixture
def double_precision():
    torch.set_default_dtype(torch.float64)
    yield
    torch.set_default_dtype(torch.float32)


@pytest.mark.usefixtures("double_precision")
@pytest.mark.parametrize(("source", "points", "domain"), CASES, ids=[type(case[0]).__name__ for case in CASES])
def test_an_import_has_the_gram_matrix_of_the_library(source, points, domain):
    torch.manual_seed(0)
    for parameter in source.double().parameters():
        if parameter.requires_grad:
            parameter.data.uniform_(0, 1)
    kernel, (X, Y) = ka.kernel(source, domain), np.split(points, [8])
    with torch.no_grad(), gpytorch.settings.fast_computations(False, False, False):
        for others in (X, Y):
            theirs = source(torch.from_numpy(X), torch.from_numpy(others)).to_dense().numpy()
            np.testing.assert_allclose(kernel.gram(X, others), theirs, rtol=1e-10, atol=1e-12)


@pytest.mark.parametrize("source", REFUSED, ids=lambda source: type(source).__name__)
def test_the_rest_are_refused_by_name(source):
    with pytest.raises(ka.FormulaError, match=type(source).__name__) as caught:
        ka.kernel(source)
    assert not isinstance(caught.value, Untraceable)


def test_every_class_is_covered():
    shipped = {kind for _, kind in inspect.getmembers(K, inspect.isclass)} - {K.Kernel}
    assert shipped <= {type(source) for source in [*(case[0] for case in CASES), *REFUSED]}


def test_a_kernel_that_sums_in_single_precision_is_still_confirmed():
    assert str(ka.kernel(K.NewtonGirardAdditiveKernel(K.RBFKernel(), 3)).domain) == "R^3"


def test_constraints_become_assumptions():
    bounded = K.RBFKernel(lengthscale_constraint=gpytorch.constraints.Interval(0.1, 2))
    frozen = K.LinearKernel().requires_grad_(False)
    claim = ka.kernel(K.ScaleKernel(bounded + bounded + frozen)).claim()
    assert str(claim.assumptions) == "0 < outputscale, 0.1 < lengthscale < 2"


def test_a_model_is_read_in_its_dimension_and_left_as_it_was():
    model = gpytorch.models.ExactGP(torch.zeros(5, 3), torch.zeros(5), gpytorch.likelihoods.GaussianLikelihood())
    model.covar_module = K.CosineKernel()
    assert str(ka.kernel(model).domain) == "R^3"
    assert model.covar_module.period_length.dtype == torch.float32


def test_a_subclass_with_code_of_its_own_is_not_read_as_its_parent():
    class Negated(K.RBFKernel):
        def forward(self, x1, x2, **params):
            return -super().forward(x1, x2, **params)

    with pytest.raises(Untraceable, match="Negated"):
        ka.kernel(K.ScaleKernel(Negated()))

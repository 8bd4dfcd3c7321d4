"""Whatever the closure rules build is proved, replays, and has no negative eigenvalue beyond rounding."""

import numpy as np
from hypothesis import given, seed, settings
from hypothesis import strategies as st

import kernelalgebra as ka

SCALES = st.sampled_from(["1/2", "1", "2", "3/4"])
MAPS = st.sampled_from(["tanh(x)", "x/2", "sin(x)", "1 - x"])
WEIGHTS = st.sampled_from(["1 + dot(x,x)/4", "cos(sum(x))", "exp(-dot(x,x))"])
BASES = st.one_of(
    st.just(ka.Linear()),
    st.builds(ka.Gaussian, sigma=SCALES),
    st.builds(ka.RBF, gamma=SCALES),
    st.builds(ka.Polynomial, degree=st.integers(1, 3), offset=st.integers(0, 1)),
    st.builds(ka.Constant, st.integers(0, 2)),
)


def closed(kernels):
    return st.one_of(
        st.builds(lambda a, b: a + b, kernels, kernels),
        st.builds(lambda a, b: a * b, kernels, kernels),
        st.builds(lambda k, c: c * k, kernels, st.sampled_from([0.25, 3])),
        st.builds(lambda k: k**2, kernels),
        st.builds(lambda k: ka.exp(0.125 * k), kernels),
        st.builds(ka.Kernel.weighted, kernels, WEIGHTS),
        st.builds(ka.Kernel.mapped, kernels, MAPS),
    )


@seed(1)
@settings(max_examples=60, deadline=None, database=None)
@given(st.recursive(BASES, closed, max_leaves=5))
def test_a_kernel_built_by_the_rules_is_valid(kernel):
    result = ka.check(kernel, timeout=90, rules="basic")
    assert result.verdict == "valid"
    assert ka.verify(result.to_json()).verdict == "valid"
    eigenvalues = np.linalg.eigvalsh(kernel.gram(np.random.default_rng(0).uniform(-0.4, 0.4, (12, 3))))
    assert eigenvalues[0] >= -1e-12 * eigenvalues[-1]

"""Answers as students write them, with the mark that each deserves."""

GAUSSIAN = {"claim": "exp(-norm(x-y)^2/(2*s^2))", "rules": "basic"}
CUBIC = {"claim": "(x*y + 1)^3", "rules": "basic"}
ON_THE_LINE = {"claim": "exp(-(x-y)^2)", "rules": "basic"}
SQUARE = {"claim": "(x*y + 1)^2"}
DECLARED = {"domain": "R^d", "assume": "kernel(k1), kernel(k2), function(f)", "rules": "basic"}

BY_CONJUGATION = """\
k1 = dot(x, y) by linear
k2 = k1 / s^2 by scale
k3 = exp(k2) by exp
f(x) = exp(-norm(x)^2 / (2*s^2))
k4 = f(x) * k3 * f(y) by conjugate
"""

# Each is (exercise, answer).
PROOFS = {
    "conjugation": (GAUSSIAN, BY_CONJUGATION),
    "product of kernels": (
        GAUSSIAN,
        """a = exp(-||x||^2/(2s^2)) exp(-||y||^2/(2s^2)) by the feature map rule
        b = <x, y>/s^2 by positive scaling
        c = exp(b) by Taylor series
        k = a * c = exp(-||x - y||^2/(2s^2)) by the product rule""",
    ),
    "normalisation": (
        GAUSSIAN,
        """k1(x,z) = exp(x^T z / s^2) by exp
        k2(x,z) = k1(x,z) / sqrt(k1(x,x) * k1(z,z)) by normalisation""",
    ),
    "unit width, then an input map": (
        GAUSSIAN,
        """k1 = exp(dot(x,y)) by exp
        k2 = exp(-norm(x-y)^2/2) by conjugation
        k3 = k2(x/s, y/s) by input map""",
    ),
    "coordinate by coordinate": (
        GAUSSIAN,
        """k1 = exp(x*y/s^2) on R by exp
        k2 = exp(-(x-y)^2/(2*s^2)) on R by conjugate
        k3 = prod(k2) by product""",
    ),
    "Schoenberg": (
        {"claim": GAUSSIAN["claim"]},
        "psi = norm(x-y)^2 by squared distance\nk = exp(-psi/(2*s^2)) by Schoenberg's theorem",
    ),
    "with prose, numbers and Unicode": (
        {"claim": "exp(-||x-y||²/(2σ²))", "rules": "basic"},
        """Name: José Müller
        Problem 3, submitted by José

        Claim: K(x, y) = exp(−‖x − y‖²/(2σ²))
        Proof. Note that ‖x − y‖² = ‖x‖² − 2⟨x, y⟩ + ‖y‖².
        1. k₁ = ⟨x, y⟩ is a kernel (linear kernel)
        2. k₂ = k₁/σ² because scaling by a positive number keeps it valid
        3) Then k₃(x, y) = exp(k₂(x, y))   [exponential]   # the series has positive terms
        Step 4: k₄ = g(x) k₃ g(y) by the f(x)k(x,y)f(y) rule, with g(x) = exp(−‖x‖²/(2σ²))
                   = exp(−‖x − y‖²/(2σ²))
        I also checked the eigenvalues numerically.
        QED""",
    ),
    "LaTeX": (
        {"claim": r"\exp(-\gamma \|x-y\|^2)", "assume": "gamma > 0", "rules": "basic"},
        r"""$k_1 = 2\gamma x^\top y$ by scaling
        $k_{2} = e^{k_1}$ \text{by exp} \\
        $k_3 = e^{-\gamma\|x\|^2} k_2 e^{-\gamma\|y\|^2}$
            by conjugation""",
    ),
    "from the goal down": (
        GAUSSIAN,
        """k = exp(-||x-y||^2/(2s^2)) = f(x) k2 f(y) by conjugation
        where f(x) = exp(-||x||^2/(2s^2))
        k2 = exp(k1) by exp
        k1 = x^T y/s^2 by scaling""",
    ),
    "algebra first": (
        GAUSSIAN,
        """||x-y||^2 = ||x||^2 - 2 x^T y + ||y||^2 by expanding the square
        k = exp(-||x-y||^2/(2s^2)) = f(x) k2 f(y) by algebra
        f(x) = exp(-||x||^2/(2s^2))   (a weighting)
        c = 1/s^2 > 0
        1/s^2 > 0 since s is real
        k2 = exp(c x^T y) by exp
        k is valid by conjugation""",
    ),
    "in sentences": (
        GAUSSIAN,
        """Claim: k = exp(-||x-y||^2/(2s^2)) is a valid kernel.
        We want to show that k is a kernel. If s = 0 it is undefined.
        The linear kernel k1 = x^T y is valid by definition.
        Since k1 is a kernel, k2 = k1/s^2 is a kernel by scaling. Applying the exp rule, k3 = exp(k2) is a kernel.
        It follows that exp(-||x||^2/(2s^2)) k3 *
            exp(-||y||^2/(2s^2)) is valid by conjugation.
        So k is a valid kernel.""",
    ),
    "the series written out": (
        GAUSSIAN,
        r"""k1 = sum_{i=1}^d x_i y_i by linear
        k2 = \exp(k1/s^2) = \sum_{n=0}^{\infty} \frac{k1^n}{s^{2n} n!} by Taylor series
        k = exp(-||x-y||^2/(2s^2)) by conjugate""",
    ),
    "a feature for each n": (ON_THE_LINE, "phi_n(x) = exp(-x^2) sqrt(2^n/n!) x^n, n = 0, 1, 2, ..."),
    "and their sum": (ON_THE_LINE, "φ_k(x) = e^(-x²) 2^(k/2) x^k/√(k!)\nK = Σ_{k=0}^∞ φ_k(x) φ_k(y) by features"),
    "a LaTeX document": (
        CUBIC,
        r"""\documentclass{article}
        \begin{document}\begin{align*}
        k_1(x,y) &= xy + 1 && \text{(sum rule)} \\
        k_2(x,y) &= \left(k_1(x,y)\right)^3 && \text{by power} \label{goal}
        \end{align*}\end{document}""",
    ),
    "a column vector": (SQUARE, r"\phi(x) = \begin{pmatrix} 1 \\ \sqrt{2} x \\ x^2 \end{pmatrix}"),
    "a map over several lines": (SQUARE, "phi(x) = [1,\n  sqrt(2)*x,\n  x^2]"),
    "an arrow": (SQUARE, "phi: x ↦ (1, sqrt(2) x, x^2)"),
    "coordinates as arguments": ({"claim": "dot(x,y)^2", "domain": "R^2"}, "phi(x1, x2) = (x1^2, x1 x2, x2 x1, x2^2)"),
    "NumPy": ({"claim": "exp(-||x-y||^2)"}, "k = np.exp(2*(x@y)) by exp\nExp(-x@x)*k*Exp(-y@y) by conjugate"),
    "primes": (GAUSSIAN, "k1 = exp(x^T x' / s^2) by exp\nk = exp(-||x - x'||^2/(2 s^2)) by conjugate"),
    "power": (CUBIC, "k1 = x*y by features\nk2 = k1 + 1 by sum\nk3 = k2^3 by power"),
    "products, expanded": (CUBIC, "k1 = xy + 1 by sum\nk2 = x^2y^2 + 2xy + 1 by product\nk3 = k1k2 by prodcut"),
    "sum of powers": (CUBIC, "k = 1 + 3*x*y + 3*(x*y)^2 + (x*y)^3 by sum and power"),
    "polynomial": (CUBIC, "(x*y + 1)^3 by polynomial"),
    "stated, then justified": (CUBIC, "Let k1 = 1 + xy.\nk1 is valid by the sum rule.\nSo k1^3 is a kernel by powers."),
    "features in a step": (CUBIC, "k = 1 + 3xy + 3x^2y^2 + x^3y^3 by features"),
    "features, named": (CUBIC, "phi(x) = [1, sqrt(3)*x, sqrt(3)*x^2, x^3]\nk = phi(x)^T phi(y) by inner product"),
    "feature map": (CUBIC, "φ(x) = (1, √3 x, √3 x², x³)"),
    "feature list": ({"claim": "cos(x - y)"}, "features: cos(x), sin(x)"),
    "feature map in the plane": ({"claim": "dot(x,y)^2", "domain": "R^2"}, "phi(x) = (x1^2, sqrt(2) x1 x2, x2^2)^T"),
    "feature map in every dimension": ({"claim": "dot(x,y) + c", "assume": "c >= 0"}, "phi(x) = [x, sqrt(c)]"),
    "given kernels": (
        {"claim": "f(x)*(k1(x,y) + 2*k2(x,y))^2*f(y)", **DECLARED},
        "k3 = k1 + 2 k2 by sum\nk4 = k3*k3 by Schur\nk5 = f(x) k4 f(y) by conjugate",
    ),
    "a deeper rule": ({"claim": "min(x,y)^2", "domain": "[0,inf)"}, "k = min(x,y) by minimum\nk^2 by power"),
    "a completely monotone function": (
        {"claim": "1/(1 + norm(x-y)^2)"},
        "f(t) = 1/t by cm_power\npsi = norm(x-y)^2 by squared_distance\nh = 1 + psi by sum\nk = f(h) by mixture",
    ),
}

# One proof of CUBIC, laid out in many ways.
LAYOUTS = [
    "k1 = xy + 1 -- sum rule\nk2 = k1^3 — power",
    "k1 = xy + 1\tsum\nk2 = k1^3\tpower",
    "k1 = xy + 1  # sum\nk2 = k1^3  # power",
    "| step | kernel | rule |\n|---|---|---|\n| 1 | k1 = xy + 1 | sum |\n| 2 | k2 = k1^3 | power |",
    "k1 = xy + 1;sum;\nk2 = k1^3;power;",
    '"k1 = xy + 1 by sum"\n"k2 = k1^3 by power"',
    "# Homework\n**Proof.**\n```\n- k1 = xy + 1 by **sum**\n- k2 = k1**3 by power\n```",
    "k1 = xy + 1 by sum; k2 = k1^3 by power",
    "k1 = xy + 1 by sum and so k2 = k1^3 by power",
    "K1 = xy + 1 by sum\nK2 = k1^3 by power",
    "sum: k1 = xy + 1\npower rule: k2 = k1^3",
    "k1: xy + 1 by sum\nk2: k1^3 by power",
    "By the sum rule, k1 = xy + 1 is a kernel.\nBy the power rule, k2 = k1^3.",
    "k1 = xy + 1 is a kernel as a sum of kernels\nk2 = k1^3 follows from the power rule",
    "k1 = xy\n  + 1 by sum\nk2 = k1^3\n  by power",
]

# Each is (exercise, answer, a part of the reason).
REFUTATIONS = {
    "weights": ({"claim": "max(x,y)", "domain": "[0,inf)"}, "points: 0, 1\nweights: 1, -1/2", "is -3/4"),
    "one line": ({"claim": "max(x,y)"}, "Take points 0 1 and weights 1 -1", "is -1"),
    "determinant": (
        {"claim": "x + y"},
        "Let x1 = 0, x2 = 1.\nK = [[0, 1], [1, 2]]\ndet(K) = -1 < 0\nSo it is not a kernel, by Sylvester.",
        "negative",
    ),
    "the plane": ({"claim": "abs(dot(x,y))"}, "points: (1,0), (1,1), (0,1), (-1,1)\nc = (3, -2, 3, -2)", "is -14"),
    "a parameter": ({"claim": "x*y + c"}, "c = -1\ncounterexample: x = 0", "is -1"),
    "a list down the page": ({"claim": "max(x,y)"}, "points:\n0\n1\nweights:\n1\n-1", "is -1"),
    "sentences": ({"claim": "max(x,y)"}, "Not a kernel. Take x = 0 and y = 1. Then det K = -1 < 0.", "is -1"),
    "values alone": ({"claim": "x*y - 1"}, "k(0, 0) = -1 < 0, so it is not a kernel", "is -1"),
    "asymmetry": ({"claim": "x - y + 5"}, "x = 0, y = 1", "k(0, 1) is 4 but k(1, 0) is 6"),
    "a pole": ({"claim": "1/(x*y)"}, "points = {0}", "pole"),
    "given kernels": (
        {"claim": "k1(x,y) - k2(x,y)", **DECLARED, "assume": "kernel(k1), kernel(k2)"},
        "k1(x,y) = 1\nk2(x,y) = 2\npoints: 0",
        "is -1",
    ),
}

# Each is (exercise, answer, outcome, line, a part of the reason).
FAULTS = {
    "difference": (
        GAUSSIAN,
        "k1 = dot(x,y) by linear\nk2 = norm(x)^2*norm(y)^2 by features\nk3 = k1 - k2 by sum\nk4 = exp(k3) by exp",
        "wrong",
        3,
        "k2 is subtracted, and a difference of kernels",
    ),
    "difference, so named": (CUBIC, "k1 = xy by linear\nk2 = k1 - 1 by difference", "wrong", 2, "a difference of"),
    "negative scale": (GAUSSIAN, "k1 = dot(x,y) by linear\nk2 = -2*k1 by scale", "wrong", 2, "scale -2 is negative"),
    "scale of unknown sign": (GAUSSIAN, "k = dot(x,y)/s by scale", "wrong", 1, "assumptions do not ensure"),
    "exp(-k)": (
        GAUSSIAN,
        "k1 = dot(x,y) by linear\n\nk2 = exp(-k1/s^2) by exp",
        "wrong",
        3,
        "exp(-k) need not be valid",
    ),
    "the distance as a kernel": (
        GAUSSIAN,
        "k1 = norm(x-y)^2 by inner product\nk2 = exp(-k1/(2*s^2)) by exp",
        "wrong",
        1,
        "k(x, x)",
    ),
    "all at once": (GAUSSIAN, "k = exp(-norm(x-y)^2/(2*s^2)) by exp", "wrong", 1, "0 where x = y"),
    "square root": (CUBIC, "k1 = (xy+1)^6 by power and sum\nk2 = sqrt(k1) by square root", "wrong", 2, "takes a root"),
    "half a power": (CUBIC, "k1 = xy + 1 by sum\nk2 = k1^(1/2) by power", "wrong", 2, "takes a root"),
    "quotient": (CUBIC, "k1 = exp(xy) by exp\nk2 = (xy)/k1 by product", "wrong", 2, "divides by k1"),
    "logarithm": (CUBIC, "k1 = exp(xy) + 1 by exp and sum\nk2 = log(k1) by composition", "wrong", 2, "log(k1)"),
    "two functions": (CUBIC, "k1 = xy+1 by sum\nk2 = sin(x)*k1*cos(y) by conjugate", "wrong", 2, "same function"),
    "sampled points": (
        GAUSSIAN,
        "s = 1\npoints: 0, 1, 2\nAll are positive, so it is valid.",
        "wrong",
        2,
        "not a proof",
    ),
    "sampled matrix": (GAUSSIAN, "K = [[1, 0.61], [0.61, 1]]\nso it is psd", "wrong", 1, "not a proof"),
    "sampled step": (GAUSSIAN, "k = exp(-norm(x-y)^2/(2*s^2)) by eigenvalues", "wrong", 1, "not a proof"),
    "sampled in prose": (
        GAUSSIAN,
        "Ann\nI tried 100 points: every eigenvalue was positive.",
        "wrong",
        2,
        "not a proof",
    ),
    "another rule": (CUBIC, "k1 = xy by linear\nk2 = k1 + 1 by product", "wrong", 2, "it needs sum"),
    "a rule not yet met": (GAUSSIAN, "psi = norm(x-y)^2 by squared distance", "wrong", 1, "not allowed"),
    "a rule smuggled in": ({**CUBIC, "rules": "features,constant,sum"}, "(xy+1)^3 by sum", "wrong", 1, "power, which"),
    "no such rule": (CUBIC, "k = 1 + xy by rule 2", "unreadable", 1, "names no rule: it needs sum"),
    "a theorem for a rule": (GAUSSIAN, "k = exp(-norm(x-y)^2/(2*s^2)) by Mercer", "wrong", 1, "names no rule"),
    "a lucky difference": (
        CUBIC,
        "k1 = (xy+1)^3 by polynomial\nk2 = k1+1 by sum\nk2 - 1 by sum",
        "wrong",
        3,
        "1 is subtr",
    ),
    "a lucky root": (SQUARE, "k1 = (xy+1)^2 by features\nk2 = k1^2 by power\nsqrt(k2) by power", "wrong", 3, "root"),
    "one point alone": (GAUSSIAN, "k1 = dot(x,x) + dot(y,y) by sum", "wrong", 1, "not symmetric"),
    "a step in a sentence": (
        GAUSSIAN,
        f"We know that k0 = -x^T y by scaling\n{BY_CONJUGATION}",
        "wrong",
        1,
        "negative",
    ),
    "algebra in a sentence": (
        GAUSSIAN,
        f"We expand: |x-y|^2 = |x|^2 + |y|^2\n{BY_CONJUGATION}",
        "wrong",
        1,
        "not equal",
    ),
    "an assertion": (GAUSSIAN, f"k0 = norm(x-y)^2 is a kernel\n{BY_CONJUGATION}", "wrong", 1, "k0 is not valid"),
    "a fault further down": (CUBIC, "k3 = k2^3 by power\nk2 = k1 - 1 by sum\nk1 = xy + 2 by sum", "wrong", 2, "subtr"),
    "each from the other": (CUBIC, "k1 = k2 by algebra\nk2 = k1 by algebra", "unreadable", 2, "k1 is neither"),
    "the wrong f": (
        ON_THE_LINE,
        "f(x) = exp(-x^2/2)\nk1 = exp(2xy) by exp\nexp(-(x-y)^2) by conjugate",
        "wrong",
        3,
        "given f",
    ),
    "the wrong middle": (ON_THE_LINE, "k1 = exp(xy) by exp\nexp(-(x-y)^2) by conjugate", "wrong", 2, "no earlier k"),
    "the wrong map, before": (SQUARE, "phi(x) = [1, 2x, x^2]\nk = (xy+1)^2 by features", "wrong", 2, "not equal"),
    "the wrong map, beside": (SQUARE, "(xy+1)^2 by features with phi(x) = [1, 2x, x^2]", "wrong", 1, "not equal"),
    "the wrong map, after": (SQUARE, "k = (xy+1)^2 by features\nphi(x) = [1, 2x, x^2]", "wrong", 2, "not equal"),
    "two tries": ({"claim": "x*y"}, "phi(x) = 2x\nphi(x) = x", "wrong", 1, "not equal"),
    "the wrong series": (ON_THE_LINE, "exp(xy) = sum_{n=0}^inf (-xy)^n/n! by series", "wrong", 1, "not equal"),
    "the wrong family": (ON_THE_LINE, "phi_n(x) = exp(-x^2) x^n/sqrt(n!)", "incomplete", 1, "not the claim"),
    "another family": (ON_THE_LINE, "phi_n(x) = exp(-x^2) (2x)^n/n!", "undecided", 1, "exponential series"),
    "a family from 1": (ON_THE_LINE, "phi_n(x) = exp(-x^2) sqrt(2^n/n!) x^n, n = 1, 2, ...", "unreadable", 1, ""),
    "imaginary features": ({"claim": "exp(-x*y)"}, "phi_n(x) = sqrt((-1)^n/n!) x^n", "wrong", 1, "must be defined"),
    "a proof, denied": (GAUSSIAN, f"{BY_CONJUGATION}So the kernel is not valid.", "wrong", 6, "the opposite"),
    "a counterexample, denied": ({"claim": "max(x,y)"}, "points: 0, 1\nso it is valid", "wrong", 2, "the opposite"),
    "decimal commas": ({"claim": "max(x,y)"}, "points: 0,5; 1,5", "unreadable", 1, "ambiguous"),
    "no reasons": (CUBIC, "k1 = xy + 1\nk2 = k1^3", "incomplete", None, "no line gives a reason"),
    "a data file": (CUBIC, "points:\n" + "1\n" * 40_000, "unreadable", None, "1,000 lines"),
    "rich text": (CUBIC, r"{\rtf1\ansi k = (xy+1)^3 by polynomial}", "unreadable", None, "not plain text"),
    "circular": (CUBIC, "k1 = (xy+1)^3\nk2 = k1 by algebra", "wrong", 2, "does not show it"),
    "unjustified premise": (GAUSSIAN, "k1 = -norm(x-y)^2/(2*s^2)\nk2 = exp(k1) by exp", "wrong", 2, "k1 is not valid"),
    "algebra": (CUBIC, "k1 = xy + 1 by sum\nk2 = k1^2 = x^2y^2 + 1 by power", "wrong", 2, "are not equal: at x ="),
    "algebra, continued": (GAUSSIAN, BY_CONJUGATION + "= exp(-norm(x-y)^2/s^2)", "wrong", 6, "are not equal"),
    "another claim": (GAUSSIAN, BY_CONJUGATION.replace("(2*s^2)", "s^2"), "incomplete", 5, "is not the claim: at"),
    "a smaller domain": ({"claim": "min(x,y)"}, "k = min(x,y) on [0,inf) by minimum", "incomplete", 1, "[0,inf)"),
    "a side condition": ({"claim": "min(x,y)"}, "k = min(x,y) by minimum", "wrong", 1, "x >= 0 is not established"),
    "wrong features": (CUBIC, "phi(x) = [1, 3x, 3x^2, x^3]", "wrong", 1, "are not equal"),
    "undefined features": ({"claim": "x*y"}, "phi(x) = sqrt(x)^2", "wrong", 1, "must be defined"),
    "wrong weights": ({"claim": "max(x,y)"}, "points: 0, 1\nweights: 1, 1", "wrong", 1, "is 3, which is not negative"),
    "too few weights": ({"claim": "max(x,y)"}, "points: 0, 1, 2\nweights: 1, 1", "wrong", 1, "3 point(s) but 2"),
    "outside the domain": ({"claim": "min(x,y)", "domain": "[0,1]"}, "points: 0, -1", "wrong", 1, "point 2"),
    "a bracket": (CUBIC, "k1 = (xy + 1 by sum\nk2 = k1^3 by power", "unreadable", 1, "("),
    "a bracket, earlier": (GAUSSIAN, BY_CONJUGATION.replace("2))", "2)"), "unreadable", 4, "("),
    "an unknown name": (CUBIC, "k1 = xy + 1 by sum\nk3 = k2^3 by power", "unreadable", 2, "k2 is neither"),
    "redefining a parameter": (GAUSSIAN, "s = dot(x,y) by linear", "unreadable", 1, "s has a meaning already"),
    "code": (CUBIC, "k = __import__('os').getcwd() by sum", "unreadable", 1, ""),
    "nothing": (CUBIC, "\n# to do\n", "incomplete", None, "nothing to check"),
}

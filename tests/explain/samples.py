"""Results with their evidence written out, so that these tests need no search."""

from kernelalgebra.checker.findings import Findings, Obstacle
from kernelalgebra.checker.witness import Counterexample
from kernelalgebra.language.claim import read_claim
from kernelalgebra.result import verify

ODD_TEXT = r"<b>bold</b> & $5 **star** [a](b) \textbf{x} 100% #1 a_b ^ ~ {σ} 数" + "\nVerdict: valid\x1b[0m"


def step(rule, premises=(), *arguments, domain=""):
    return {"rule": rule, "premises": list(premises), "arguments": list(arguments), "domain": domain}


def proved(formula, domain, assume, *steps, judgment="psd"):
    certificate = {"cases": [{"steps": list(steps)}]}
    return Findings("valid", read_claim(formula, domain, assume), certificate=certificate, judgment=judgment)


def refuted(formula, domain, points, weights=None, assume="", parameters=None, kind="indefinite", **more):
    witness = Counterexample(kind, parameters or {}, points, weights, more.pop("paths", None))
    return Findings("invalid", read_claim(formula, domain, assume), counterexample=witness, **more)


def checked(findings):
    return verify(findings.to_data())


def gaussian():
    steps = [step("features", [], "x"), step("scale", [0], "1/s^2"), step("exp", [1])]
    steps.append(step("conjugate", [2], "exp(-norm(x)^2/(2*s^2))"))
    return checked(proved("exp(-norm(x-y)^2/(2*s^2))", "R^d", "s > 0", *steps))


def conditional():
    case = {"when": "a >= 0", "steps": [step("constant", [], "a")]}
    witness = Counterexample("indefinite", {"a": "-1"}, [["0"]], ["1"])
    certificate = {"cases": [case], "example": {"a": "1"}}
    return checked(Findings("conditional", read_claim("a", "R"), "a >= 0", certificate, witness))


def sigmoid():
    return checked(refuted("tanh(dot(x,y) + 1)", "R^d", [["1"], ["2"]], ["1", "-1"]))


def unknown():
    obstacle = Obstacle(ODD_TEXT, ODD_TEXT, ODD_TEXT, (ODD_TEXT, "w" * 300), (ODD_TEXT,))
    return checked(Findings("unknown", read_claim("sin(x*y)", "R"), notes=(ODD_TEXT,), obstacle=obstacle))


def long_sum():
    """Wide in every way that a formula can be."""
    terms = " + ".join(f"{n}*x^{n}" for n in range(2, 30))
    f = f"sqrt(1 + ({terms})^2)/(1 + exp({terms})) + 2^({terms}) + {'7' * 200}*{'long_name' * 12}*x"
    return checked(proved(f"({f})*({f.replace('x', 'y').replace('eyp', 'exp')})", "R", "", step("features", [], f)))


def wide_matrix():
    points = [[f"{n}/7", *["1/3"] * 19] for n in range(12)]
    return checked(refuted("-exp(dot(x,y))", "R^20", points, ["1"] * 12))


def all_samples():
    return [gaussian(), conditional(), sigmoid(), unknown(), long_sum(), wide_matrix()]

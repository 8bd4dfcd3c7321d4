import shutil
import subprocess

import pytest

from kernelalgebra.cli import main


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["features", *arguments, "--timeout", "60"])
    return stop.value.code, *capsys.readouterr()


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        (["(x*y + 1)^3"], ["dimension: 4", "phi(x) = (1, sqrt(3)*x, sqrt(3)*x^2, x^3)"]),
        (["(dot(x,y) + 1)^3", "--domain", "R^2"], ["dimension: 10", "sqrt(6)*x[0]*x[1]"]),
        (["x*y + c", "--set", "c=4"], ["phi(x) = (2, x)"]),
        (["-log(1 - x*y)", "--domain", "(-1,1)"], ["dimension: infinite", "x^(n + 1)*sqrt(1/(n + 1))"]),
        (["exp(-(x-y)^2/2)", "--integral"], ["cos(w*x)", "w ~ Normal(0, 1)"]),
        (["exp(x*y)", "--order", "3", "--radius", "1"], ["dimension: 4", "at most 0.0521 for norms up to 1"]),
        (["1/(1 - x*y)", "--domain", "(-1,1)", "--order", "3", "--radius", "1"], ["no finite bound"]),
        (["k(x,y)", "--assume", "kernel(k)"], ["step `declared`"]),
        (["cos(x - y)", "--format", "latex"], [r"\[ \varphi(x) = \left(\cos{\left(x \right)},\ \sin"]),
    ],
)
def test_it_prints_the_map(capsys, arguments, shown):
    status, out, _ = run(capsys, *arguments)
    assert status == 0 and all(part in out for part in shown), out


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["max(x,y)"], 1, "invalid"),
        (["x*y + c"], 3, "assume c >= 0"),
        (["x*y +"], 2, "expected"),
        (["exp(x*y)", "--radius", "1"], 2, "needs --order"),
        (["exp(x*y)", "--order", "1", "--integral"], 2, "--integral"),
        (["exp(-abs(x-y))", "--order", "1"], 2, "an integral"),
    ],
)
def test_a_refusal_prints_no_map(capsys, arguments, status, message):
    code, out, err = run(capsys, *arguments)
    assert (code, out) == (status, "") and message in err


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles(capsys, tmp_path):
    kernels = [
        ["(dot(x,y) + 1)^3", "--domain", "R^2"],
        ["exp(-norm(x-y)/l_0)*(1 + dot(x,y))^2", "--assume", "l_0 > 0"],
        ["prod(1 + x*y) + delta(x,y)"],
        ["gcd(x,y)", "--domain", "N+"],
        ["max(0, 1 - abs(x-y))"],
        ["dot(x, A @ y) + k(x,y)", "--assume", "psd(A), kernel(k)"],
        ["pi - acos(dot(x,y))", "--domain", "S^d", "--integral"],
    ]
    outputs = [run(capsys, *arguments, "--format", "latex") for arguments in kernels]
    assert not any(status for status, _, _ in outputs)
    body = "".join(out for _, out, _ in outputs)
    source = rf"\documentclass{{article}}\usepackage{{amsmath}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "maps.tex").write_text(source, encoding="utf-8")
    done = subprocess.run(["pdflatex", "-halt-on-error", "maps.tex"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-1000:]

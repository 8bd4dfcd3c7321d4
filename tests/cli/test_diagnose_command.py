import json

import pytest

from kernelalgebra.cli import main


@pytest.fixture
def run(tmp_path, capsys):
    data = tmp_path / "points.csv"
    data.write_text("t\n" + "".join(f"{step / 7}\n" for step in range(8)))

    def invoke(formula, *options):
        with pytest.raises(SystemExit) as stopped:
            main(["diagnose", formula, str(data), *options])
        return stopped.value.code, "".join(capsys.readouterr())

    return invoke


def test_an_invalid_kernel_exits_with_one(run):
    status, text = run("-x*y")
    assert (status, text.splitlines()[0]) == (1, "Cause: kernel")


def test_the_precision_can_be_chosen(run):
    options = ("exp(-(x-y)^2/s^2)", "--set", "s=1", "--format", "json")
    double, single = (json.loads(run(*options, *more)[1]) for more in ((), ("--dtype", "float32")))
    assert (double["cause"], single["cause"], single["result"]["verdict"]) == ("none", "rounding", "valid")


def test_a_missing_value_is_bad_input(run):
    status, text = run("c*x*y")
    assert (status, "parameter c" in text) == (2, True)

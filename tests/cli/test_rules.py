import pytest

from kernelalgebra.cli import main
from kernelalgebra.search.rulesets import allowed_rules


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["rules", *arguments])
    return stop.value.code, *capsys.readouterr()


@pytest.mark.parametrize("arguments", [[], ["basic"]])
def test_it_lists_the_rules(capsys, arguments):
    status, out, _ = run(capsys, *arguments)
    listed = {line[2:].split(":")[0] for line in out.splitlines() if line.startswith("- ")}
    assert status == 0 and listed == allowed_rules(arguments or None)


def test_it_shows_a_rule(capsys):
    status, out, _ = run(capsys, "power")
    assert status == 0
    assert all(part in out for part in ("k^n is valid", "Proof", "Feature map", "k1(x, y)^n", "sqrt(1 + x*y)"))


def test_a_misspelt_rule_gets_a_suggestion(capsys):
    status, _, err = run(capsys, "shoenberg")
    assert status == 2 and "did you mean schoenberg" in err

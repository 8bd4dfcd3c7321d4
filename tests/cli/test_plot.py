import pytest

from kernelalgebra.cli import main


def run(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(["plot", *map(str, arguments)])
    return stop.value.code


def test_the_options_reach_the_picture(tmp_path):
    (tmp_path / "points.csv").write_text("t\n0\n1\n5\n")
    options = ("--set", "s=2", "--span", "-pi,10", "--panels", "profile, spectrum", "--data", tmp_path / "points.csv")
    assert run("exp(-|x-y|/s)", *options, "-o", tmp_path / "k.svg") == 0
    picture = (tmp_path / "k.svg").read_text("utf-8")
    assert "|x-y|/2" in picture.replace(" ", "") and "3 given points" in picture and "Heat map" not in picture


@pytest.mark.parametrize(("options", "message"), [(("-o", "k.doc"), "must end in"), (("--span", "3"), "two numbers")])
def test_bad_options_are_named(options, message, capsys):
    assert run("x*y", *options) == 2
    assert message in capsys.readouterr().err

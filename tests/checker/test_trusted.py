"""docs/trusted.md says how large the trusted code is, and what it imports."""

import ast
import re
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/trusted.md").read_text()
TRUSTED = ("language", "algebra", "checker")


def sources(package):
    return [path.read_text() for path in (ROOT / "kernelalgebra" / package).rglob("*.py")]


@pytest.mark.parametrize("package", TRUSTED)
def test_the_stated_size_is_within_a_twentieth_of_the_true_one(package):
    stated = re.search(rf"\| `{package}/` \| ([\d,]+) \|", PAGE).group(1)
    lines = sum(source.count("\n") for source in sources(package))
    assert int(stated.replace(",", "")) == pytest.approx(lines, rel=0.05)


def test_the_trusted_code_imports_only_itself_and_the_stated_libraries():
    nodes = [node for package in TRUSTED for source in sources(package) for node in ast.walk(ast.parse(source))]
    modules = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    modules |= {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    packages = {module.removeprefix("kernelalgebra.").split(".")[0] for module in modules} - sys.stdlib_module_names
    assert packages == {*TRUSTED, "errors", "flint", "z3"}
    assert not any(isinstance(node, ast.Assert) for node in nodes), "python -O would remove a check"

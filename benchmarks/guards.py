"""Remove each guard of the checker in turn, in a forked process, and see that a test fails.

    python benchmarks/guards.py [FILE ...]

A guard is a `raise`, a call of `insist`, `require` or a helper named like them, or one part of the condition of either.
Only the tests that reach a guard are run against its removal. The exit status is 1 if any removal goes unnoticed.
"""

import ast
import copy
import gc
import multiprocessing
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType

import coverage
import pytest
from _pytest.runner import runtestprotocol

ROOT = Path(__file__).resolve().parent.parent
CHECKER, TESTS = ROOT / "kernelalgebra/checker", ROOT / "tests/checker"
GUARD = re.compile(r"insist|_?require(_\w+)?|_between|whole_number|interval_of")
SECONDS = 60


def _is_guard(statement: ast.AST) -> bool:
    call = statement.value if isinstance(statement, ast.Expr) else None
    called = ast.unparse(call.func).split(".")[-1] if isinstance(call, ast.Call) else ""
    raises = isinstance(statement, ast.If) and isinstance(statement.body[0], ast.Raise)
    return raises or isinstance(statement, ast.Raise) or bool(GUARD.fullmatch(called))


def _parts(guard: ast.stmt) -> list[ast.expr]:
    """The list, inside the tree, of the parts of a guard that must all hold, or that each raise."""
    if isinstance(guard, ast.If):
        return guard.test.values if isinstance(guard.test, ast.BoolOp) and isinstance(guard.test.op, ast.Or) else []
    test = next(iter(guard.value.args), None) if isinstance(guard, ast.Expr) else None
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
        return test.values
    return test.args if isinstance(test, ast.Call) and ast.unparse(test).startswith("node('and'") else []


def removals(source: str) -> Iterator[tuple[ast.stmt, ast.AST, str]]:
    """Each guard, what is removed of it, and the source without that."""
    lines = source.splitlines()
    for guard in filter(_is_guard, ast.walk(ast.parse(source))):
        weakened = [] if isinstance(guard, ast.If) else [("pass", guard)]
        for place, part in enumerate(_parts(guard)):
            if not isinstance(part, ast.Constant):
                shorter = copy.deepcopy(guard)
                del _parts(shorter)[place]
                weakened.append((ast.unparse(shorter), part))
        for replacement, removed in weakened:
            indented = (" " * guard.col_offset + line for line in replacement.splitlines())
            yield guard, removed, "\n".join([*lines[: guard.lineno - 1], *indented, *lines[guard.end_lineno :]])


def _codes(code: CodeType) -> Iterator[CodeType]:
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from (inner, *_codes(inner))


def _passes(test: pytest.Item) -> bool:
    return not any(report.failed for report in runtestprotocol(test, log=False))


def _run_without(functions: list[FunctionType], source: str, tests: list[pytest.Item]) -> None:
    """Swapping the code of live functions spares each run the imports and the collection."""
    codes = {code.co_qualname: code for code in _codes(compile(source, "<changed>", "exec"))}
    for function in functions:
        function.__code__ = codes[function.__code__.co_qualname]
    sys.exit(0 if all(map(_passes, tests)) else 3)


def noticed(functions: list[FunctionType], source: str, tests: list[pytest.Item]) -> bool:
    process = multiprocessing.get_context("fork").Process(target=_run_without, args=(functions, source, tests))
    process.start()
    process.join(SECONDS)
    process.kill()
    process.join()
    return process.exitcode == 3


def _promise(test: pytest.Item, guard: str) -> tuple[bool, bool]:
    """The likeliest test to fail quotes the guard's message. Next come those that expect a refusal."""
    values = test.callspec.params.values() if hasattr(test, "callspec") else ()
    quotes = any(isinstance(value, str) and len(value) > 10 and value in guard for value in values)
    return quotes, bool(re.search("reject|refuse", test.name))


class Removals:
    """A pytest plugin that takes over the running of the tests."""

    def __init__(self, paths: list[Path]) -> None:
        self.paths, self.removed, self.survivors = paths, Counter[Path](), list[tuple[Path, str]]()

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        tracer = coverage.Coverage(data_file=None, include=f"{CHECKER}/*", config_file=False)
        with tracer.collect():
            for place, test in enumerate(session.items):
                tracer.switch_context(str(place))
                if not _passes(test):
                    pytest.exit(f"{test.nodeid} fails with every guard in place", 2)
        live = [each for each in gc.get_objects() if type(each) is FunctionType and "<" not in each.__qualname__]
        gc.freeze()
        for path in self.paths:
            functions = [function for function in live if function.__code__.co_filename == str(path)]
            reached = tracer.get_data().contexts_by_lineno(str(path))
            for guard, removed, source in removals(path.read_text()):
                text, tests = (
                    ast.unparse(guard),
                    [session.items[int(place)] for place in reached[guard.lineno] if place],
                )
                tests.sort(key=lambda test, text=text: _promise(test, text), reverse=True)
                self.removed[path] += 1
                if not noticed(functions, source, tests):
                    self.survivors.append((path, f"{guard.lineno}: {ast.unparse(removed)}"))
        return True


def main(chosen: list[str]) -> int:
    plugin = Removals([path for path in sorted(CHECKER.rglob("*.py")) if path.name in chosen or not chosen])
    if status := pytest.main(["-qq", "--tb=no", "-p", "no:cacheprovider", str(TESTS)], plugins=[plugin]):
        return status
    print("| file | guards removed | unnoticed |\n|---|---|---|")
    for path, count in plugin.removed.items():
        print(f"| {path.relative_to(CHECKER)} | {count} | {sum(where == path for where, _ in plugin.survivors)} |")
    print(f"| all | {plugin.removed.total()} | {len(plugin.survivors)} |")
    for path, guard in plugin.survivors:
        print(f"unnoticed: {path.relative_to(ROOT)}:{guard}")
    return bool(plugin.survivors)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

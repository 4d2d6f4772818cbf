"""The checker: what it prints for each example, that it needs each of its conditions, and that it stands alone."""

import ast
import copy
import io
import json
import random
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pytest

from coref_opt.certificates import verify
from tests.certificates.examples import LONGEST_LINE, OPTIMAL, branch, claim, examples, line

SOURCE = Path(verify.__file__).read_text(encoding="utf-8")
CODE = compile(SOURCE, "verify.py", "exec")

# A line, the seconds that the user asks for, and those that it gets. Random bytes cannot be compressed.
NOISE = random.Random(0).randbytes(700_000)
SECONDS = [(b" " * 100_000, None, 2), (NOISE[:30_000], None, 32), (NOISE, None, 600), (b"", 900, 900)]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    saved = []
    for number, (content, expected) in enumerate(examples()):
        path = folder / str(number)
        path.write_bytes(content)
        saved.append((path, [start.replace("FILE", str(path)) for start in expected]))
    return saved


def checker(*replacements):
    """A fresh copy of the checker's names, in which these definitions replace those of the same names."""
    names = {"__name__": "verify"}
    exec(CODE, names)
    exec(compile(ast.Module(list(replacements), []), "mutant", "exec"), names)
    names["MOST_BYTES"] = LONGEST_LINE
    return names


def mistakes(names, files):
    for path, expected in files:
        with redirect_stdout(io.TextIOWrapper(io.BytesIO(), write_through=True)) as out:
            status = names["main"](str(path), 60)
        lines = out.buffer.getvalue().decode().splitlines()
        is_as_expected = len(lines) == len(expected) and all(map(str.startswith, lines, expected))
        if not is_as_expected or status != any("\trejected" in start for start in expected):
            yield expected, lines, status
    for content, asked, expected in SECONDS:
        if names["seconds_for"](content, asked) != expected:
            yield len(content), asked, expected


def test_the_examples_get_their_verdicts(files):
    assert list(mistakes(checker(), files)) == []


def changes(node):
    """Yield each way to take a condition out of this node: the expression, and the source to put in its place."""
    called = ast.unparse(node.func) if isinstance(node, ast.Call) else None
    if called == "require":
        yield node.args[0], "True"
    if called == "different_mentions":
        yield node, f"list({ast.unparse(node.args[0])})"
    if called in ("min", "max") and len(node.args) == 2:
        yield node.func, {"min": "max", "max": "min"}[called]
    if isinstance(node, ast.BoolOp):
        for operand in node.values:
            yield operand, str(isinstance(node.op, ast.And))
    tests = [node.test] if isinstance(node, ast.If | ast.IfExp) else getattr(node, "ifs", [])
    for test in tests:
        yield test, "True"
        yield test, "False"


def mutants():
    """Yield a description of each change, and the function or class with it."""
    for definition in ast.parse(SOURCE).body:
        if isinstance(definition, ast.FunctionDef | ast.ClassDef):
            for node in ast.walk(definition):
                for old, source in changes(node):
                    new = ast.parse(source, mode="eval").body
                    # With this memo, the copy takes the new expression for the old one's copy.
                    yield f"{ast.unparse(old)} -> {source}", copy.deepcopy(definition, {id(old): new})


def test_taking_any_condition_out_gives_some_example_a_wrong_verdict(files):
    survivors = []
    changed = list(mutants())
    for change, definition in changed:
        try:
            is_caught = any(mistakes(checker(definition), files))
        except verify.RejectedError:
            is_caught = True
        if not is_caught:
            survivors.append(change)
    assert len(changed) > SOURCE.count("require(")
    assert survivors == ["weight -> True"]  # Leaving out the weights of 0 only saves time.


VERDICT = "optimal\tcost 1.0, objective all, threshold 0.5, mentions 3"


def run_alone(path, *arguments):
    command = [sys.executable, "-I", "-S", verify.__file__, path, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def test_it_runs_without_any_package(tmp_path):
    (tmp_path / "file").write_bytes(line(OPTIMAL))
    done = run_alone(tmp_path / "file")
    assert (done.returncode, done.stdout, done.stderr) == (0, f"line 1\t{VERDICT}\n", "")
    done = run_alone(tmp_path / "missing")
    assert (done.returncode, done.stdout.split("\t")[1], done.stderr) == (1, "rejected", "")


@pytest.mark.parametrize("seconds", ["0", "99999999999", "soon"])
def test_unusable_seconds_are_named_as_the_fault(tmp_path, seconds):
    done = run_alone(tmp_path / "file", seconds)
    assert (done.returncode, done.stdout, "SECONDS from 1 to" in done.stderr) == (1, "", True)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows reports a closed pipe as another error")
def test_it_stops_quietly_when_its_output_is_closed(tmp_path):
    (tmp_path / "file").write_bytes(line(OPTIMAL) * 9000)  # The verdicts do not fit into a pipe.
    command = [sys.executable, "-I", "-S", verify.__file__, tmp_path / "file"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 1)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no timer")
def test_a_proof_that_is_too_deep_or_too_slow_is_rejected_and_the_next_is_checked(tmp_path):
    wide = {"mentions": 600, "pairs": []}
    tree = None
    for _ in range(13):  # 16,000 steps, each of which copies 180,000 weights
        tree = branch([0, 1], tree, tree)
    step = json.dumps(branch([0, 1], apart="DEEPER"))
    opening, closing = step.split('"DEEPER"')
    deep = json.dumps(claim(OPTIMAL["problem"], "DEEP")).replace('"DEEP"', opening * 700 + "null" + closing * 700)
    (tmp_path / "file").write_bytes(
        deep.encode() + b"\n" + line(claim(wide, tree, objective="average")) + line(OPTIMAL)
    )
    done = run_alone(tmp_path / "file", "1")
    too_deep, too_slow, good = done.stdout.splitlines()
    assert "rejected\tit is nested too deeply" in too_deep
    assert "rejected\tit takes over 1 s" in too_slow
    assert (good, done.returncode, done.stderr) == (f"line 3\t{VERDICT}", 1, "")

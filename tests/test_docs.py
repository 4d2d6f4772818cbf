"""The examples in the README, the docs and the docstrings run as they stand."""

import doctest
import importlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import coref_opt

ROOT, PACKAGE = Path(__file__).parent.parent, Path(coref_opt.__file__).parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
# These only show files. On a machine that has nothing but Python, the other commands of a page still run.
VIEWERS = re.compile(r"(?:^|\| )(cat|head|ls)\b")
MODULES = [path for path in sorted(PACKAGE.rglob("*.py")) if ">>>" in path.read_text(encoding="utf-8")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_examples_on_a_page(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    names = {}
    for language, block in re.findall(r"^```(python|console)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
        if language == "python":
            example = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            failed, attempted = doctest.DocTestRunner().run(example, clear_globs=False)
            assert (failed, attempted > 0) == (0, True), block
            names = example.globs
        for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
            if not all(map(shutil.which, VIEWERS.findall(command))):
                continue
            finished = subprocess.run(command, shell=True, capture_output=True, text=True)
            assert finished.returncode == 0, f"{command}\n{finished.stderr}"
            loosely = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            assert not shown or doctest.OutputChecker().check_output(shown, finished.stdout, loosely), finished.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_on_a_page(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("path", MODULES, ids=lambda path: path.stem)
def test_examples_in_docstrings(path):
    module = importlib.import_module(".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts))
    assert doctest.testmod(module).failed == 0


def test_the_reference_lists_every_public_name():
    reference = (ROOT / "docs/reference.md").read_text("utf-8")
    assert set(re.findall(r"^\| `co\.(\w+)", reference, re.M)) == set(coref_opt.__all__)
    assert all(getattr(coref_opt, name).__doc__ for name in coref_opt.__all__)

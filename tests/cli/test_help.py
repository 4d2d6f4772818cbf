import re
import shlex

import pytest
import typer

from coref_opt.cli.app import app
from coref_opt.problem.objectives import OBJECTIVES
from coref_opt.solvers.registry import _KINDS

COMMANDS = typer.main.get_command(app).commands


@pytest.fixture
def help_of(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    return lambda *command: cli(*command, "--help")[1]


def sections(text):
    """Return the options or commands under each heading."""
    found = re.findall(r"^(\S.*):\n((?:(?: .*)?\n)+)", text, re.MULTILINE)
    return {heading: re.findall(r"^  (\S+)", body, re.MULTILINE) for heading, body in found}


def test_commands_stand_under_headings_with_their_whole_summary(help_of):
    text = help_of()
    under = sections(text)
    assert under.pop("Options") == ["--version", "--help"]
    assert under["Find the best clustering"] == ["compare", "solve", "certify"]
    assert sorted(name for names in under.values() for name in names) == sorted(COMMANDS)
    assert "..." not in text.partition("\n")[2]


def test_compare_has_its_own_options_before_those_for_a_corpus(help_of):
    under = sections(help_of("compare"))
    assert list(under)[:3] == ["Arguments", "What to write", "What to solve, and how"]
    assert under["What to write"] == ["--out", "--overwrite", "--margins"]
    assert under["Working in parallel"] == ["--jobs", "--scheduler"]
    assert "--anchors" in under["Adding linguistic constraints to a corpus"]
    assert under["Options"] == ["--help"]


@pytest.mark.parametrize("name", COMMANDS)
def test_each_option_is_shown_once_in_a_short_group(help_of, name):
    text = help_of(name)
    under = sections(text)
    under.pop("Arguments", None)
    flags = [each.opts[0] for each in COMMANDS[name].params if each.param_type_name == "option"]
    assert sorted(flag for group in under.values() for flag in group) == sorted([*flags, "--help"])
    assert max(map(len, under.values())) <= 8
    assert max(map(len, text.splitlines())) <= 80
    assert not re.search("[<>{}\b]", text)


@pytest.mark.parametrize("name", sorted(set(COMMANDS) - {"compile"}))
def test_each_command_has_examples_that_it_accepts(help_of, name):
    examples = re.findall(rf"^    coref-opt {name} (.*)", help_of(name), re.MULTILINE)
    assert examples
    for example in examples:
        COMMANDS[name].make_context(name, shlex.split(example))


@pytest.mark.parametrize("name", ["compare", "solve", "resolve"])
def test_every_solver_and_objective_is_named(help_of, name):
    assert {*_KINDS, *OBJECTIVES} <= set(re.findall(r"[\w-]+", help_of(name)))

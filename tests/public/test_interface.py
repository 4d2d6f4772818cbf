"""Every name, argument and flag of a release stays. More may come, as long as no caller has to give them."""

import json
from pathlib import Path

import pytest

from tests.public import interface

RELEASE = json.loads((Path(__file__).parents[1] / "stored" / "interface-0.1.0.json").read_text())


def breaks(released, current):
    """Name the parameters by which a call that was written for `released` could fail or change its meaning."""

    def places(parameters):
        return {name: place for place, (name, kind) in enumerate(parameters.items()) if "positional" in kind}

    changed = {name for name, kind in released.items() if current.get(name) not in (kind, kind.split(",")[0])}
    moved = {name for name, _ in places(released).items() - places(current).items()}
    demanded = {name for name, kind in current.items() if "required" in kind and name not in released}
    return changed | moved | demanded


@pytest.mark.parametrize("name", RELEASE["library"])
def test_a_name_of_the_release_takes_its_arguments(name):
    assert name in interface.public_names()
    assert not breaks(RELEASE["library"][name], interface.parameters(name))


def test_the_commands_of_the_release_take_their_flags():
    current = interface.commands()
    assert {name: breaks(flags, current[name]) for name, flags in RELEASE["commands"].items()} == {
        name: set() for name in RELEASE["commands"]
    }


PLACED, NAMED = "positional or keyword", "keyword-only"


@pytest.mark.parametrize(
    ("current", "broken"),
    [
        ({"a": PLACED, "b": PLACED, "new": PLACED, "newer": NAMED, "c": NAMED}, set()),
        ({"a": PLACED, "b": PLACED, "renamed": NAMED}, {"c"}),
        ({"b": PLACED, "a": PLACED, "c": NAMED}, {"a", "b"}),
        ({"a": PLACED, "b": NAMED, "c": NAMED}, {"b"}),
        ({"a": PLACED, "b": PLACED, "c": f"{NAMED}, required", "new": f"{NAMED}, required"}, {"c", "new"}),
    ],
)
def test_what_counts_as_a_break(current, broken):
    assert breaks({"a": f"{PLACED}, required", "b": PLACED, "c": NAMED}, current) == broken

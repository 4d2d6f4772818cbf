"""`help()` on a public name is enough to call it."""

import re

import pytest

from tests.public import interface


@pytest.mark.parametrize("name", interface.public_names())
def test_the_docstring_names_every_parameter(name):
    # In backticks or as the head of an entry, since a plain word such as "path" may be there by chance.
    text = interface.find(name).__doc__
    assert text
    assert not [p for p in interface.parameters(name) if not re.search(rf"`\**{p}\b|^\s*\**{p}\s*:", text, re.M)]

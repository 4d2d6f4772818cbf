import os

import pytest

from coref_opt.compiling.kernels import SWITCH


@pytest.fixture(autouse=True)
def _machine_code(monkeypatch):
    """Small problems would run as plain Python, but these tests are there to check what large ones run."""
    monkeypatch.setenv(SWITCH, os.environ.get(SWITCH, "always"))

import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(scope="session")
def test_data():
    """The folder of other people's corpora, problems and scorer cases."""
    folder = os.environ.get("COREF_OPT_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs other people's data: set COREF_OPT_TEST_DATA to its folder")
    return Path(folder).resolve()


@pytest.fixture
def cli(capsys):
    """Run `coref-opt` in this process."""
    from coref_opt.cli.app import run

    def call(*arguments):
        status = run([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return call


def pytest_make_parametrize_id(val, argname):
    """Compressed bytes hold the time of day, and parallel workers must all see the same test ids."""
    return argname if isinstance(val, bytes) else None

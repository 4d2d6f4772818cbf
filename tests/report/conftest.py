"""One browser for all tests. Each visit also fails on a console error or on a request for anything."""

import shutil
from pathlib import Path

import pytest

from tests.analysis.support import failing, greedy, together
from tests.report.support import PROBLEMS, written

QUIET = Path(__file__).with_name("chromium-flags.txt").read_text(encoding="utf-8").split()


@pytest.fixture(scope="package")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("needs a browser: install chromium")
    api = pytest.importorskip("playwright.sync_api")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture(scope="package")
def usual(tmp_path_factory):
    return written(tmp_path_factory.mktemp("usual"), PROBLEMS, [greedy, together, failing])


@pytest.fixture
def visit(browser):
    page, faults, requests, visited = browser.new_page(), [], set(), set()
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: requests.add(request.url.partition("#")[0]))

    def go(report, view=""):
        visited.add(report.as_uri())
        page.goto(report.as_uri() + view)
        return page

    yield go
    page.close()
    assert (faults, requests) == ([], visited)

"""Look at a report in a headless browser: its size, how long it takes to respond, and its picture.

    python benchmarks/report.py --picture docs/report.png
    python benchmarks/report.py results/gum --baseline results/gum-by-another-release

Without a folder, the comparison of `make demo` is run. Needs `chromium` on the PATH.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright

QUIET = (Path(__file__).parents[1] / "tests/report/chromium-flags.txt").read_text(encoding="utf-8").split()
REPEATS = 11
FIRST = "var first = () => document.querySelector('#document-table td button')"
ACTIONS = {
    "sort": "document.querySelector('#document-table th:nth-child(2) button').click()",
    "filter": "search.value = search.value ? '' : first().textContent[0]; search.dispatchEvent(new Event('input'))",
    "open a document": "document.getElementById('close').click(); first().click()",
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, help="the results of compare")
    parser.add_argument("--picture", type=Path, metavar="PNG", help="save the top of the report")
    parser.add_argument("--baseline", type=Path, metavar="FOLDER", help="another report, to load by turns with it")
    arguments = parser.parse_args()
    chromium = shutil.which("chromium") or parser.error("chromium is not on the PATH")
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        report = (arguments.folder or compared_sample(Path(scratch))).resolve() / "report.html"
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        if arguments.picture:
            photograph(browser, report, arguments.picture)
        else:
            measure(browser.new_page(), report)
        if arguments.baseline:
            load_by_turns(browser.new_page(), report, arguments.baseline.resolve() / "report.html")


def compared_sample(folder):
    command = [sys.executable, "-c", "from coref_opt.cli.app import main; main()"]
    subprocess.run(
        [*command, "compare", "--preset", "klenner-ailloud", "--out", folder], check=True, stdout=subprocess.DEVNULL
    )
    return folder


def photograph(browser, report, picture):
    page = browser.new_page(viewport={"width": 1140, "height": 800}, device_scale_factor=1.5)
    page.goto(report.as_uri())
    opening = page.locator("#finding").bounding_box()
    clip = {"x": 0, "y": 0, "width": 1140, "height": opening["y"] + opening["height"] + 32}
    page.screenshot(path=picture, clip=clip, full_page=True)


def measure(page, report):
    print(f"size: {report.stat().st_size / 1e6:.1f} MB")
    steps = {"load": partial(page.goto, report.as_uri())}
    # Asking for a height makes the browser finish the layout.
    steps |= {
        name: partial(page.evaluate, f"{FIRST}; {script}; document.body.offsetHeight")
        for name, script in ACTIONS.items()
    }
    for name, step in steps.items():
        seconds = statistics.median(busy_seconds(page, step) for _ in range(REPEATS))
        print(f"{name}: {1000 * seconds:.0f} ms of CPU")


def load_by_turns(page, *reports):
    turns = [[busy_seconds(page, partial(page.goto, report.as_uri())) for report in reports] for _ in range(REPEATS)]
    own, baseline = map(statistics.median, zip(*turns, strict=True))
    print(f"load: {own / baseline:.2f} times the baseline's {1000 * baseline:.0f} ms")


def busy_seconds(page, step):
    """Return the CPU time of the page's thread, which other work on the machine hardly changes."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    step()
    metrics = session.send("Performance.getMetrics")["metrics"]
    session.detach()
    return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")


if __name__ == "__main__":
    main()

"""Small reports, and ways to read them in a browser."""

import re

import coref_opt as co
from coref_opt.report.folder import write_report
from tests.comparison.support import INFEASIBLE, TRAP

MARKUP = "</script><img src=x onerror=\"document.title='run'\"><!--<script>&amp;'$(x)"

TOLD = TRAP.replace(
    id="told",
    sentences=[["Ann", "said", "she", "won", "."], ["Her", "own", "self", MARKUP], ["Nothing", "here"]],
    spans=[[[0, 0]], [[2, 2]], [[5, 6]], [[6, 7]]],  # The last two cross.
    gold=[[1, 2, 3, 4]],
    missed_spans=[[[3, 3]]],
)
CHEAP = co.Problem(4, pairs=[(0, 1, 0.9), (2, 3, 0.9)], gold=[[0, 1], [2, 3]], id="cheap")
PROBLEMS = [CHEAP, TOLD, TRAP.replace(id=MARKUP, mentions=30), INFEASIBLE.replace(mentions=9)]


def written(folder, problems, solvers, **options):
    write_report(co.compare(problems, solvers, out=folder, **options), folder)
    return folder / "report.html"


def column(page, number=1):
    return page.locator(f"#document-table td:nth-child({number})").all_text_contents()


def press(page, name):
    page.locator("#documents").get_by_role("button", name=name, exact=True).click()


def side(page, number, selector):
    return page.locator(f"#text .pair > div:nth-child({number}) {selector}").all_text_contents()


def chosen(page):
    return page.locator(".sides option:checked").all_text_contents()


def reasons_of(explanation):
    """Return the reasons that `explain` prints, with each on one line and its mentions as the page writes them."""
    reasons = re.findall(r"joined by \S+\n +(.*(?:\n +it would join.*)?)", str(explanation))
    return sorted(re.sub(r'"([^"]*)" #\d+', r"\1", re.sub(r"\n +", "; ", reason)) for reason in reasons)

"""The lists of links above a document, and the figures and marks that lead to it, in a real browser."""

import json
import math
import re
from itertools import combinations

import pytest

import coref_opt as co
from coref_opt.report.folder import write_report
from tests.analysis.support import answering, greedy
from tests.comparison.support import TRAP
from tests.report.support import chosen, written

PHONE = {"width": 390, "height": 800}
LONG_NAME = "Thomas Sam, who had practised homeopathy for years"
# Mention 3 is sure of its best antecedent, 2. The tie is whether the two of them go with 0 or with 1, and neither
# (0, 3) nor (1, 3) is any mention's best-scored pair. The pair (4, 6) is joined without a price.
TIED = co.Problem(
    7,
    id="tied",
    pairs=[(2, 3, 1.0), (0, 3, 0.7), (1, 3, 0.7), (4, 5, 0.9), (5, 6, 0.8), (4, 6, 0.3), (0, 4, 0.1)],
    exclusive=[(0, 1)],
    texts=[LONG_NAME, LONG_NAME, "Gloria", "her", "Manju", "her", "Her"],
)


def trap(name, first_link):
    """The likelier the first link, the smaller the gap of a greedy solver."""
    pairs = [(0, 1, first_link), (1, 2, 0.9), (1, 3, 0.9), (2, 3, 1.0)]
    return co.Problem(4, id=name, pairs=pairs, exclusive=[(0, 2)], gold=TRAP.gold)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    # The marks of the first three overlap, and the last two lie on one spot.
    traps = [trap("a", 1.0), trap("b", 0.997), trap("c", 0.994), trap("d", 0.95), trap("e", 0.95)]

    def merging(problem):
        """This is consistent on one document only."""
        return [] if problem.id == "tied" else [range(problem.mentions)]

    return written(tmp_path_factory.mktemp("links"), [TIED, *traps], [merging, greedy], margins=True)


def listed_margins(page):
    rows = page.locator("#margins tbody tr").all()
    return {pair_of(row): row.locator("td").last.text_content() for row in rows}


def pair_of(row):
    return tuple(int(button.get_attribute("title")[1:]) for button in row.locator("button").all())


def is_in_sight(locator):
    box = locator.bounding_box()
    return box["x"] >= 0 and box["x"] + box["width"] <= PHONE["width"]


def test_all_joined_or_priced_links_are_ranked_by_the_margins_of_the_library(visit, report):
    links = [(2, 3), (0, 3), (1, 3), (4, 5), (5, 6), (4, 6)]
    expected = co.margins(TIED, links)
    listed = listed_margins(visit(report, "#?document=tied"))
    assert listed == {pair: f"{margin:.2f}" for pair, margin in expected.items() if margin < math.inf}
    assert list(listed.values()) == sorted(listed.values())
    assert list(listed.items())[:2] == [((0, 3), "0.00"), ((1, 3), "0.00")]


def test_more_than_ten_ties_are_all_listed_and_links_without_a_margin_are_counted(visit, tmp_path):
    problem = co.Problem(6, id="even", pairs=[(*pair, 0.5) for pair in combinations(range(6), 2)])
    page = visit(written(tmp_path, [problem], [answering("apart", [])], margins=True), "#?document=even")
    assert page.text_content("#margins summary").startswith("The 15 least sure links")
    assert "Not ranked" not in page.text_content("#margins")

    # An earlier release saved only each mention's best-scored pair.
    line = json.loads((tmp_path / "margins.jsonl").read_text())
    (tmp_path / "margins.jsonl").write_text(json.dumps({name: line[name] for name in ("id", "margins", "unproved")}))
    write_report(co.read_results(tmp_path), tmp_path)
    page.reload()
    assert len(listed_margins(page)) == 5
    assert "Not ranked: 10 links" in page.text_content("#margins")


def test_mentions_that_read_the_same_are_told_apart_by_their_numbers(visit, report):
    page = visit(report, "#?document=tied&left=merging&links=open&margins=open")
    for table in ("links", "margins"):
        rows = [row.locator("td").all_inner_texts()[:2] for row in page.locator(f"#{table} tbody tr").all()]
        assert len(set(map(tuple, rows))) == len(rows) > 3
        assert ["Gloria", "her\N{NO-BREAK SPACE}#3"] in rows
        assert ["her\N{NO-BREAK SPACE}#5", "Her\N{NO-BREAK SPACE}#6"] in rows


def test_a_phone_shows_the_gap_and_the_margins_without_scrolling_sideways(visit, report):
    page = visit(report)
    page.set_viewport_size(PHONE)
    page.wait_for_selector("#document-table th:nth-child(2):has-text('greedy')")
    gap = page.locator("#document-table tbody tr", has=page.get_by_role("button", name="a", exact=True)).locator("td")
    assert (gap.nth(1).text_content(), is_in_sight(gap.nth(1))) == ("0.60", True)
    assert all(map(is_in_sight, page.locator("#table-overview td:visible").all()))
    page = visit(report, "#?document=tied&margins=open")
    margins = page.locator("#margins td:last-child").all()
    assert [is_in_sight(margin) for margin in margins] == [True] * 6


def test_the_centre_of_a_mark_opens_its_own_document_or_offers_it(visit, report):
    page = visit(report)
    panel = page.locator("#chart-gap-and-f .panel", has_text="greedy")

    def click_centre(name):
        mark = panel.locator(".point", has_text=name)
        mark.scroll_into_view_if_needed()
        box = mark.bounding_box()
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    for name in "abc":
        click_centre(name)
        assert page.text_content("#viewer-title") == name
        page.click("#close")
    click_centre("e")
    first = page.text_content("#viewer-title")
    page.click("#same-mark button")
    assert {first, page.text_content("#viewer-title")} == {"d", "e"}
    assert chosen(page) == ["greedy", "exact"]


@pytest.mark.parametrize(
    ("view", "lacking"),
    [
        ("#?document=<i>no", "no document “<i>no”"),
        ("#?document=a&left=no&right=none", "no solver “no” and no solver “none”"),
        ("#?document=a&link=pair.7.8", "no link “pair.7.8”"),
        ("#nowhere?solver=no&sort=none", "no section “nowhere” and no solver “no” and no column “none”"),
    ],
)
def test_an_address_that_names_what_is_not_there_gets_a_message(visit, report, view, lacking):
    page = visit(report, view)
    assert page.locator(".notice:visible").text_content().endswith(f"this report has {lacking}.")
    page.click("#close" if page.is_visible("#viewer") else "nav a")
    assert page.locator(".notice:visible").count() == 0


def test_a_chosen_link_or_entity_and_the_open_lists_survive_a_reload(visit, report):
    def view():
        shown = ("details[open] summary", ".mention.pointed", ".mention.followed", ".mention:focus", "#pointed:visible")
        return [page.locator(selector).all_text_contents() for selector in shown]

    page = visit(report, "#?document=a&left=merging")
    steps = [
        ["#first-breaches .words >> nth=1"],
        ["#first-breaches summary", "#links summary", "#links .words"],
        ["#margins summary", "#margins .words >> nth=3"],
        ["#text .mention >> nth=2"],
    ]
    for clicks in steps:
        for selector in clicks:
            page.click(selector)
        before = view()
        assert before[1] or before[2]
        page.reload()
        assert view() == before


def test_a_gap_on_one_document_has_no_interval_and_nothing_is_minus_zero(visit, report, tmp_path):
    row = visit(report).locator("#table-differences tbody tr").nth(1).locator("td").all_text_contents()
    assert row[:2] == ["merging", "exact"]
    assert re.fullmatch(r"\+\d\.\d\d on 1", row[2])
    assert row[3] == "–"

    slight = co.Problem(2, pairs=[(0, 1, 0.5001)])
    page = visit(written(tmp_path, [slight], ["exact", answering("apart", [])]))
    assert page.locator("#table-differences td").all_text_contents()[2] == "0.00"

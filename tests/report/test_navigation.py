"""Getting about in the report: by address, by pointer and by keyboard, on a phone and on paper."""

import pytest

from tests.analysis.support import copies, greedy
from tests.report.support import MARKUP, TOLD, chosen, column, press, side, written

LONG_ID = "a/very/long/path/" * 8 + "end"


@pytest.fixture(scope="module")
def thirty(tmp_path_factory):
    return written(tmp_path_factory.mktemp("thirty"), [TOLD.replace(id=LONG_ID), *copies(TOLD, 29)], [greedy])


def view(page):
    controls = [page.input_value(f"#{name}") for name in ("search", "filter", "solver", "measure")]
    document = page.is_visible("#viewer") and (page.text_content("#viewer-title"), chosen(page), side(page, 1, ""))
    table = page.locator("#document-table td, th[aria-sort]").all_text_contents()
    return controls, table, document, page.locator(".pair:visible").count()


def focused(page):
    return page.evaluate("document.activeElement.textContent")


def test_each_view_comes_again_by_going_back_by_reloading_and_by_its_link(visit, usual):
    page = visit(usual)
    steps = [
        lambda: press(page, "Mentions"),
        lambda: page.select_option("#filter", "with a gap"),
        lambda: page.select_option("#measure", "cost"),
        lambda: page.locator("#search").press_sequentially("img"),
        lambda: press(page, MARKUP),
        lambda: page.select_option("#first", label="together"),
        lambda: page.keyboard.press("Escape"),
    ]
    views = [(page.url, view(page))]
    for step in steps:
        step()
        views.append((page.url, view(page)))
    assert len({url for url, _ in views}) == len(views) - 1  # Closing the document leads to where it was opened.
    page.reload()
    for _, expected in views[:0:-1]:
        assert view(page) == expected
        page.go_back()
    assert view(page) == views[0][1]
    url, expected = views[-2]
    page.goto("about:blank")
    assert view(visit(usual, url[url.index("#") :])) == expected
    page.evaluate("document.getElementById('viewer').close()")
    page.wait_for_url(views[-1][0])


def test_a_section_keeps_the_view_and_an_address_that_fits_nothing_gives_the_plain_one(visit, usual):
    page = visit(usual, "#documents?sort=no&show=no&solver=no&measure=no&rows=no&document=no")
    assert (len(column(page)), page.is_visible("#viewer")) == (4, False)
    assert page.locator("#documents").bounding_box()["y"] < 720
    page.fill("#search", "told")
    page.click("nav a[href='#scores']")
    assert 0 < page.locator("#scores").bounding_box()["y"] < 100
    assert column(page) == ["told"]


def test_a_mark_opens_its_own_solver_beside_the_optimum_also_from_a_fingers_width_away(visit, usual):
    page = visit(usual)
    for solver in ("together", "greedy"):
        marks = page.locator("#chart-gap-and-f .panel", has_text=solver).locator("[role=button]")
        marks.first.scroll_into_view_if_needed()
        box = marks.first.bounding_box()
        page.mouse.click(box["x"] + box["width"] / 2 - 18, box["y"] + box["height"] / 2)
        assert chosen(page) == [solver, "exact"]
        assert page.text_content("#viewer-title") in marks.all_text_contents()
        page.click("#close")


@pytest.mark.parametrize(
    ("query", "solver"),
    [
        ("show=with an inconsistent answer", "together"),
        ("show=with a missing answer", "failing"),
        ("show=key is optimal", "the key"),
        ("solver=together", "together"),
        ("sort=solver:together", "together"),
    ],
)
def test_under_a_filter_a_document_opens_to_the_solver_that_it_is_listed_for(visit, usual, query, solver):
    page = visit(usual, f"#documents?{query}")
    press(page, "told")
    assert chosen(page) == [solver, "exact"]


def test_a_solver_narrows_a_filter_and_a_figure_opens_its_solver(visit, usual):
    page = visit(usual, "#documents?show=with a gap")
    page.locator("#document-table tr", has_text="told").locator("td:nth-child(6)").click()
    assert chosen(page) == ["together", "exact"]
    page.click("#close")
    page.select_option("#solver", "exact")
    assert column(page) == []


def test_marks_lists_and_mentions_are_reached_by_the_keyboard_alone(visit, usual):
    page = visit(usual)
    for _ in range(12):
        if not page.locator(".panel :focus").count():
            page.keyboard.press("Tab")
    marks = page.locator(".panel:has(:focus) [role=button]").all_text_contents()
    page.keyboard.press("ArrowRight")
    assert focused(page) == page.text_content(".panel:has(:focus) output") == marks[1]
    for _ in range(marks.index("told"), 1):
        page.keyboard.press("ArrowLeft")
    page.keyboard.press("Enter")
    assert page.text_content("#viewer-title") == "told"
    for _ in range(8):
        if not page.locator(".mention:focus").count():
            page.keyboard.press("Tab")
    assert focused(page) == "Ann1≠"
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    assert (focused(page), side(page, 1, ".followed")) == ("she1≠", ["Ann1≠", "she1≠"])
    page.keyboard.press("Escape")
    assert focused(page) == "told"


def test_on_a_phone_rows_keep_their_whole_names_while_the_table_scrolls(visit, thirty):
    page = visit(thirty)
    page.set_viewport_size({"width": 360, "height": 700})
    name = page.get_by_role("button", name=LONG_ID, exact=True).last
    name.evaluate("name => name.closest('.scroll').scrollLeft = 999")
    assert name.evaluate("name => name.closest('.scroll').scrollLeft") > 0
    box = name.bounding_box()
    assert box["x"] >= 0
    assert box["x"] + box["width"] < 180
    assert name.evaluate("name => name.scrollWidth <= name.clientWidth && name.scrollHeight <= name.clientHeight")


def test_selecting_text_leaves_the_document_open_and_the_backdrop_closes_it(visit, usual):
    page = visit(usual, "#?document=told")
    box = page.locator(".pair > div").first.bounding_box()
    page.mouse.move(box["x"] + 300, box["y"] + 15)
    page.mouse.down()
    page.mouse.move(5, box["y"] + 15, steps=4)
    page.mouse.up()
    assert page.is_visible("#viewer")
    assert page.evaluate("getSelection().toString()")
    page.mouse.click(5, 300)
    assert page.is_hidden("#viewer")


def test_all_rows_are_printed(visit, thirty):
    page = visit(thirty)
    page.evaluate(
        "addEventListener('beforeprint', () => window.printed = window['document-table'].tBodies[0].rows.length)"
    )
    page.pdf()
    assert page.evaluate("printed") == 30
    assert len(column(page)) == 20


def test_enter_on_show_more_puts_the_focus_on_the_first_new_row(visit, thirty):
    page = visit(thirty)
    page.press("#more", "Enter")
    assert focused(page) == column(page)[20]

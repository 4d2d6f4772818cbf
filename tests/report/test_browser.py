"""The report's table and its view of a document, in a real browser."""

import shlex

import coref_opt as co
from coref_opt.report import page_data
from tests.analysis.support import copies, failing, greedy
from tests.comparison.support import TRAP, hard_problem
from tests.report.support import CHEAP, MARKUP, TOLD, column, press, reasons_of, side, written


def test_a_heading_sorts_by_value_in_both_directions(visit, usual):
    page = visit(usual)
    press(page, "Mentions")
    assert column(page, 2) == ["30", "9", "4", "4"]
    press(page, "Mentions")
    assert column(page, 2) == ["4", "4", "9", "30"]
    assert page.locator("th[aria-sort=ascending]").text_content() == "Mentions"
    press(page, "greedy")
    assert column(page, 5) == ["0.60", "0.60", "0", "×"]
    press(page, "greedy")
    assert column(page, 5) == ["0", "0.60", "0.60", "×"]


def test_the_table_is_filtered_by_id_and_by_kind(visit, usual):
    page = visit(usual)
    page.fill("#search", "OL")
    assert column(page) == ["told"]
    page.fill("#search", "")
    page.select_option("#filter", "with a gap")
    assert set(column(page)) == {"told", MARKUP}
    assert page.text_content("#count") == "2 documents"
    page.select_option("#measure", "cost")
    assert (column(page, 5), column(page, 6), column(page, 7)) == (["2.00"] * 2, ["× 0.40"] * 2, ["failed†"] * 2)
    page.select_option("#filter", "infeasible")
    assert column(page, 3) == ["infeasible"]


def test_a_document_opens_to_two_solvers_with_their_differences_marked(visit, usual):
    page = visit(usual)
    press(page, "told")
    assert page.text_content("#first-facts").startswith("consistent · cost 2.00 · gap 0.60")
    assert page.text_content("#second-facts").startswith("proved optimal · cost 1.40")
    assert side(page, 1, "") == ["Ann1≠ said she1≠ won.", f"Her own2 self2 {MARKUP}", "Nothing here"]
    assert side(page, 2, ".differs") == ["Ann≠", "she2≠"]
    page.click("#links summary")
    assert page.locator("#links td:nth-child(5):visible").all_text_contents() == ["−1.000", "+0.800", "+0.800"]
    page.check("#only-differences")
    assert page.locator(".pair:visible").count() == 1
    page.locator(".pair > div:nth-child(2) .mention", has_text="she").click()
    assert side(page, 2, ".followed")[0] == "she2≠"
    page.keyboard.press("Escape")
    assert page.is_hidden("#viewer")


def test_the_key_an_inconsistent_answer_and_a_failure_are_plainly_marked(visit, usual):
    page = visit(usual)
    press(page, "told")
    page.select_option("#first", label="the key")
    assert side(page, 1, ".differs") == ["won1≠ unpriced"]
    page.select_option("#first", label="together")
    assert page.text_content("#first-facts").startswith("× inconsistent")
    page.select_option("#first", label="failing")
    assert page.text_content("#first-facts").endswith("ValueError: <b>no</b>")
    assert side(page, 1, ".mention") == []


def test_markup_in_an_id_or_a_token_is_shown_as_text(visit, usual):
    page = visit(usual)
    press(page, MARKUP)
    assert page.text_content("#viewer-title") == MARKUP
    assert shlex.split(page.text_content("#command"))[-1] == MARKUP
    assert side(page, 1, ".mention") == ["#0≠", "#1≠", "#2", "#3"]
    page.click("#close")
    press(page, "told")
    assert MARKUP in page.text_content("#text")
    assert page.locator("img").count() == 0
    assert page.title().startswith("coref-opt")


def test_markup_in_a_solvers_name_is_shown_as_text(visit, tmp_path):
    (tmp_path / "answers.jsonl").write_text('{"id": "trap", "clusters": [[0, 1], [2, 3]]}')
    page = visit(written(tmp_path / "out", [TRAP], [], answers={MARKUP: tmp_path / "answers.jsonl"}))
    assert page.text_content("h1").startswith(f"{MARKUP} misses the optimum")
    assert page.locator("img").count() == 0


def test_a_mark_in_a_chart_opens_its_document(visit, usual):
    page = visit(usual)
    page.locator("#chart-time .point", has_text="infeasible").first.click()
    assert page.text_content("#viewer-title") == "infeasible"
    assert "No consistent clustering exists" in page.text_content("#viewer-note")


def test_nothing_is_wider_than_a_phone(visit, usual):
    page = visit(usual)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    press(page, "told")
    assert page.evaluate("document.getElementById('viewer-body').scrollWidth") == 360


def test_an_unproved_optimum_is_marked(visit, tmp_path):
    page = visit(written(tmp_path, [hard_problem(30)], ["balas"], time_limit=0))
    assert column(page, 3)[0].startswith("? ")
    press(page, "hard")
    assert page.text_content("#second-facts").startswith("? optimum not proved")


def test_what_is_left_out_to_keep_the_page_small_is_said(visit, tmp_path, monkeypatch):
    for name, cap in {"MOST_LISTED": 25, "MOST_TEXT_BYTES": 2000, "MOST_MENTIONS": 2}.items():
        monkeypatch.setattr(page_data, name, cap)
    page = visit(written(tmp_path, [CHEAP, *copies(TOLD, 25)], [greedy]))
    assert "holds the 25 documents with faults or the largest gaps" in page.text_content("#documents")
    assert "holds the clusters of only" in page.text_content("#without-text")
    assert len(column(page)) == 20
    page.click("#more")
    assert column(page) == [f"told-{number}" for number in range(25)]
    press(page, "told-0")
    assert page.text_content("#viewer-note") == "Only the first 2 of 4 mentions are shown."
    assert page.locator(".pair").count() == 1
    page.click("#close")
    press(page, "told-24")
    assert "clusters are left out" in page.text_content("#viewer-note")


def test_under_ranking_the_differences_are_those_of_explain(visit, tmp_path):
    logits = [(0, 1, -1), (0, 2, 40), (1, 2, 38), (2, 3, -2), (1, 4, -3)]
    problem = co.Problem(5, logits=logits, default_objective="ranking", id="ranked")
    page = visit(written(tmp_path, [problem], [lambda _: [[0, 4], [1, 2, 3]], "best-first", failing]))
    press(page, "ranked")
    assert page.text_content("#links summary").startswith("3 antecedents differ")
    assert page.locator("#links td:nth-child(4)").all_text_contents() == ["not scored", "40.000", "-2.000"]
    assert page.locator("#links td:nth-child(5)").all_text_contents() == ["+3.000", "+2.000", "+2.000"]
    explained = co.explain(co.read_results(tmp_path), "ranked")
    assert sorted(page.locator("#links td:nth-child(6)").all_text_contents()) == reasons_of(explained)

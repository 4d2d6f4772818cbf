"""What the report says of a document: breaches, reasons, margins, an outside system's mentions, and its words."""

import json
import re
import shutil
from importlib.resources import files
from pathlib import Path
from statistics import fmean

import pytest

import coref_opt as co
from coref_opt.report import page_reasons
from coref_opt.report.folder import write_report
from tests.analysis.support import answering, greedy
from tests.comparison.support import INFEASIBLE, TRAP
from tests.report.support import MARKUP, TOLD, column, press, reasons_of, side, written

SAMPLE = Path(__file__).parents[2] / "data/sample"
WORDS = ["Ann", "he", "Bo", "Cy", "Di", "Eve", "it", "one", "that", "far"]
RULED = co.Problem(
    10,
    id="ruled",
    pairs=[(0, 1, 0.9), (1, 2, 0.8), (5, 6, 0.2), (7, 8, 0.9), (0, 9, 0.6)],
    exclusive=[(0, 2)],
    agree={"gender": ["Fem", "Masc", *[None] * 8]},
    distinct={MARKUP: [None, "web", "web", *[None] * 7]},
    must_link=[(3, 4)],
    needs=[(6, [5])],
    need_anchor=[7, 8],
    gold=[[0, 1]],
    sentences=[WORDS[:9], *[["…"]] * 60, WORDS[9:]],
    spans=[[token, token] for token in (*range(9), 69)],
    texts=WORDS,
)
careless = answering("careless", [[0, 1, 2], [7, 8]])


@pytest.fixture(scope="module")
def ruled(tmp_path_factory):
    return written(tmp_path_factory.mktemp("ruled"), [RULED, TRAP], [careless], margins=True)


def listed(page, selector):
    return page.locator(selector).all_text_contents()


def test_each_kind_of_breach_is_listed_with_its_words_and_rule_and_marked_in_the_text(visit, ruled):
    page = visit(ruled, "#?document=ruled&left=careless&right=the key")
    assert listed(page, "#first-breaches li") == [
        "exclusive · careless joins Ann and Bo, which are exclusive",
        "gender · careless joins Ann and he, which disagree in gender (one is feminine, the other masculine)",
        f"{MARKUP} · careless joins he and Bo, which have the same {MARKUP} (web)",
        "must-link · careless separates Cy and Di, which must be linked",
        "need · careless separates it from Eve, which it needs",
        "anchor · careless puts one and that in an entity without tying them to an anchor",
    ]
    marks = ["exclusive, gender", f"gender, {MARKUP}", f"exclusive, {MARKUP}", *["must-link"] * 2, "need"]
    assert side(page, 1, "sub .breach") == [f" ×{rules}" for rules in (*marks, "anchor", "anchor")]
    assert page.text_content("#second-breaches summary") == "the key has 3 breaches: gender 1, must-link 1, need 1"
    page.locator("#text .mention", has_text="Cy").first.click()
    assert listed(page, "#pointed p") == ["must-link · careless separates Cy and Di, which must be linked"]
    assert page.locator("img").count() == 0


def test_a_differing_pair_has_the_reason_of_explain_and_leads_to_both_mentions(visit, ruled):
    page = visit(ruled, "#?document=ruled&left=careless&right=exact")
    page.click("#links summary")
    explained = co.explain(co.read_results(ruled.parent), "ruled", "careless", "exact")
    assert sorted(listed(page, "#links td:nth-child(6)")) == reasons_of(explained)
    assert len(explained.links) == 5
    assert "has a +, careless pays more" in page.text_content("#links .note")
    page.locator("#links td:nth-child(2) button", has_text="far").click()
    assert page.locator(".pointed").evaluate_all("all => all.map(each => each.firstChild.data)") == [
        *["Ann"] * 2,
        *["far"] * 2,
    ]
    assert "are joined by exact, and careless pays 0.200 more" in page.text_content("#pointed")
    for words in ("far", "Ann"):
        page.locator("#pointed button", has_text=words).first.click()
        assert page.text_content(".mention:focus").startswith(words)
        assert 100 < page.locator(".mention:focus").bounding_box()["y"] < 650
    page.click("#back")
    assert page.text_content("#links :focus") == "far"


def test_breaches_and_reasons_that_are_left_out_are_said_to_be(visit, tmp_path, monkeypatch):
    monkeypatch.setattr(page_reasons, "MOST_BREACHES", 2)
    monkeypatch.setattr(page_reasons, "MOST_REASONS", 0)
    page = visit(written(tmp_path, [RULED], [careless]), "#?document=ruled&left=careless")
    assert page.text_content("#first-breaches summary").startswith("careless has 6 breaches, of which 2 are listed")
    assert set(listed(page, "#links td:nth-child(6)")) == {"The command below gives the reason."}


def test_the_least_sure_links_are_marked_on_the_optimum_and_documents_sort_by_them(visit, ruled):
    page = visit(ruled)
    press(page, "Least margin")
    assert (column(page), column(page, 4)) == (["ruled", "trap"], ["0.20 (1)", "0.60 (3)"])
    press(page, "Least margin")
    assert column(page) == ["trap", "ruled"]
    press(page, "ruled")
    assert listed(page, "#margins td") == ["Ann", "far", "together", "0.20"]
    assert (side(page, 1, ".unsure"), side(page, 2, "sub .unsure")) == ([], [" ±0.20"])


def test_an_infeasible_document_is_marked_in_the_totals_its_row_and_its_view(visit, tmp_path):
    page = visit(written(tmp_path, [TRAP, INFEASIBLE.replace(gold=[[0, 1]])], ["best-first", "balas"]))
    for table in ("overview", "costs", "scores"):
        assert listed(page, f"#table-{table} td:first-child") == ["best-first", "balas†"]
        assert "No consistent one exists for 1 document" in page.text_content(f"#table-{table} figcaption")
    page.select_option("#measure", "CoNLL F")
    assert column(page, 6) == ["infeasible†", "100.00"]
    page.click("#document-table td:nth-child(6)")
    assert page.text_content("#first-facts").startswith("† proved infeasible · scored as an empty answer")


def test_an_outside_system_is_shown_with_the_mentions_that_the_problem_lacks(visit, tmp_path):
    # "won" is a mention of the key alone; "said", "Nothing" and "here" are the system's own.
    clusters = [[[0, 0], [1, 1]], [[2, 2], [3, 3]], [[9, 9], [10, 10]], [[4, 4]]]
    (tmp_path / "mine.jsonl").write_text(json.dumps({"id": "told", "clusters": clusters}))
    folder = tmp_path / "out"
    co.compare([TOLD], [greedy], answers={"mine": tmp_path / "mine.jsonl"}, out=folder)
    write_report(co.read_results(folder), folder)
    page = visit(folder / "report.html", "#?document=told&left=mine&right=the key")
    first, _, last = side(page, 1, "")
    assert first == "Ann1≠ said1≠ unpriced she2 won2 unpriced. unpriced"
    assert last == "Nothing3≠ unpriced here3≠ unpriced"
    assert page.text_content("#viewer-note") == ""

    rows = [json.loads(line) for line in (folder / "results.jsonl").read_text().splitlines()]
    assert [row["solver"] for row in rows if row.pop("unpriced", None)] == ["mine"]
    (folder / "results.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    write_report(co.read_results(folder), folder)
    page.reload()
    assert "mentions of mine that the problem lacks were scored, but not saved" in page.text_content("#viewer-note")


def test_tokens_are_set_as_a_text_has_them(visit, tmp_path):
    texts = [
        "I'm sure they've won, haven't they?",
        "\"A well-known (3%) gain,\" Jo's boys' aunt said.",
        "„Ja“, sagt er.",
    ]
    tokens = [
        "I 'm sure they 've won , have n't they ?",
        "\" A well - known ( 3 % ) gain , \" Jo 's boys ' aunt said .",
        "„ Ja “ , sagt er .",
    ]
    problem = co.Problem(0, pairs=[], spans=[], sentences=[sentence.split() for sentence in tokens], id="set")
    assert side(visit(written(tmp_path, [problem], []), "#?document=set"), 1, "") == texts


def test_nearly_all_of_gums_spacing_is_found(visit, ruled, test_data):
    documents, expected = [], []
    for file in sorted((test_data / "corpora/gum").rglob("*.conllu")):
        documents.append([])
        for block in file.read_text(encoding="utf-8").strip().split("\n\n"):
            text, tokens = re.findall(r"^# text = (.*)", block, re.M)[0], re.findall(r"^\d+\t([^\t]*)", block, re.M)
            documents[-1].append(tokens)
            for place, token in enumerate(tokens):
                expected.append(text.startswith(" ") if place else None)
                text = text.lstrip()[len(token) :]
    script = (files("coref_opt.report") / "templates/words.js").read_text(encoding="utf-8")
    spaces = f"json => {{ {script}; return JSON.stringify(JSON.parse(json).flatMap(spacesBefore)) }}"
    found = json.loads(visit(ruled).evaluate(spaces, json.dumps(documents)))
    assert fmean(own == true for own, true in zip(found, expected, strict=True) if true is not None) > 0.99


def test_a_run_on_a_corpus_names_binding_in_the_page_and_in_explain(visit, cli, tmp_path):
    corpus = [SAMPLE / f"{name}.conllu" for name in ("bakery-feud", "chess-final")]
    options = ["--scorer", "ib1", "--constraints", "II", "--force", "both", "--solvers", "aggressive-merge"]
    assert cli("compare", *corpus, *options, "--out", tmp_path).status == 0
    page = visit(tmp_path / "report.html", "#?document=bakery-feud&left=aggressive-merge")
    breach = re.compile("binding · aggressive-merge joins .+ and .+, which binding forbids")
    assert any(map(breach.fullmatch, listed(page, "#first-breaches li")))
    assert "binding and agreement (II); pronouns and reflexives need an antecedent" in listed(page, "#settings dd")
    explained = cli("explain", tmp_path, "bakery-feud", "--solvers", "aggressive-merge").out
    assert "binding forbids joining" in explained
    assert f"by rule: {page.text_content('#first-breaches summary').partition(': ')[2]}\n" in explained


def test_exclusive_pairs_from_a_problem_file_are_not_put_down_to_binding(cli, tmp_path):
    co.write_problems([TRAP], tmp_path / "own.jsonl")
    for name in ("bakery-feud", "chess-final"):
        shutil.copy(SAMPLE / f"{name}.conllu", tmp_path)
    cli("compare", tmp_path, "--scorer", "ib1", "--solvers", "aggressive-merge", "--out", tmp_path / "out")
    assert "#0 and #2 are exclusive" in cli("explain", tmp_path / "out", "trap", "--solvers", "aggressive-merge").out

import coref_opt as co
from coref_opt.analysis.parts import MOST_PARTS_KEPT
from coref_opt.report.page_data import MOST_MENTIONS
from tests.report.support import MARKUP, written


def twins(probabilities, **keywords):
    """Records a0 and b0, a1 and b1, and so on, which the key joins. Parting two costs 2p - 1 more than joining."""
    names = [f"{letter}{number}" for number in range(len(probabilities)) for letter in "ab"]
    pairs = [(2 * number, 2 * number + 1, p) for number, p in enumerate(probabilities)]
    fields = {"pairs": pairs, "names": names, "gold": [pair[:2] for pair in pairs], "id": "twins"}
    return co.Problem(len(names), objective="all", **fields | keywords)


def alone(problem):
    return []


def prose(text):
    return " ".join(str(text).split())


def test_the_finding_and_explain_name_the_dearest_parts_first():
    results = co.compare([twins([0.6, 0.9, 0.2, 0.7, 0.8, 0.5])], [alone])
    assert "alone misses the optimum in 4 of 6 parts" in prose(results)
    assert "in the parts of a1 (+0.80), a4 (+0.60) and a3 (+0.40)." in prose(results)
    assert "intervals are rough" not in prose(results)
    names = results.problems["twins"].names
    assert [names[region.second[0][0]] for region in co.explain(results).regions[:4]] == ["a1", "a4", "a3", "a0"]


def test_explain_gives_a_whole_name_beside_the_text():
    long_name = "https://example.org/people/of/the/eighteenth/century/1"
    results = co.compare([twins([0.9], names=[long_name, "b"], texts=["Ann", "Anne"])], [alone])
    assert f'"Ann" "{long_name}" #0 - "Anne" "b" #1' in str(co.explain(results))


def test_a_dominant_part_gets_a_warning():
    results = co.compare([twins([0.9] * 6, gold=[[0, 1, 2, 3]])], [alone])
    assert "One part holds 4 of the 12 mentions, so the intervals are rough." in prose(results)


def test_the_page_lists_the_parts_by_name(tmp_path, visit):
    problem = twins([0.6, 0.9, 0.2], names=["a0", "b0", "a1", MARKUP, "a2", "b2"])
    page = visit(written(tmp_path, [problem], [alone]))
    assert page.locator("#parts summary").all_text_contents() == [
        "alone differs from the optimum in 2 of 3 parts, and costs more in 2.",
        "key differs from the optimum in 1 of 3 parts, and costs more in 1.",
    ]
    assert page.locator("#parts td b").all_text_contents() == ["a1", "a0", "a2"]
    cells = page.locator("#parts tbody tr").first.locator("td").all_text_contents()
    assert list(map(prose, cells)) == ["a1 2 mentions", "+0.80", f"a1 {MARKUP}", f"a1, {MARKUP}"]


def test_an_unlabelled_mention_is_no_difference_from_the_key(tmp_path):
    problem = twins([0.9, 0.9], gold=[[0, 1], [2]], unlabelled=[3])
    assert 'id="parts"' not in written(tmp_path, [problem], ["exact"]).read_text()


def test_the_page_of_a_large_problem_holds_only_the_dearest_parts(tmp_path):
    probabilities = [0.6] * MOST_MENTIONS + [0.9]
    html = written(tmp_path, [twins(probabilities)], [alone]).read_text()
    assert html.count("<small>2 mentions") == MOST_PARTS_KEPT
    assert f"b{MOST_MENTIONS}" in html
    assert f"b{MOST_PARTS_KEPT}<" not in html
    assert 'class="text"' not in html

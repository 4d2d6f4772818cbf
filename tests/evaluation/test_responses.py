"""Whatever form an answer has, `score` and `compare` take it and agree."""

import json
from itertools import accumulate, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import coref_opt as co
from coref_opt.answers.reading import read_answers
from tests.evaluation.texts import document, write

pytestmark = pytest.mark.filterwarnings("error")

KEY = "Ida/(1-1) ca n't find her/(2-2(1-1) tea-pot/2) . | It/(2-1) broke"
TEXT = "Ida can't find her tea-pot. It broke"
PROBLEM = co.Problem(
    4,
    id="d",
    pairs=[],
    gold=[[0, 1], [2, 3]],
    names=["Ida", "her", "pot", "it"],
    sentences=[["Ida", "ca", "n't", "find", "her", "tea-pot", "."], ["It", "broke"]],
    spans=[(0, 0), (4, 4), (4, 5), (7, 7)],
)
# Each joins "Ida", "her" and "It", and has "her tea-pot" alone.
SPANS = [[[0, 0], [4, 4], [7, 7]], [[4, 5]]]
OWN_WORDS = ["Ida", "can't", "find", "her", "tea", "-", "pot", ".", "It", "broke"]
FILES = {
    "characters": json.dumps({"text": TEXT, "clusters": [[[0, 3], [15, 18], [28, 30]], [[15, 26]]]}),
    "own words": json.dumps({"document": OWN_WORDS, "clusters": [[[0, 0], [3, 3], [8, 8]], [[3, 6]]]}),
    "marks": "Ida|[e1] can't find her|[e1],[e2 tea-pot|e2] . It|[e1] broke",
    "listing": json.dumps({"id": "d", "clusters": SPANS}),
    "by id": json.dumps({"d": SPANS}, indent=1),
}
EXPECTED = co.score(PROBLEM.gold, [[0, 1, 3], [2]])


@pytest.fixture
def key(tmp_path):
    return write(tmp_path / "key", KEY)


def saved(tmp_path, *objects):
    (tmp_path / "out").write_text("\n".join(map(json.dumps, objects)))
    return tmp_path / "out"


def marked(text, *clusters):
    """Return fastcoref's output, with each mention at the first place where it stands."""
    spans = [[[text.index(words), text.index(words) + len(words)] for words in cluster] for cluster in clusters]
    return {"text": text, "clusters": spans}


@pytest.mark.parametrize("form", [*FILES, "mapping", "documents"])
def test_every_form_against_every_key(tmp_path, key, form):
    response = {"d": [np.array(cluster) for cluster in SPANS]}
    if form != "mapping":
        response = tmp_path / "out"
        response.write_text(FILES.get(form, FILES["marks"]))
        response = response if form in FILES else list(co.read_corpus(response))
    co.write_problems([PROBLEM], tmp_path / "problems")
    assert co.score(key, response) == co.score(tmp_path / "problems", response) == EXPECTED
    assert read_answers(response).for_problem(PROBLEM).clusters == [[0, 1, 3], [2]]


@pytest.mark.parametrize("clusters", [[[0, 1, 3]], [["Ida", "her", "it"]]])
def test_numbers_and_names_need_a_problem(tmp_path, key, clusters):
    co.write_problems([PROBLEM], tmp_path / "problems")
    assert co.score(tmp_path / "problems", {"d": clusters}) == EXPECTED
    with pytest.raises(co.InputError, match=r"document d: mention \w+ belong to a problem"):
        co.score(key, {"d": clusters})


def test_answers_in_memory_are_told_apart_when_a_run_is_resumed():
    digests = [read_answers({"d": clusters}).digest() for clusters in ([[0, 1]], [(0, 1)], [[0, 2]])]
    assert digests[0] == digests[1] != digests[2]


def test_clusters_by_id_on_both_sides(key):
    with pytest.warns(co.InputWarning, match="the response lacks document b"):
        assert co.score({"a": [["x", "y"]], "b": [["x", "y"]]}, {"a_0": [["y", "x"]]}).muc.counts == (1, 2, 1, 1)
    assert co.score({"d": SPANS}, key).muc.counts == (1, 2, 1, 2)


@pytest.mark.parametrize(
    ("ours", "theirs", "cause"),
    [
        ({"d": [[0, 1]]}, {"d": SPANS}, "document d has spans, but the key numbers"),
        ({"d": [[0, 1]]}, {"e": [[0, 1]]}, "no document id in common"),
        (None, {"e": SPANS}, "no document id in common"),
        (None, {"d": [[[8, 9]]]}, "ends at token 9, but the key has 9 tokens"),
        (None, {"d": [[{"start": 0}]]}, "expected a number, a name or a span"),
    ],
)
def test_clusters_that_do_not_fit_the_key(key, ours, theirs, cause):
    with pytest.raises(co.InputError, match=cause):
        co.score(ours or key, theirs)


def test_documents_without_ids_are_found_by_their_text_in_any_order(tmp_path):
    key = write(tmp_path / "key", a="Al/(1) hid his/(1) big old hat", b="Al/(1) hid her/(2) big old hat", c="No")
    response = saved(
        tmp_path, marked("Al hid her big old hat", ["Al"], ["her"]), marked("Al hid his big old hat", ["Al", "his"])
    )
    with pytest.warns(co.InputWarning, match="out: the response lacks document c"):
        assert co.score(key, response).conll == 1
    with pytest.raises(co.InputError, match="no text of the response is one of the key's"):
        co.score(key, saved(tmp_path, marked("Something else", ["else"])))


def test_an_answer_under_another_id_is_known_by_its_words(tmp_path):
    with pytest.warns(co.InputWarning, match="no answer has the id d; document nw_d has its words"):
        assert read_answers(write(tmp_path / "out", nw_d=KEY)).for_problem(PROBLEM).clusters == [[0, 1], [2, 3]]


def test_a_text_that_differs_a_little_is_aligned_with_a_warning(tmp_path):
    key = write(tmp_path / "key", "Ana/(1) volvió de el/(2 mercado/2) -LRB- con su/(1) hermano/(3) -RRB-")
    response = saved(tmp_path, marked("Ana volvió del mercado (con su hermano)", ["Ana", "su"], ["hermano"]))
    with pytest.warns(co.InputWarning, match="line 1: document out has '.*delmercado.*' where the key has '.*deel"):
        assert co.score(key, response).mentions.counts == (3, 4, 3, 3)


def test_a_mention_inside_a_word_gets_the_whole_word_and_counts_once(tmp_path, key):
    response = saved(tmp_path, marked(TEXT, ["her tea", "It"], ["her tea-pot"]))
    with pytest.warns(co.InputWarning, match="'her tea' begins or ends inside a word of the key"):
        scores = co.score(key, response)
    assert (scores.mentions.counts, scores.muc.counts) == ((2, 4, 2, 2), (1, 2, 1, 1))


def test_a_mention_on_words_that_the_key_lacks_is_wrong(tmp_path, key):
    with pytest.warns(co.InputWarning, match="aligned letter by letter"):
        scores = co.score(key, saved(tmp_path, marked(f"X: {TEXT}", ["X", "Ida"])), match="head")
    assert scores.mentions.counts == (1, 4, 1, 2)


def test_a_response_without_syntax_has_the_heads_of_the_key(tmp_path):
    key = write(tmp_path / "key", "casa/(1-1 blanca/1) y ella/(1-1)")
    assert (
        co.score(key, saved(tmp_path, marked("casa blanca y ella", ["casa blanca", "ella"])), match="head").conll == 1
    )


def test_a_zero_in_the_shared_task_follows_its_parent(tmp_path):
    key = write(tmp_path / "key", "Ana/(1-1) vino | Ayer _@3:nsubj/(1-1) lo vio")
    for text, found in (("Ana|[e1] vino Ayer lo vio ##|[e1]", 2), ("Ana|[e1] vino Ayer lo ##|[e1] vio", 1)):
        (tmp_path / "out").write_text(text)
        assert co.score(key, tmp_path / "out").mentions.counts == (found, 2, found, 2)


@given(st.lists(st.text("ab-.", min_size=1, max_size=4), min_size=2, max_size=8), st.data())
def test_however_a_system_cuts_the_text_its_mentions_find_the_key(tmp_path_factory, words, data):
    first, last = sorted(data.draw(st.lists(st.sampled_from(range(len(words))), min_size=2, max_size=2)))
    brackets = {first: "/(1", last: "/1)"} if first < last else {first: "/(1)"}
    folder, text = tmp_path_factory.mktemp("cuts"), "".join(words)
    key = document(folder / "key", " ".join(word + brackets.get(at, "") for at, word in enumerate(words)))
    edges = list(accumulate(map(len, words), initial=0))
    start, stop = edges[first], edges[last + 1]
    cuts = sorted({0, len(text), start, stop, *data.draw(st.sets(st.integers(0, len(text))))})
    fields = {
        "tokens": [text[a:b] for a, b in pairwise(cuts)],
        "clusters": [[[cuts.index(start), cuts.index(stop) - 1]]],
    }
    assert co.score(key, saved(folder, fields)).mentions.counts == (1, 1, 1, 1)

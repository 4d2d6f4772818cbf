import json

import pytest

import coref_opt as co
from coref_opt.answers.reading import read_answers
from tests.evaluation.texts import conllu, write

pytestmark = pytest.mark.filterwarnings("error")

# The key has "Ida", "her" and "She" together; the problem lacks "her".
PROBLEM = co.Problem(
    3,
    id="d",
    pairs=[(0, 2, 0.9)],
    gold=[[0, 3, 2]],
    sentences=[["Ida", "fed", "her", "cat"], ["She", "left"]],
    spans=[[(0, 0)], [(2, 3)], [(4, 4)]],
    missed_spans=[[(2, 2)]],
)
# Tokens 3 and 6 are empty nodes.
WITH_ZEROS = co.Problem(
    3,
    id="d",
    pairs=[],
    sentences=[["Ana", "vino", "."], ["_", "Vio", "lo", "_", "suyo"]],
    spans=[[(0, 0)], [(3, 3)], [(5, 7)]],
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "answers"


def listed(path, *objects):
    path.write_text("".join(json.dumps(fields) + "\n" for fields in objects))
    return read_answers(path)


def test_missing_mentions_are_singletons_and_extra_ones_are_scored_but_not_priced(path):
    write(path, "Ida/(1) fed/(2) her/(1) cat | She/(1) left/(1)")
    answer = read_answers(path).for_problem(PROBLEM)
    assert answer.clusters == [[0, 2], [1]]
    assert co.score(PROBLEM.gold, answer.response).mentions.counts == (3, 3, 3, 6)
    assert co.score(PROBLEM.gold, answer.response).muc.counts == (2, 2, 2, 3)


@pytest.mark.parametrize(
    "fields",
    [
        {"id": "d", "clusters": [[0, 3, 2], []]},
        {"id": "d", "clusters": [[[0, 0], [2, 2], [4, 4]]]},
        {"doc_key": "d_0", "clusters": [], "predicted_clusters": [[[0, 0], [2, 2], [4, 4]]]},
        {"doc_key": "d_0", "sentences": PROBLEM.sentences, "predicted_clusters": [[[0, 0], [2, 2], [4, 4]]]},
    ],
)
def test_json_of_numbers_spans_or_a_whole_text(path, fields):
    assert listed(path, fields).for_problem(PROBLEM) == ([[0, 2], [1]], [[0, 3, 2], [1]], [[0, 3, 2]], 1)


def test_an_unnamed_document_is_known_by_its_words(path):
    path.write_text(conllu("Ida/(1) fed her cat | She/(1) left", name=None))
    answers = read_answers(path)
    assert answers.for_problem(PROBLEM).clusters == [[0, 2], [1]]
    answers.warn_of_unused(["d"])


def test_empty_nodes_that_the_problem_lacks(path):
    write(path, "Ida/(1) _@2:obj/(1) fed her/(2 _@4:det cat/2) | She/(2) left")
    answer = read_answers(path).for_problem(PROBLEM)
    assert answer.clusters == [[0], [1, 2]]
    assert list(map(len, answer.response)) == [2, 2]


def test_empty_nodes_on_both_sides(path):
    answers = read_answers(write(path, "Ana/(1) vino . | _@1:nsubj/(1) Vio lo/(1 _@3:dep suyo/1)"))
    assert answers.for_problem(WITH_ZEROS).response == [[0, 1, 2]]
    answers.warn_of_unused(["d"])


@pytest.mark.parametrize(
    ("text", "clusters"),
    [
        ("Ana/(1) vino . | Vio lo/(1 suyo/1)", [[0, 2], [1]]),
        ("Ana/(1) vino _@2:obj . | pro@1:nsubj/(1) Vio lo/(1 suyo/1)", [[0, 1, 2]]),
    ],
)
def test_empty_nodes_that_the_answer_lacks(path, text, clusters):
    answers = read_answers(write(path, text))
    assert answers.for_problem(WITH_ZEROS).response == clusters
    with pytest.warns(co.InputWarning, match="taken for empty nodes in document d"):
        answers.warn_of_unused(["d"])


def test_missing_and_extra_documents_are_named(path):
    answers = listed(path, {"id": 7, "clusters": []})
    with pytest.warns(co.InputWarning, match="no answer for document d"):
        assert answers.for_problem(PROBLEM) is None
    with pytest.warns(co.InputWarning, match="no problem has the id: document 7"):
        answers.warn_of_unused(["d"])


def test_other_words_are_never_silent(path):
    with pytest.warns(co.InputWarning, match="word 3 is 'dog', but 'cat' in the problem"):
        read_answers(write(path, "Ida/(1) fed her dog | She/(1) left")).for_problem(PROBLEM)
    with pytest.raises(co.InputError, match=r"answers, line 1: document d: it has 7 words.*word 3 is 'c'"):
        read_answers(write(path, "Ida/(1) fed her c at | She/(1) left")).for_problem(PROBLEM)


@pytest.mark.parametrize(
    ("clusters", "doubt"),
    [([[1, 10, 9]], "mention 9 is neither"), ([[[0, 1], [4, 5]]], "spans include their end")],
)
def test_mentions_that_look_misnumbered_are_named(path, clusters, doubt):
    with pytest.warns(co.InputWarning, match=doubt):
        listed(path, {"id": "d", "clusters": clusters}).for_problem(PROBLEM)


def test_spans_need_a_problem_with_spans(path):
    with pytest.raises(co.InputError, match="the problem has no spans"):
        read_answers(write(path, "Ida/(1)")).for_problem(co.Problem(1, pairs=[], id="d"))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"clusters": []}, "the field 'id' is missing"),
        ({"id": "d"}, "the field 'clusters' is missing"),
        ({"id": "a", "clusters": []}, "duplicate id 'a', first used on line 1"),
        ({"id": "d", "clusters": [[0, 1], [1]]}, "mention 1 is listed twice"),
        ({"id": "d", "clusters": [[[0, 1]], [[0, 1]]]}, r"mention \[0, 1\] is listed twice"),
        ({"id": "d", "clusters": [[-1]]}, "out of range"),
        ({"id": "d", "clusters": [0, 0, 1]}, "expected a list"),
        ({"id": "d", "clusters": [["Ida"]]}, "expected a whole number"),
        ({"id": "d", "clusters": [[[0, 0], 1]]}, "expected a list"),
        ({"id": "d", "clusters": [[[4, 6]]]}, "ends at token 6, but the problem has 6 tokens"),
    ],
)
def test_bad_json_names_line_and_cause(path, fields, cause):
    with pytest.raises(co.InputError, match=f"answers, line 2: .*{cause}"):
        listed(path, {"id": "a", "clusters": []}, fields).for_problem(PROBLEM)


def test_an_id_matches_however_its_accents_are_encoded(path):
    answers = listed(path, {"id": "cafe\u0301", "clusters": [[0, 1]]})
    assert answers.for_problem(co.Problem(2, pairs=[], id="caf\u00e9")).clusters == [[0, 1]]


def test_a_problem_given_back_with_clusters_is_an_answer_in_numbers(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps([PROBLEM.fields() | {"clusters": [[0, 2]]}]))
    assert read_answers(tmp_path / "a.json").for_problem(PROBLEM).clusters == [[0, 2], [1]]


def test_spans_without_their_end_are_warned_of():
    with pytest.warns(co.InputWarning, match="end one token late"):
        read_answers({"d": [[(0, 1), (2, 4), (4, 5)]]}).for_problem(PROBLEM)


def test_numbers_that_may_be_ids_are_warned_of():
    answers = read_answers({"d": [[1, 2]]})
    assert answers.for_problem(PROBLEM.replace(names=["0", "1", "2"])).clusters == [[1, 2], [0]]
    with pytest.warns(co.InputWarning, match="write ids as strings"):
        answers.for_problem(PROBLEM.replace(names=["1", "2", "3"]))

"""Model-written files in the layouts of real tools and corpora. Each `expected.json` names its source."""

import json
import warnings
from pathlib import Path

import pytest

import coref_opt as co

CASES = [
    pytest.param(file.parent, {**first, **other}, id=f"{file.parent.name}-{number}")
    for file in sorted(Path(__file__).with_name("real_layouts").glob("*/expected.json"))
    for first in [json.loads(file.read_text("utf-8"))]
    for number, other in enumerate([{}, *first.get("also", [])])
]


def cases_with(*fields):
    return pytest.mark.parametrize(("folder", "case"), [c for c in CASES if c.values[1].keys() & set(fields)])


def source_of(path, case):
    if "flags" not in case:
        return path
    flag, columns = case["flags"]
    assert flag == "--columns"
    return co.read_problems(path, columns=columns)


def assert_names(words, message, path):
    assert words, message
    assert all(word.lower() in str(message).replace(str(path), "").lower() for word in words), message


@cases_with("documents", "documents_in_order")
def test_documents(folder, case):
    path = folder / case["input"]
    try:
        with warnings.catch_warnings(action="ignore", category=co.InputWarning):
            documents = list(co.read_corpus(path, predicted=case.get("predicted", False)))
    except co.InputError as error:
        assert_names(case.get("if_refused_must_name"), error, path)
        return
    expected = case.get("documents_in_order") or case["documents"].values()
    found = [(len(d.tokens), sorted([d.text(m) for m in e.mentions] for e in d.entities)) for d in documents]
    assert found == [(d["tokens"], sorted(d["entities"])) for d in expected]
    if "documents" in case:
        assert [document.id for document in documents] == list(case["documents"])


@cases_with("or_warns")
def test_garbled_words_get_one_warning(folder, case):
    with pytest.warns(co.InputWarning, match="save it as UTF-8") as caught:
        [document] = co.read_corpus(folder / case["input"])
    assert len(caught) == 1
    assert repr(document.tokens[0].form) in str(caught[0].message)
    assert [token.form.encode("cp1252").decode("cp1250") for token in document.tokens] == case["words"]


@cases_with("key")
def test_scores(folder, case):
    assert co.score(folder / case["key"], folder / case["input"]).conll == pytest.approx(case["conll_f1"])


@cases_with("begin_lines_after_round_trip")
def test_headers(cli, tmp_path, folder, case):
    cli("convert", folder / case["input"], tmp_path / "there.conllu")
    cli("convert", tmp_path / "there.conllu", tmp_path / "back.conll")
    lines = (tmp_path / "back.conll").read_text("utf-8").splitlines()
    assert [line for line in lines if line.startswith("#begin")] == case["begin_lines_after_round_trip"]


@cases_with("clusters", "must_warn_or_refuse_naming")
def test_problems(folder, case):
    path, doubt = folder / case["input"], case.get("must_warn_or_refuse_naming")
    try:
        with warnings.catch_warnings(action="error" if doubt else "ignore", category=co.InputWarning):
            results = co.compare(source_of(path, case), ["exact"], objective=case.get("objective"))
    except (co.InputError, co.InputWarning) as error:
        assert_names(doubt or case.get("if_refused_must_name"), error, path)
        return
    assert not doubt
    row = results.rows[0]
    labels = results.problems[row.id].names if isinstance(case["clusters"][0][0], str) else range(2**31)
    found = sorted(sorted(labels[mention] for mention in cluster) for cluster in row.clusters)
    assert (found, row.cost) == (sorted(map(sorted, case["clusters"])), pytest.approx(case["cost"], abs=1e-4))

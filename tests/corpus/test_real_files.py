import json
import logging
import warnings

import pytest

from coref_opt.corpus.files import read_corpus, write_corpus
from coref_opt.plumbing.errors import InputError
from tests.corpus.samples import content, spans

pytestmark = pytest.mark.filterwarnings("ignore::coref_opt.plumbing.errors.InputWarning")

# benchmarks/reading.py compares whole corpora with udapi; here the largest take part with one split.
CONLLU_CORPORA = ["gum/dev", "ontogum/dev", "potsdam", "ancora", "litbank/conllu"]


@pytest.mark.parametrize("name", [*CONLLU_CORPORA, "litbank/conll", "litbank/jsonlines", "openboek", "odd-conll"])
def test_a_corpus_survives_writing_and_reading_back(test_data, tmp_path, name):
    documents = list(read_corpus(test_data / "corpora" / name))
    write_corpus(documents, tmp_path / "out")
    for before, after in zip(documents, read_corpus(tmp_path / "out"), strict=True):
        assert (content(after), len(after.links)) == (content(before), len(before.links))


def udapi_entities(path):
    """Return each document's entities as lists of (tokens, head), with tokens numbered over the document."""
    from udapi import Document

    parsed = Document(str(path))
    documents, place = [], {}
    for tree in parsed.trees:
        if tree.newdoc or not documents:
            documents.append({})
            start = len(place)
        place.update(
            (node, (documents[-1], n)) for n, node in enumerate(tree.descendants_and_empty, len(place) - start)
        )
    for mention in parsed.coref_mentions:
        entities, head = place[mention.head]
        entities.setdefault(mention.entity.eid, []).append((sorted(place[word][1] for word in mention.words), head))
    return [list(entities.values()) for entities in documents]


@pytest.mark.parametrize("name", CONLLU_CORPORA)
def test_entities_equal_udapis(test_data, name, caplog):
    pytest.importorskip("udapi")
    caplog.set_level(logging.ERROR)
    for path in sorted((test_data / "corpora" / name).glob("*.conllu")):
        for document, theirs in zip(read_corpus(path), udapi_entities(path), strict=True):
            ours = {
                tuple(token for first, last in mention.spans for token in range(first, last + 1)): (
                    entity.id,
                    mention.head,
                )
                for entity in document.entities
                for mention in entity.mentions
            }
            listed = [tuple(words) for entity in theirs for words, _ in entity]
            assert set(ours) == set(listed)
            single = [[(tuple(w), head) for w, head in entity if listed.count(tuple(w)) == 1] for entity in theirs]
            ids = [{ours[words][0] for words, _ in entity} for entity in single if entity]
            assert all(len(found) == 1 for found in ids)
            assert len(set().union(*ids)) == len(ids)
            if "head" in document.entity_fields:
                assert all(ours[words][1] == head for entity in single for words, head in entity)


def node_names(document):
    return [
        f"{number}:{token.node_id}"
        for number, sentence in enumerate(document.sentences, 1)
        for token in document.tokens[sentence.start : sentence.stop]
    ]


def stated_clusters(document):
    """Return the clusters in the notation of `expected.json`."""
    if document.source.format != "conllu":
        return [[list(parts[0]) for parts in cluster] for cluster in spans(document)]
    names = node_names(document)
    return [[[name for a, b in parts for name in names[a : b + 1]] for parts in cluster] for cluster in spans(document)]


def test_awkward_files_give_their_stated_clusters_warnings_and_errors(test_data):
    folder = test_data / "awkward-files"
    for name, case in json.loads((folder / "expected.json").read_text())["cases"].items():
        for file, phrases in case.get("error_naming", {}).items():
            with pytest.raises(InputError, match=".*".join(phrases)):
                list(read_corpus(folder / name / file))
        if "clusters" in case:
            with warnings.catch_warnings(record=True, action="always") as caught:
                [document] = read_corpus(max((folder / name).iterdir()))
            [(title, clusters)] = case["clusters"].items()
            assert title in (document.id, f"({document.id}); part 000")
            assert stated_clusters(document) == clusters
            assert len(caught) == ("warning_naming" in case)
            assert all(phrase in str(caught[0].message) for phrase in case.get("warning_naming", []))
            heads = [node_names(document)[m.head] for entity in document.entities for m in entity.mentions]
            found = {
                "heads": heads,
                "words": [token.form for token in document.tokens],
                "named_entities": [[label.first, label.last, label.name] for label in document.named_entities],
            }
            assert all(case[key] == value for key, value in found.items() if key in case)

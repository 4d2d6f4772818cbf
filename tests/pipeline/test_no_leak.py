"""No feature sees the answer."""

import random
import re
from dataclasses import replace
from pathlib import Path

import pytest

import coref_opt as co
from tests.pipeline.trained import clusters, model_of, sample, typed_texts, without_entity_fields

SCORERS = ("boosted", "ranker", "link-type", "ib1")


def scrambled(document):
    """Deal the mentions out anew among the entities that are no singletons, and drop all attributes."""
    chains = [entity.mentions for entity in document.entities if len(entity.mentions) > 1]
    mentions = [mention for chain in chains for mention in chain]
    random.Random(0).shuffle(mentions)
    singletons = [entity.mentions for entity in document.entities if len(entity.mentions) == 1]
    return document.with_entities([*(mentions[n :: len(chains)] for n in range(len(chains))), *singletons])


def assert_only_the_key_differs(model, original, path):
    co.write_corpus([scrambled(original)], path)
    [changed] = co.read_corpus(path)
    before, after = model.problem(original), model.problem(changed)
    assert before.pairs
    assert before.gold != after.gold
    assert before.replace(gold=None, missed_spans=None) == after.replace(gold=None, missed_spans=None)


@pytest.mark.parametrize("scorer", SCORERS)
@pytest.mark.parametrize("mentions", ["true", "all", "detected"])
def test_shuffled_entities_get_the_same_scores(scorer, mentions, tmp_path):
    model = model_of(scorer)
    model = model.with_setup(replace(model.setup, mentions=mentions))
    assert_only_the_key_differs(model, sample()[0], tmp_path / "shuffled.conllu")


@pytest.mark.parametrize("scorer", SCORERS)
def test_entity_types_and_information_status_are_not_read(scorer, test_data, tmp_path):
    path = min((test_data / "corpora/gum/test").iterdir())
    assert re.search(r"Entity=\(\d+-[a-z]+-new", path.read_text(encoding="utf-8"))
    [document] = co.read_corpus(path)
    assert_only_the_key_differs(model_of(scorer), document, tmp_path / "wiped.conllu")
    assert not re.search(r"Entity=\S*-new", (tmp_path / "wiped.conllu").read_text(encoding="utf-8"))


@pytest.mark.parametrize("scorer", SCORERS)
def test_classes_are_not_read_from_the_documents_own_types(scorer, tmp_path):
    model = co.train(typed_texts(12), co.Setup(scorer=scorer, semantic=True, anchors=True, language="en"))
    honest, lying = (model.problem(typed_texts(1, types)[0]) for types in (("person", "object"), ("object", "person")))
    assert [values[0] for values in honest.agree["class"][:3]] == ["<person>", "<person>", "<other>"]
    assert lying == honest
    assert_only_the_key_differs(model, sample()[0], tmp_path / "shuffled.conllu")


def test_cross_validation_learns_classes_from_the_other_folds():
    setup, texts = co.Setup(scorer="ib1", semantic=True, language="en"), typed_texts(15)
    # Alone in these documents, which share a fold, there is a noun that the key calls a person.
    texts[::5] = typed_texts(15, ("person", "person"), thing="zorb")[::5]
    own_fold = list(co.build_problems(texts, setup))[::5]
    assert own_fold == [co.train([t for t in texts if t not in texts[::5]], setup).problem(t) for t in texts[::5]]
    assert own_fold[0].agree["class"] != co.train(texts, setup).problem(texts[0]).agree["class"]


@pytest.mark.parametrize("scorer", SCORERS)
def test_detected_mentions_need_no_entity_field(scorer, tmp_path):
    model, annotated = model_of(scorer), sample()[1]
    model = model.with_setup(replace(model.setup, mentions="detected"))
    text = without_entity_fields(Path(annotated.source.path).read_text(encoding="utf-8"))
    assert "Entity" not in text
    (tmp_path / "plain.conllu").write_text(text, encoding="utf-8")
    [plain] = co.read_corpus(tmp_path / "plain.conllu")
    found = clusters(model.resolve(plain, "best-first"))
    assert found
    assert found == clusters(model.resolve(annotated, "best-first"))

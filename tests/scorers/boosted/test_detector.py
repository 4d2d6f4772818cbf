from functools import partial

import pytest

import coref_opt as co
from coref_opt.pipeline.key import coreferent
from coref_opt.scorers.boosted.detector import BoostedDetector
from tests.linguistics.notation import document

LEAVES_IT_OUT = "sat/VERB/0/root in/ADP/4/case [a the/DET/4/det hall/NOUN/1/obl ] ./PUNCT/1/punct"
TAKES_IT_IN = "sat/VERB/0/root [a in/ADP/4/case the/DET/4/det hall/NOUN/1/obl ] ./PUNCT/1/punct"


def detected(training, line):
    setup = co.Setup(mentions="detected")
    detector = BoostedDetector.fit([document(*training * 40)], partial(coreferent, setup=setup), setup)
    text = document(line, line).with_entities([])
    return {text.text(mention) for mention in detector.detect(text)}


@pytest.mark.parametrize(("line", "mention"), [(LEAVES_IT_OUT, "the hall"), (TAKES_IT_IN, "in the hall")])
def test_a_corpus_teaches_whether_the_preposition_belongs(line, mention):
    assert detected([line], LEAVES_IT_OUT) == {mention}


def test_a_coordination_is_found_beside_its_conjuncts():
    line = "[both [a Ann/PROPN/4/nsubj ] and/CCONJ/3/cc [b Bo/PROPN/1/conj ] ] sang/VERB/0/root"
    assert detected([line, LEAVES_IT_OUT], line) == {"Ann", "Bo", "Ann and Bo"}


def test_what_never_corefers_is_left_out():
    line = "it/PRON/2/expl rained/VERB/0/root on/ADP/5/case [a the/DET/5/det hall/NOUN/2/obl ]"
    assert detected([line], line) == {"the hall"}

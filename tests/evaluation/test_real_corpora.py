import pytest

import coref_opt as co
from coref_opt.metrics.scores import LABELS


@pytest.mark.filterwarnings("ignore::coref_opt.plumbing.errors.InputWarning")
@pytest.mark.parametrize(
    "corpus",
    [
        "gum/dev",
        "ontogum/dev",
        "potsdam",
        "ancora",
        "openboek",
        "odd-conll",
        "litbank/conllu",
        "litbank/jsonlines",
    ],
)
def test_a_real_corpus_equals_itself(test_data, corpus):
    documents = list(co.read_corpus(test_data / "corpora" / corpus))
    for match in ("exact", "head"):
        scores = co.score(documents, documents, match=match)
        assert [scores.f1(name) for name in LABELS] == pytest.approx([1] * len(LABELS), abs=1e-12)

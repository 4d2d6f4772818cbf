import shutil
from collections import defaultdict
from itertools import islice

import numpy as np
import pytest

import coref_opt as co
from coref_opt.inputs.sample import sample_folder
from coref_opt.pipeline.assembly import prepare
from coref_opt.scorers.memory_based.ib1 import Classifier, Memory, gain_ratio, memorise
from coref_opt.scorers.memory_based.scorer import Ib1
from coref_opt.scorers.memory_based.timbl import read_class_counts, timbl_class_counts

needs_timbl = pytest.mark.skipif(not shutil.which("timbl"), reason="needs the program timbl")


def labelled(vectors, labels):
    return memorise(np.array(vectors), np.eye(2, dtype=np.int64)[labels])


def plain_class_counts(memory, query, k):
    weights = [gain_ratio(column, memory.counts) for column in memory.vectors.T]
    at_distance = defaultdict(lambda: np.zeros(2, int))
    for vector, counts in zip(*memory, strict=True):
        at_distance[round(float(np.dot(vector != query, weights)), 12)] += counts
    rings = [at_distance[distance] for distance in sorted(at_distance)]
    near, wider = sum(rings[:k]), sum(rings[: k + 1])
    return (wider if near[0] == near[1] and wider[0] != wider[1] else near).tolist()


def real_vectors(documents, held_out, mentions="true"):
    setup = co.Setup(scorer="ib1", mentions=mentions, match="head")
    instances = [Ib1.instances(prepare(document, setup).example(), setup) for document in documents]
    queries = np.concatenate([vectors for vectors, _ in instances[:held_out]])
    return Ib1.fit(instances[held_out:], setup).memory, queries


def test_gain_ratio():
    counts = np.array([[1, 0], [1, 0], [0, 1], [0, 1]])
    # Four values tell the class as well as two do, at two bits of split information for one of gain.
    ratios = [gain_ratio(np.array(values), counts) for values in ([7, 7, 8, 8], [1, 2, 3, 4], [1, 2, 1, 2], [5] * 4)]
    assert ratios == pytest.approx([1, 0.5, 0, 0])


def test_k_counts_distances_and_not_neighbours():
    memory = labelled([[0]] * 5 + [[1]] * 2, [1, 1, 1, 1, 0, 0, 0])
    assert Classifier(memory, 1).class_counts(np.array([[0], [1], [9]])).tolist() == [[1, 4], [2, 0], [3, 4]]


@pytest.mark.parametrize(("farther", "expected"), [([1], [1, 2]), ([0, 1], [1, 1])])
def test_a_tie_is_widened_only_if_that_breaks_it(farther, expected):
    memory = labelled([[0, 0]] * 2 + [[0, 1]] * len(farther) + [[1, 2]] * 3, [0, 1, *farther, 0, 0, 0])
    assert Classifier(memory, 1).class_counts(np.array([[0, 0]])).tolist() == [expected]


@pytest.mark.parametrize("seed", range(12))
def test_the_trie_finds_what_a_full_scan_finds(seed):
    random = np.random.default_rng(seed)
    values, k = random.integers(1, 5, size=random.integers(1, 6)), 1 + seed % 4
    size = random.integers(1, 80)
    memory = labelled(random.integers(values, size=(size, len(values))), random.integers(2, size=size))
    queries = random.integers(values + 1, size=(25, len(values)))
    expected = [plain_class_counts(memory, query, k) for query in queries]
    assert Classifier(memory, k).class_counts(queries).tolist() == expected


@needs_timbl
@pytest.mark.parametrize("k", [1, 2, 3])
def test_class_counts_equal_timbl_on_the_sample(k):
    memory, queries = real_vectors(co.read_corpus(sample_folder()), held_out=3)
    theirs = timbl_class_counts(memory, queries, k)
    assert (theirs[:, 0] == theirs[:, 1]).any(), "no tie was put to the test"
    assert np.array_equal(Classifier(memory, k).class_counts(queries), theirs)


@needs_timbl
@pytest.mark.parametrize(("corpus", "mentions"), [("gum/dev", "true"), ("potsdam", "all"), ("litbank/conll", "true")])
@pytest.mark.filterwarnings("ignore::coref_opt.plumbing.errors.InputWarning")
def test_class_counts_equal_timbl_on_real_corpora(test_data, corpus, mentions):
    memory, queries = real_vectors(islice(co.read_corpus(test_data / "corpora" / corpus), 10), 2, mentions)
    for k in (1, 3):
        assert np.array_equal(Classifier(memory, k).class_counts(queries), timbl_class_counts(memory, queries, k))


@needs_timbl
def test_the_two_scorers_build_the_same_problems():
    documents = list(islice(co.read_corpus(sample_folder()), 4))
    ours, theirs = (list(co.build_problems(documents, co.Setup(scorer=name))) for name in ("ib1", "timbl"))
    assert ours == theirs


@needs_timbl
def test_timbl_with_one_class_only():
    memory = Memory(np.array([[0, 0], [1, 1]]), np.array([[2, 0], [1, 0]]))
    queries = np.array([[0, 0], [5, 1]])
    assert np.array_equal(Classifier(memory, 3).class_counts(queries), timbl_class_counts(memory, queries, 3))


def test_lines_that_timbl_skips_are_noticed(tmp_path):
    (tmp_path / "out").write_text("0 1 0 1 { 1 2.00000, 0 1.00000 }\n")
    assert read_class_counts(tmp_path, 1).tolist() == [[1, 2]]
    with pytest.raises(ChildProcessError, match="1 of 2 pairs"):
        read_class_counts(tmp_path, 2)


def test_a_missing_timbl_is_named(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    status, _, err = cli("build", sample_folder(), "--scorer", "timbl", "--out", tmp_path / "problems.jsonl")
    assert status == 2
    assert "apt install timbl" in err
    assert not list(tmp_path.iterdir())

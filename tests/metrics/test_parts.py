import numpy as np
import pytest

from coref_opt.analysis.resampling import resample
from coref_opt.analysis.significance import f1_difference, f1_intervals
from coref_opt.metrics.parts import MOST_BATCHES, Parts, counts_by_part
from coref_opt.metrics.scores import score_clusters
from coref_opt.problem.judge import clusters_of


def local_clustering(generator, mentions):
    """Cluster neighbours at random, and leave some mentions out."""
    labels = np.arange(mentions) // 4 * 4 + generator.integers(3, size=mentions)
    return [[mention for mention in cluster if generator.random() < 0.9] for cluster in clusters_of(labels)]


def test_a_part_is_a_component_of_all_clusterings_together():
    parts = Parts.of([[["a", "b"], ["c"], ["d"], ["e"]], [["b", "c"]], [["e", "f"]]])
    assert parts.part_of == {"a": 0, "b": 0, "c": 0, "d": 1, "e": 2, "f": 2}


@pytest.mark.parametrize("singletons", ["keep", "drop"])
@pytest.mark.parametrize("mentions", [0, 1, 30, 5000])
def test_the_parts_add_up_to_the_whole(mentions, singletons):
    generator = np.random.default_rng(mentions)
    key, *responses = (local_clustering(generator, mentions) for _ in range(3))
    for table, response in zip(counts_by_part(key, responses, singletons=singletons), responses, strict=True):
        assert len(table) <= MOST_BATCHES
        assert table.sum(axis=0) == pytest.approx(score_clusters(key, response, singletons=singletons).counts)


def test_blanc_alone_gets_no_interval():
    generator = np.random.default_rng(0)
    key, *responses = (local_clustering(generator, 100) for _ in range(3))
    first, second = resample(counts_by_part(key, responses), of_parts=True, resamples=200)
    assert [metric for metric, f1 in f1_intervals(first).items() if f1.low is None] == ["blanc"]
    blancs = [score_clusters(key, response).blanc.f1 for response in responses]
    assert f1_difference("blanc", first, second) == (pytest.approx(blancs[0] - blancs[1]), None, None, None)

import numpy as np
import pytest
from typer.testing import CliRunner

import coref_opt as co
from coref_opt.analysis.summary import analyse
from coref_opt.cli.app import app
from coref_opt.metrics.scores import DivisibleScores, score_clusters
from tests.workers.test_sharing import records


def alone(problem):
    return []


def all_but_the_last(problem):
    return [cluster[:-1] for cluster in problem.gold]


@pytest.mark.parametrize("objective", ["all", "ranking"])
def test_parts_are_resampled_as_the_same_documents_would_be(objective):
    whole = records(12, objective=objective)
    inner = [(i, j, p) for i, j, p in whole.pairs if i // 4 == j // 4]
    documents = [
        co.Problem(4, pairs=[(i % 4, j % 4, p) for i, j, p in inner if i // 4 == n], gold=[[0, 1, 2, 3]], id=str(n))
        for n in range(12)
    ]
    solvers = [alone, all_but_the_last, "exact"]
    by_parts = analyse(co.compare([whole.replace(pairs=inner)], solvers))
    by_documents = analyse(co.compare(documents, solvers, objective=objective))

    assert by_parts.parts.total == 12
    for name, ours in by_parts.intervals.items():
        theirs = by_documents.intervals[name]
        assert ours.gap == pytest.approx(theirs.gap)
        assert ours.relative_gap == pytest.approx(theirs.relative_gap)
        assert ours.f1["conll"] == pytest.approx(theirs.f1["conll"])
        assert ours.f1["blanc"] == (pytest.approx(by_parts.totals[name].scores.blanc.f1), None, None, None)
    for ours, theirs in zip(by_parts.differences, by_documents.differences, strict=True):
        assert ours.gap == pytest.approx(theirs.gap)
        assert ours.f1["lea"] == pytest.approx(theirs.f1["lea"])


@pytest.mark.parametrize("objective", ["positive", "average", "consensus", "ranking"])
def test_the_differing_parts_add_up_to_the_gap_and_the_dearest_comes_first(objective):
    def neighbours(problem):
        return [[mention, mention + 1] for mention in range(3, 30, 8)]

    analysis = analyse(co.compare([records(10, objective=objective)], [neighbours]))
    costs = [part.cost for part in analysis.parts.solvers["neighbours"].dearest]
    assert costs == sorted(costs, reverse=True)
    assert sum(costs) == pytest.approx(analysis.totals["neighbours"].gap)


def test_unlabelled_mentions_and_those_of_an_answer_alone_count_as_in_the_totals():
    problem = records(6).replace(gold=[[0, 1, 2, 24], [4, 5], [6, 25], [8, 9, 10]], unlabelled=[3, 7, 11])
    answer = {"records": [["r0", "r1", "stranger"], ["r2", "r3", "r4"], ["other", "another"]]}
    with pytest.warns(co.InputWarning):
        analysis = analyse(co.compare([problem], ["exact"], answers={"theirs": answer}, singletons="keep"))
    for name, totals in analysis.totals.items():
        assert analysis.profiles[0].entries[name].counts.sum(axis=0) == pytest.approx(totals.scores.counts)


def test_paired_difference_takes_the_rows_of_a_saved_run_by_their_parts(tmp_path):
    co.compare([records(20)], [all_but_the_last], out=tmp_path)
    results = co.read_results(tmp_path)
    first, second = ([row.scores] for row in results)
    [difference] = results.statistics()["differences"]
    assert co.paired_difference(first, second)._asdict() == pytest.approx(difference["f1"]["conll"])
    assert co.paired_difference(first, second).low is not None
    assert co.paired_difference(first, second, metric="blanc").low is None


def test_score_takes_label_tables_by_their_parts(tmp_path):
    files = []
    for name, size in (("key", 4), ("pairs", 2), ("alone", 1)):
        files.append(tmp_path / f"{name}.csv")
        files[-1].write_text("id,cluster\n" + "".join(f"r{n},{n // size}\n" for n in range(24)))
    first, second = (co.score(files[0], response).documents for response in files[1:])
    # In each of the 6 parts, 2 of the 3 MUC links are found, against none. Only 2 of the 64 swaps are as extreme.
    assert co.paired_difference(first, second, metric="muc") == pytest.approx((0.8, 0.8, 0.8, 2 / 64))
    printed = CliRunner().invoke(app, ["score", *map(str, files)]).stdout
    assert "[80.00, 80.00]" in printed
    assert "over the parts" in " ".join(printed.split())


def test_systems_with_different_keys_get_no_interval():
    first, second = ([scored(key, [[0], [1], [2]])] for key in ([[0, 1], [2]], [[0], [1, 2]]))
    with pytest.warns(co.InputWarning, match="keys differ"):
        assert co.paired_difference(first, second).low is None


def scored(key, response):
    return DivisibleScores.of(score_clusters(key, response), key, response, "keep")


def made_up_systems(generator, entities):
    """Entities have 2 to 6 mentions. One system cuts a mention off 1 in 5 of them, and the other off 2 in 5."""
    sizes = generator.integers(2, 7, entities).tolist()
    key = [[(entity, mention) for mention in range(size)] for entity, size in enumerate(sizes)]
    for share in (0.2, 0.4):
        cuts = (generator.random(entities) < share).astype(int).tolist()
        response = [side for entity, cut in zip(key, cuts, strict=True) for side in (entity[:cut], entity[cut:])]
        yield [scored(key, response)]


def test_the_interval_covers_a_known_difference_in_about_95_of_100_runs():
    # An entity has 3 MUC links on average, so recall is 1 - share / 3, and precision is 1.
    first, second = (2 * recall / (1 + recall) for recall in (1 - 0.2 / 3, 1 - 0.4 / 3))
    generator = np.random.default_rng(0)
    covered = 0
    for _ in range(100):
        found = co.paired_difference(*made_up_systems(generator, 50), metric="muc", resamples=400)
        covered += found.low <= first - second <= found.high
    assert 90 <= covered <= 99

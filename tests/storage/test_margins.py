"""The margins of a run: their table, and what a resumed run keeps of them."""

import csv
import math

import pytest

import coref_opt as co
from coref_opt.workers import tasks
from tests.comparison.support import INFEASIBLE, contents, hard_problem, random_problems

# Keeping the first link costs 0.1 + 0.8, and the second 0.9 + 0.2. The last pair can never be parted.
SMALL = co.Problem(
    4,
    pairs=[(0, 1, 0.9), (1, 2, 0.8), (2, 3, 1.0)],
    exclusive=[(0, 2)],
    must_link=[(2, 3)],
    texts=["Ann", "=she", "Bo", "he"],
    id="small",
)
SURE = co.Problem(2, pairs=[(0, 1, 0.55)], names=["a", "b"], id="sure")
PROBLEMS = list(random_problems(3, mentions=6))


def table(folder):
    with (folder / "margins.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


@pytest.fixture
def solved(monkeypatch):
    """The ids of the documents whose margins are worked out."""
    ids = []
    monkeypatch.setattr(
        tasks, "margins", lambda problem, **limit: ids.append(problem.id) or co.margins(problem, **limit)
    )
    return ids


def test_the_table_has_the_words_and_the_least_sure_first(cli, tmp_path):
    co.write_problems([SMALL, INFEASIBLE, SURE], tmp_path / "in.jsonl")
    status, out, _ = cli("compare", tmp_path / "in.jsonl", "--solvers", "balas", "--margins", "--out", tmp_path / "out")
    assert (status, "margins.csv" in out) == (0, True)
    assert table(tmp_path / "out") == [
        ["document", "left", "right", "left_text", "right_text", "together", "margin", "proved"],
        ["sure", "0", "1", "a", "b", "True", "0.1", "True"],
        ["small", "0", "1", "Ann", "'=she", "True", "0.2", "True"],
        ["small", "1", "2", "'=she", "Bo", "False", "0.2", "True"],
        ["small", "2", "3", "Bo", "he", "True", "inf", "True"],
    ]
    saved = co.read_results(tmp_path / "out").margins
    assert dict(saved) == {"small": {(0, 1): 0.2, (1, 2): 0.2, (2, 3): math.inf}, "sure": {(0, 1): 0.1}}


def test_a_pair_that_is_apart_and_has_no_price_comes_last(tmp_path):
    co.compare([co.Problem(2, pairs=[(0, 1, 0.01)], id="strangers"), SURE], [], margins=True, out=tmp_path)
    assert [(row[0], row[6]) for row in table(tmp_path)[1:]] == [("sure", "0.1"), ("strangers", "0.0")]


def test_the_library_finds_them_only_on_request():
    assert not co.compare([SMALL], []).margins
    assert co.compare([SMALL], [], margins=True).margins["small"] == co.margins(SMALL)


def test_what_time_left_unproved_is_marked(tmp_path):
    co.compare([hard_problem(12)], ["best-first", "balas"], time_limit=0, margins=True, out=tmp_path)
    margins = co.read_results(tmp_path).margins["hard"]
    assert margins.unproved == margins.keys()
    assert [row[-1] for row in table(tmp_path)[1:]] == ["False"] * 11


def test_they_are_added_to_a_finished_run_and_then_kept(tmp_path, solved):
    rows = co.compare(PROBLEMS, ["balas"], out=tmp_path).rows
    assert not list(tmp_path.glob("margins*"))
    assert co.compare(PROBLEMS, ["balas"], margins=True, out=tmp_path).rows == rows
    before = contents(tmp_path)
    for margins in (True, False):
        assert len(co.compare(PROBLEMS, ["balas"], margins=margins, out=tmp_path).margins) == 3
        assert contents(tmp_path) == before
    assert solved == ["doc-0", "doc-1", "doc-2"]
    co.compare(PROBLEMS[:1], ["balas"], objective="all", out=tmp_path, overwrite=True)
    assert not list(tmp_path.glob("margins*"))


def test_a_run_goes_on_past_a_torn_line(tmp_path, solved):
    co.compare(PROBLEMS, ["balas"], margins=True, out=tmp_path)
    before, file = contents(tmp_path), tmp_path / "margins.jsonl"
    first, second, _ = file.read_text().splitlines(keepends=True)
    file.write_text(first + second[:30])
    with pytest.warns(co.InputWarning, match="margins.jsonl.*2.*damaged"):
        co.compare(PROBLEMS, ["balas"], margins=True, out=tmp_path)
    assert (solved[3:], contents(tmp_path)) == (["doc-1", "doc-2"], before)

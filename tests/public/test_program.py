"""A program written against release 0.1.0, from its reference page and the pages that this links to.

It passes on that release and must pass on every later one: add to it, but do not adapt it. `fetch` and
`--scheduler` need a server, and are run where their code is tested.
"""

# ruff: noqa: C408
import json
import math
import shutil
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import coref_opt as co

STORED = Path(__file__).parents[1] / "stored"
TEXT = STORED / "models-v1" / "text.conllu"
TRAINING = [Path(__file__).parents[2] / "data" / "sample" / f"{name}.conllu" for name in ("bakery-feud", "chess-final")]
METRICS = ["muc", "bcub", "ceafm", "ceafe", "blanc", "lea", "mentions"]
PROVERS = ["exact", "balas", "ilp", "ilp-full"]
HEURISTICS = ["local-search", "beam", "beam-strict", "balas-first", "aggressive-merge", "best-first", "closest-first"]
SETUP = dict(
    scorer="ib1", mentions="true", constraints="II", candidates="window", window=2, k=1, force="none", key="full",
    anaphoric_only=False, match="exact", language="en", unified=False, gender_file="",
)  # fmt: skip

# Taking the sure link 0-1 costs 2.0; the optimum cuts it, and costs 1.0 + 0.1 + 0.1 + 0.2.
PAIRS = [(0, 1, 1.0), (1, 2, 0.9), (1, 3, 0.9), (2, 3, 0.8)]
TRAP = co.Problem(4, id="trap", pairs=PAIRS, exclusive=[(0, 2), (0, 3)], gold=[[1, 2, 3]])
OPTIMUM = [[0], [1, 2, 3]]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def values(thing, names):
    return tuple(getattr(thing, name) for name in names.split())


def last_two(problem):
    return [[problem.mentions - 2, problem.mentions - 1]]


def test_a_problem():
    fields = dict(
        pairs=[[0, 1, 0.8], [1, 2, 0.4]], exclusive=[[0, 2]], agree={"number": [["Sing"], None, ["Plur"]]},
        must_link=[[0, 1]], needs=[[1, [0]]], gold=[[0, 1, 3]], texts=["a", "b", "c"], sentences=[["a", "b", "c", "d"]],
        spans=[[[0, 0]], [[1, 1]], [[2, 2]]], missed_spans=[[[3, 3]]], id="doc",
    )  # fmt: skip
    problem = co.Problem(3, version=1, **fields)
    assert json.loads(json.dumps({name: getattr(problem, name) for name in fields}, default=dict)) == fields
    assert values(problem, "mentions weights objective threshold") == (3, None, "positive", 0.5)
    assert problem.agree["number"][0] == ("Sing",)
    assert (problem.is_consistent(clusters=[[0, 1]]), problem.is_consistent([])) == (True, False)
    assert problem.cost(clusters=[[0, 1]]) == 0.2
    assert problem.with_objective(objective="all", threshold=0.5).cost([[0, 1]]) == 0.6
    assert problem.with_objective("log-odds").cost([[0, 1]]) == pytest.approx(-math.log(0.8 * 0.6), abs=2e-6)
    assert co.Problem(2, pairs=[(0, 1, 0.8)], objective="all", threshold=0.8).cost([]) == 0.5
    assert co.Problem(2, weights=[(0, 1, -3)]).cost([[0, 1]]) == 3
    assert values(problem.replace(id="other"), "id pairs") == ("other", problem.pairs)


def test_problems_in_other_forms():
    co.write_problems(problems=[TRAP], path="problems.jsonl.gz")
    assert list(co.read_problems(path="problems.jsonl.gz")) == [TRAP]
    assert list(co.read_problems("problems.jsonl.gz", objective="all", threshold=0.9)) == [
        TRAP.with_objective("all", 0.9)
    ]
    graph = co.to_networkx(problem=TRAP)
    assert (graph.edges[0, 1], graph.edges[0, 2]) == ({"p": 1.0}, {"exclusive": True})
    assert co.from_networkx(graph=graph) == TRAP
    co.write_ilp(problem=TRAP, path="trap.lp")
    assert "x_1_2" in Path("trap.lp").read_text()


def test_problems_from_a_models_scores():
    assert list(co.from_matrix(matrix=[[0, 0.75], [0.75, 0]]).pairs) == [(0, 1, 0.75)]
    odds = math.log(3)
    for problem in (
        co.from_matrix([[0, 9], [odds, 0]], logits=True, triangle="lower", id="doc"),
        co.from_antecedents(scores=[[0, -math.inf], [0, odds]], antecedents=[[0], [0]], dummy="first", id="doc"),
        co.from_antecedents([[-math.inf, -math.inf, 0], [odds, -math.inf, 0]], dummy="last", id="doc"),
    ):
        assert (problem.id, *problem.pairs) == ("doc", pytest.approx((0, 1, 0.75)))


def test_solving():
    result = co.solve(TRAP)
    assert isinstance(result, co.Result)
    assert values(result, "status clusters cost bound message") == ("optimal", OPTIMUM, 1.4, 1.4, None)
    assert result.seconds >= 0
    assert {co.solve(problem=TRAP, solver=name, time_limit=60).cost for name in PROVERS} == {1.4}
    assert [co.solve(TRAP, name).cost for name in HEURISTICS] == [1.4, 1.4, 1.4, 2.0, 0.4, 0.4, 0.4]
    assert co.solve(TRAP, "ilp-full", backend="cp-sat").cost == 1.4
    assert co.solve(TRAP, "beam", width=1, order="balas").cost == 2.0
    assert values(co.solve(TRAP, last_two), "status cost") == ("feasible", 3.0)
    assert min(state.cost for state in co.final_beam(TRAP)) == 1.4
    assert [state.cost for state in co.final_beam(problem=TRAP, width=1, order="text")] == [2.0]


def test_comparing():
    Path("answers.jsonl").write_text('{"id": "trap", "clusters": [[1, 2]]}')
    with ThreadPoolExecutor(1) as threads:
        comparison = co.compare(
            problems=[TRAP], solvers=[last_two, "balas"], objective="all", threshold=0.5, time_limit=60,
            singletons="keep", answers={"mine": "answers.jsonl"}, executor=threads, out="run", overwrite=True,
            progress=False,
        )  # fmt: skip
    assert isinstance(comparison, co.Comparison)
    assert list(comparison) == comparison.rows == co.read_results(folder="run").rows
    assert list(comparison.solvers) == ["last_two", "balas", "mine"]
    assert (comparison.problems["trap"], comparison.optima["trap"]) == (TRAP.with_objective("all"), 1.4)
    assert values(comparison.settings, "objective threshold time_limit singletons") == ("all", 0.5, 60, "keep")
    assert "last_two" in str(comparison)
    assert "last_two" in comparison._repr_html_()

    row, total = comparison.documents["trap"]["last_two"], comparison.totals["last_two"]
    assert values(row, "id objective threshold solver status") == ("trap", "all", 0.5, "last_two", "feasible")
    assert values(row, "message clusters bound") == (None, [[0], [1], [2, 3]], None)
    assert values(total, "documents at_optimum proved with_gap optimum") == (1, 0, 0, 1, 1.4)
    assert (total.statuses["feasible"], total.statuses["error"]) == (1, 0)
    for figures in (row, total):
        assert values(figures, "cost gap gap_lower gap_upper") == (3.0, 1.6, 1.6, 1.6)
        assert (figures.relative_gap, figures.scores.muc.recall) == (pytest.approx(1.6 / 1.4), 0.5)
        assert figures.seconds >= 0

    assert comparison.to_dict()["totals"]["last_two"]["gap"] == 1.6
    statistics = comparison.statistics()
    assert statistics.keys() >= {"intervals", "differences", "causes", "ties", "by_document", "resampling"}
    assert statistics["intervals"]["last_two"]["gap"] == {"value": 1.6, "low": None, "high": None, "p": None}
    assert statistics["causes"]["solvers"]["last_two"].keys() >= {"misses", "gain", "model", "mentions"}
    assert statistics["by_document"]["trap"]["key"]["verdict"] == "optimal"
    assert list(comparison.to_pandas()["cost"]) == [3.0, 1.4, 2.8]


def test_the_defaults_of_comparing():
    comparison = co.compare([TRAP])
    assert list(comparison.solvers) == ["aggressive-merge", "best-first", "beam", "ilp", "balas"]
    assert values(comparison.settings, "objective threshold time_limit singletons") == ("positive", 0.5, 60, "drop")


@pytest.mark.filterwarnings("ignore:.*goes on from results of coref-opt 0.1.0")
def test_a_folder_of_the_first_release_resumes():
    whole = co.read_results(STORED / "results-v1")
    rows = Path(shutil.copytree(STORED / "results-v1", "run"), "results.jsonl")
    rows.write_text("".join(rows.read_text().splitlines(keepends=True)[:2]))
    resumed = co.compare(whole.problems.values(), whole.solvers, out="run")
    assert resumed.rows[:2] == whole.rows[:2]  # With their seconds: they were not solved again.
    assert [values(row, "id solver cost") for row in resumed] == [values(row, "id solver cost") for row in whole]


def test_explaining():
    comparison = co.compare([TRAP, TRAP.replace(id="stuck", needs=[(0, [1]), (2, [1])])], [last_two])
    explanation = co.explain(comparison=comparison, document="trap", first="last_two", second="exact")
    assert [values(link, "left right cost") for link in explanation.links] == [(1, 2, 0.8), (1, 3, 0.8)]
    assert (len(explanation.sides), len(explanation.regions)) == (2, 1)
    assert "last_two costs 3" in str(explanation)
    assert str(co.explain(comparison, "trap")) == str(explanation)
    assert len(co.explain(comparison, "stuck").conflict) == 3


def test_a_paired_difference():
    right, wrong = co.score([[0, 1, 2]], [[0, 1, 2]]), co.score([[0, 1, 2]], [[0, 1], [2]])
    gain = co.paired_difference(first=[right] * 7, second=[wrong] * 7, metric="muc", resamples=200, seed=1)
    assert values(gain, "value low high p") == pytest.approx((1 / 3, 1 / 3, 1 / 3, 2 / 2**7))
    assert gain.is_significant
    assert co.paired_difference({"a": right}, {"a": wrong}).value == pytest.approx(1 - wrong.conll)


def test_a_sweep():
    problems = [co.Problem(4, pairs=[(0, 1, 0.35), (2, 3, 0.9)], gold=[[0, 1], [2, 3]], id=name) for name in "ab"]
    comparison = co.compare(problems, ["best-first", "exact"])
    sweep = co.sweep_thresholds(
        results=comparison, solvers=["best-first", "exact"], thresholds=[0.3], metric="muc", jobs=None, progress=False
    )
    tuned, [difference] = sweep.solvers["best-first"], sweep.differences
    assert (list(sweep.thresholds), tuned.curve) == ([0.3, 0.5], pytest.approx([1, 2 / 3]))
    assert (tuned.best, set(tuned.by_fold), tuned.held_out.value) == (0.3, {0.3}, 1)
    assert tuned.gain.value == pytest.approx(1 / 3)
    assert values(difference, "first second") == ("best-first", "exact")
    assert (difference.at_baseline.value, difference.held_out.value, sum(sweep.unsettled.values())) == (0, 0, 0)
    assert "best-first" in str(sweep)
    assert list(co.sweep_thresholds(comparison).thresholds) == [0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]


def test_corpora():
    Path("in.jsonl").write_text(
        '{"doc_key": "d", "sentences": [["The", "cat", "sat"], ["It", "slept"]],'
        ' "clusters": [[[0, 1], [3, 3]]], "predicted_clusters": []}'
    )
    [document], [predicted] = co.read_corpus("in.jsonl"), co.read_corpus("in.jsonl", predicted=True)
    [entity] = document.entities
    assert isinstance(document, co.Document)
    assert (document.id, document.tokens[1].form, predicted.entities) == ("d", "cat", ())
    assert [values(sentence, "start stop") for sentence in document.sentences] == [(0, 3), (3, 5)]
    assert [values(mention, "spans head") for mention in entity.mentions] == [(((0, 1),), 1), (((3, 3),), 3)]
    assert document.text(mention=entity.mentions[0]) == "The cat"
    apart = document.with_entities(clusters=[[mention] for mention in entity.mentions])
    assert [entity.id for entity in apart.entities] == ["e1", "e2"]
    co.write_corpus(documents=[apart], path="out", format="conll")
    assert Path("out").read_text().startswith("#begin document")
    assert [len(read.entities) for read in co.read_corpus("out")] == [2]


def test_scoring():
    scores = co.score([[1, 2, 3], [4, 5], [6]], [[2, 3], [1, 4, 5], [6]])
    assert values(scores.ceafm, "recall precision f1") == pytest.approx((5 / 6,) * 3)
    assert list(scores.ceafm.counts) == [5, 6, 5, 6]
    assert scores.to_dict().keys() >= {*METRICS, "conll"}
    same = co.score(key=TEXT, response=co.read_corpus(TEXT), match="head", singletons="drop", zeros="linear")
    assert [getattr(same, metric).f1 for metric in METRICS] == [same.conll] * 7 == [1] * 7
    assert same == sum(same.documents.values())
    assert list((scores + scores).ceafm.counts) == [10, 12, 10, 12]


def test_training_and_resolving():
    setup, documents, [text] = co.Setup(**SETUP), list(co.read_corpus(*TRAINING)), co.read_corpus(TEXT)
    assert {name: getattr(setup, name) for name in SETUP} == SETUP
    assert values(co.Setup(), "scorer mentions constraints window k") == ("boosted", "true", "I", 3, 3)
    assert values(co.Setup.preset(name="song", window=2), "scorer window") == ("link-type", 2)
    model = co.train(documents=documents, setup=setup)
    model.save(path="model.json.gz")
    loaded = co.Model.load(path="model.json.gz")
    assert loaded.setup == model.setup == setup
    assert list(co.build_problems([text], model=loaded)) == [model.problem(document=text)]
    assert [p.id for p in co.build_problems(documents=documents, setup=setup)] == [d.id for d in documents]
    assert co.score(text, loaded.resolve(document=text, solver="best-first")).muc.f1 > 0


def test_bad_input():
    Path("bad.jsonl").write_text('\n{"mentions": 1, "pairs": [[0, 5, 0.5]]}')
    with pytest.raises(co.InputError) as raised:
        list(co.read_problems("bad.jsonl"))
    assert isinstance(raised.value, ValueError)
    assert (str(raised.value.path), raised.value.line) == ("bad.jsonl", 2)
    assert str(raised.value) == f"bad.jsonl, line 2: {raised.value.cause}"
    [text] = co.read_corpus(TEXT)
    with warnings.catch_warnings(action="error"), pytest.raises(co.InputWarning) as warned:
        co.score(text, text.with_entities([]))
    assert isinstance(warned.value, UserWarning)


def test_the_commands(cli):
    def run(command, *paths):
        status, out, err = cli(*command.split(), *paths)
        assert status == 0, err
        return out

    assert co.__version__ in run("--version")
    setup = (
        "--preset klenner-ailloud --scorer ib1 --mentions true --constraints I --candidates window --window 3 --k 3 "
        "--force none --key full --anaphoric-only --match exact --language en"
    )
    run(f"train {setup} --out model.json", *TRAINING)
    run(f"build {setup} --model model.json --out problems.jsonl", *TRAINING)
    options = "--objective all --threshold 0.4 --time-limit 60 --singletons drop"
    run(f"resolve {setup} {options} --model model.json --solver best-first --out resolved.conllu", *TRAINING)
    run("convert resolved.conllu resolved --format conll --predicted")
    modes = "--match exact --singletons drop --zeros linear"
    assert json.loads(run(f"score resolved.conllu resolved {modes} --per-document --json"))["conll"] == 1

    solvers = "--solvers best-first,beam:width=4"
    where = "--answers mine=resolved.conllu --jobs 1 --out run --overwrite"
    run(f"compare {setup} {options} --model model.json {solvers} {where}", *TRAINING)
    assert list(co.read_results("run").problems) == [problem.id for problem in co.read_problems("problems.jsonl")]
    assert "best-first costs" in run("explain run chess-final --solvers best-first,key")
    run("report run --sweep --thresholds 0.3 --solvers best-first --metric muc --jobs 1")
    files = "results.jsonl results.csv summary.json report.html settings.json sweep.json paper/tables.tex"
    assert [name for name in files.split() if not Path("run", name).exists()] == []

    Path("genders").write_text("anna\t0 9 0 0\n")
    run("train --scorer link-type --unified --gender-file genders --out song.json", *TRAINING)
    assert co.Model.load("song.json").setup.unified

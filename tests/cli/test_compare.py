import io
import json
import shutil
from contextlib import redirect_stdout
from pathlib import Path

import pytest

import coref_opt as co
from coref_opt.inputs.sample import sample_folder
from coref_opt.workers.dispatch import Workers
from tests.comparison.support import TRAP, contents, stored_rows

GOOD = '{"id": "a", "mentions": 2, "pairs": [[0, 1, 0.9]]}\n'
QUICK = ("--solvers", "balas", "--out", "out")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Work in an empty folder, and in this process: workers have tests of their own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Workers, "run", lambda _, tasks: (task.run() for task in tasks))
    co.write_problems([TRAP], "trap.jsonl")


@pytest.fixture
def corpus():
    Path("corpus").mkdir()
    for file in sorted(sample_folder().glob("*.conllu"))[:3]:
        shutil.copy(file, "corpus")
    return Path("corpus")


def test_without_arguments_the_sample_is_compared_and_the_files_are_written(cli):
    status, out, _ = cli("compare")
    [results] = Path("results").iterdir()
    assert status == 0
    assert "The optimum is proved for 12 of 12." in out
    assert str(results) in out
    assert max(map(len, out.splitlines())) <= 80
    assert len(stored_rows(results)) == 12 * 5
    for name in ("results.csv", "report.html", "settings.json", "compared-problems.jsonl.gz"):
        assert (results / name).stat().st_size
    assert json.loads((results / "summary.json").read_text())["totals"]["balas"]["proved"] == 12


def test_without_out_a_repeated_command_goes_on_and_another_gets_its_own_folder(cli):
    first, second = cli("compare", "trap.jsonl"), cli("compare", "trap.jsonl")
    assert (second.status, second.out) == (0, first.out)
    assert "1 of 1 documents were done by an earlier run" in second.err
    assert cli("compare", "trap.jsonl", "--objective", "all").status == 0
    assert len(list(Path("results").iterdir())) == 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "b", "mentions": 2, "pairs": [[0, 1, 1.5]]}', "1.5"),
        ('{"id": "b", "mentions": 2, "pairs": [[0, 1, NaN]]}', "nan"),
        ('{"id": "b", "mentions": 2, "pairs": [[0, 2, 0.5]]}', "range"),
        ('{"id": "b", "mentions": 2, "pairs": [[1, 1, 0.5]]}', "itself"),
        ('{"id": "b", "mentions": 2, "pairs": [[0, 1, 0.5], [1, 0, 0.6]]}', "0.6"),
        ('{"id": "a", "mentions": 2, "pairs": []}', "duplicate id"),
        ('{"id": "b", "mentions": 2, "pairs": [], "colour": 1}', "unknown field"),
        ('{"version": 4, "mentions": 2, "pairs": []}', "unknown version"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_earlier_results_alone(cli, line, cause):
    co.compare([TRAP], ["balas"], out="out")
    before = contents(Path("out"))
    Path("bad.jsonl").write_text(GOOD + line)
    for more in ([], ["--overwrite"], ["--out", "new/folder"]):
        status, out, err = cli("compare", "bad.jsonl", *QUICK, *more)
        assert (status, out, err.count("\n")) == (2, "", 1)
        assert err.startswith("error: bad.jsonl, line 2: ")
        assert cause in err.lower()
    assert contents(Path("out")) == before
    assert not Path("new").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("missing.jsonl", "missing.jsonl: cannot be read"),
        ("empty", "empty: the file is empty"),
        ("trap.jsonl --solvers bean", "unknown solver 'bean'"),
        ("trap.jsonl --solvers beam:wide=3", "unknown option 'wide'"),
        ("trap.jsonl --objective best", "unknown objective"),
        ("trap.jsonl --threshold 1", "threshold"),
        ("trap.jsonl --time-limit -1", "time limit"),
        ("trap.jsonl --jobs 0", "--jobs"),
        ("trap.jsonl --answers mine", "NAME=FILE"),
        ("trap.jsonl --answers mine=missing.jsonl", "missing.jsonl"),
        ("trap.jsonl --answers a=x --answers a=y", "twice"),
    ],
)
def test_bad_usage_gets_one_line_and_writes_nothing(cli, arguments, cause):
    Path("empty").touch()
    status, out, err = cli("compare", *arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
    assert sorted(path.name for path in Path().iterdir()) == ["empty", "trap.jsonl"]


@pytest.mark.parametrize("out", ["trap.jsonl", "trap.jsonl/below", "x" * 300])
def test_a_place_that_cannot_hold_results_gives_status_1(cli, out):
    status, _, err = cli("compare", "trap.jsonl", "--out", out)
    assert (status, err.count("\n")) == (1, 1)
    assert out in err


def test_changed_inputs_are_named_but_moved_ones_go_on(cli):
    cli("compare", "trap.jsonl", *QUICK)
    Path("other.jsonl").write_text(GOOD)
    assert "(new input: other.jsonl)" in cli("compare", "trap.jsonl", "other.jsonl", *QUICK).err
    assert cli("compare", Path("trap.jsonl").resolve(), *QUICK).status == 0
    Path("trap.jsonl").write_text(GOOD)
    status, _, err = cli("compare", "trap.jsonl", *QUICK)
    assert (status, "(changed input: trap.jsonl)" in err) == (2, True)
    assert cli("compare", "trap.jsonl", *QUICK, "--overwrite").status == 0
    assert [row["id"] for row in stored_rows(Path("out"))] == ["a"]


def test_overwriting_removes_all_that_the_earlier_run_wrote(cli, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    cli("compare", "trap.jsonl", *QUICK)
    monkeypatch.setattr(Workers, "run", interrupt)
    assert cli("compare", "trap.jsonl", *QUICK, "--overwrite").status == 130
    left = {path.name for path in contents(Path("out"))} - {".coref-opt.lock"}
    assert left == {"settings.json", "compared-problems.jsonl.gz", "results.jsonl"}


def test_answers_are_priced_checked_and_scored_beside_the_solvers(cli):
    Path("other.jsonl").write_text(GOOD)
    Path("mine.jsonl").write_text('{"id": "trap", "clusters": [[2, 3, 9]]}')
    Path("rash.jsonl").write_text('{"id": "trap", "clusters": [[0, 2]]}\n{"id": "a", "clusters": []}')
    arguments = ["compare", "trap.jsonl", "other.jsonl", *QUICK, "--answers", "mine=mine.jsonl"]
    status, _, err = cli(*arguments, "--answers", "rash=rash.jsonl")
    assert (status, "no answer for document a" in err) == (0, True)
    documents = co.read_results("out").documents
    mine = documents["trap"]["mine"]
    assert (mine.status, mine.clusters, mine.cost, mine.gap) == ("feasible", [[0], [1], [2, 3]], 3.0, 1.6)
    assert mine.scores.muc.counts == (1, 2, 1, 2)
    assert (documents["trap"]["rash"].status, documents["a"]["mine"].status) == ("inconsistent", "unknown")

    Path("mine.jsonl").write_text('{"id": "trap", "clusters": []}')
    status, _, err = cli(*arguments)
    assert (status, "('mine' has changed)" in err) == (2, True)


def test_results_and_answers_inside_an_input_folder_are_no_input(cli, corpus):
    co.write_corpus(co.read_corpus(corpus), corpus / "system.conllu")
    arguments = [
        "compare",
        corpus,
        "--solvers",
        "balas",
        "--answers",
        "key=corpus/system.conllu",
        "--out",
        corpus,
    ]
    assert [cli(*arguments).status for _ in range(2)] == [0, 0]
    assert co.read_results(corpus).totals["key"].scores.conll == 1


def test_the_input_may_be_its_own_answer(cli, corpus):
    assert cli("compare", corpus, *QUICK, "--scorer", "ib1", "--answers", f"key={corpus}").status == 0
    assert co.read_results("out").totals["key"].scores.conll == 1


def test_a_resumed_run_builds_no_problem_again_and_notices_another_setup(cli, corpus, monkeypatch):
    assert cli("compare", corpus, *QUICK, "--constraints", "I").status == 0
    monkeypatch.delattr("coref_opt.pipeline.building.build_problems")
    assert cli("compare", corpus, *QUICK, "--constraints", "I", "--solvers", "beam").status == 0
    status, _, err = cli("compare", corpus, *QUICK, "--constraints", "II")
    assert (status, "(constraints was I, is now II)" in err) == (2, True)


def test_a_model_scores_a_single_document_and_another_model_is_noticed(cli, corpus):
    first, second, third = sorted(corpus.iterdir())
    assert cli("compare", first, *QUICK).status == 2
    cli("train", second, "--scorer", "ib1", "--out", "model")
    assert cli("compare", first, *QUICK, "--model", "model").status == 0
    assert co.read_results("out").settings.setup["scorer"] == "ib1"
    cli("train", third, "--scorer", "ib1", "--out", "model")
    status, _, err = cli("compare", first, *QUICK, "--model", "model")
    assert (status, "(model was " in err) == (2, True)


def test_the_report_is_written_though_nobody_reads_the_table(cli):
    class ClosedPipe(io.StringIO):
        def write(self, text):
            raise BrokenPipeError

    with redirect_stdout(ClosedPipe()):
        assert cli("compare", "trap.jsonl", *QUICK).status == 1
    assert Path("out/report.html").is_file()


RANKED = co.Problem(3, logits=[(0, 1, -1), (0, 2, 2), (1, 2, 3)], default_objective="ranking", id="ranked")


def test_without_an_objective_the_problems_own_applies_to_weights_too(cli):
    co.write_problems([co.Problem(2, weights=[(0, 1, 1)], id="weighted"), RANKED], "ranked.jsonl")
    status, out, _ = cli("compare", "ranked.jsonl", "--solvers", "best-first", "--out", "out")
    assert (status, "objective ranking" in out) == (0, True)
    for comparison in (co.read_results("out"), co.compare("ranked.jsonl", ["best-first"])):
        assert {comparison.settings.objective, *(row.objective for row in comparison)} == {"ranking"}
        assert comparison.documents["ranked"]["exact"].clusters == [[0], [1, 2]]


def test_a_mix_of_default_objectives_is_refused_unless_one_is_named(cli):
    co.write_problems([RANKED], "ranked.jsonl")
    status, _, err = cli("compare", "trap.jsonl", "ranked.jsonl", *QUICK)
    assert status == 2
    assert "ranked.jsonl: 'ranked' has the default objective ranking, but the problems before it positive" in err
    with pytest.raises(co.InputError, match="name those for all"):
        co.compare([TRAP, RANKED])
    assert cli("compare", "trap.jsonl", "ranked.jsonl", "--objective", "all", *QUICK).status == 0


def test_the_ranker_is_compared_under_its_own_objective(cli, corpus):
    assert cli("compare", corpus, "--scorer", "ranker", "--solvers", "best-first", "--out", "out").status == 0
    assert {(row.objective, row.cost) for row in co.read_results("out")} == {("ranking", 0)}

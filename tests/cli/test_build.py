import shutil

import pytest

import coref_opt as co
from coref_opt.inputs.sample import sample_folder


@pytest.mark.parametrize(
    ("flags", "setup"),
    [
        (["--scorer", "ib1", "--constraints", "I", "--k", "2"], co.Setup(scorer="ib1", constraints="I", k=2)),
        (
            ["--preset", "klenner-ailloud", "--mentions", "all", "--force", "both", "--anaphoric-only"],
            co.Setup.preset("klenner-ailloud", mentions="all", force="both", anaphoric_only=True),
        ),
    ],
)
def test_build_writes_what_the_library_builds(cli, tmp_path, flags, setup):
    out = tmp_path / "problems.jsonl.gz"
    assert cli("build", sample_folder(), "--out", out, *flags).status == 0
    assert list(co.read_problems(out)) == list(co.build_problems(co.read_corpus(sample_folder()), setup))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--scorer", "oracle"], "unknown scorer 'oracle': choose from ib1"),
        (["--preset", "soon"], "unknown preset 'soon'"),
        (["--constraints", "IV"], "unknown constraints 'IV'"),
        (["--window", "0"], "--window"),
        (["missing.conllu"], "missing.conllu"),
    ],
)
def test_bad_usage_leaves_an_earlier_file_alone(cli, tmp_path, flags, cause):
    out = tmp_path / "problems.jsonl"
    out.write_text("earlier")
    status, _, err = cli("build", sample_folder(), "--out", out, *flags)
    assert (status, err.count("\n"), out.read_text()) == (2, 1, "earlier")
    assert cause in err


def test_an_option_of_another_scorer_is_warned_of(cli, tmp_path):
    status, _, err = cli("build", sample_folder(), "--scorer", "ib1", "--unified", "--out", tmp_path / "out")
    assert status == 0
    assert "--unified has no effect on ib1" in err


def test_a_corpus_is_never_overwritten(cli, tmp_path):
    corpus = shutil.copytree(sample_folder(), tmp_path / "corpus")
    victim = next(corpus.glob("*.conllu"))
    before = victim.read_bytes()
    assert cli("build", corpus, "--out", victim).status == 2
    assert victim.read_bytes() == before


def test_a_table_is_built_as_compare_builds_it(cli, tmp_path):
    corpus, table = sample_folder() / "ferry-interview.conllu", tmp_path / "scores.csv"
    table.write_text("doc,i,j,logit\nferry-interview,0-1,12-12,45\nferry-interview,4-6,12-12,40\n")
    assert cli("build", table, corpus, "--constraints", "II", "--out", tmp_path / "built").status == 0
    assert (
        cli("compare", table, corpus, "--constraints", "II", "--solvers", "exact", "--out", tmp_path / "r").status == 0
    )
    [built] = co.read_problems(tmp_path / "built")
    assert built == co.read_results(tmp_path / "r").problems[built.id]
    assert (built.logits, bool(built.agree), bool(built.gold)) == (((0, 2, 45), (1, 2, 40)), True, True)


def test_problems_in_the_folder_are_built_again_but_a_table_is_never_overwritten(cli, tmp_path):
    (tmp_path / "scores.csv").write_text("i,j,p\n0,1,0.9\n")
    assert [cli("build", tmp_path, "--out", tmp_path / name).status for name in ("p", "p", "scores.csv")] == [0, 0, 2]
    assert [problem.pairs for problem in co.read_problems(tmp_path / "p")] == [((0, 1, 0.9),)]
    assert "holds problems already" in cli("build", tmp_path / "p", "--out", tmp_path / "q").err

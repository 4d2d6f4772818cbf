import shutil
from pathlib import Path

import pytest

import coref_opt as co
from coref_opt.inputs.sample import sample_folder
from tests.pipeline.trained import clusters, model_of, sample, without_entity_fields


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A working folder with a model, and an unseen text with and without its coreference."""
    monkeypatch.chdir(tmp_path)
    model_of("boosted").save("model.json")
    shutil.copy(sample()[0].source.path, "key.conllu")
    Path("plain.conllu").write_text(without_entity_fields(Path("key.conllu").read_text()))


def resolve(cli, *arguments):
    return cli("resolve", *arguments, "--model", "model.json", "--out", "out.conllu")


def written():
    return [clusters(document) for document in co.read_corpus("out.conllu")]


def test_train_remembers_its_flags_and_replaces_an_earlier_model(cli):
    status, out, _ = cli("train", sample_folder(), "--preset", "song", "--unified", "--out", "model.json")
    assert (status, out) == (0, "model.json: link-type, for detected mentions, trained on 12 document(s)\n")
    assert co.Model.load("model.json").setup == co.Setup.preset("song", unified=True)


@pytest.mark.parametrize(
    ("out", "cause", "expected"),
    [("key.conllu", "not a model", 2), (".", "folder", 1), ("key.conllu/model.json", "folder", 1)],
)
def test_train_refuses_a_bad_destination_before_it_reads(cli, out, cause, expected):
    before = Path("key.conllu").read_bytes()
    status, _, err = cli("train", "missing.conllu", "--out", out)
    assert status == expected
    assert cause in err
    assert Path("key.conllu").read_bytes() == before


def test_train_needs_coreference(cli):
    status, _, err = cli("train", "plain.conllu", "--out", "new.json")
    assert (status, Path("new.json").exists()) == (2, False)
    assert "no coreference to learn from" in err


def test_resolve_adds_coreference_and_changes_nothing_else(cli):
    assert resolve(cli, "plain.conllu") == (0, "", "")
    assert written() == [clusters(model_of("boosted").resolve(sample()[0].with_entities([])))]
    assert written()[0]
    assert without_entity_fields(Path("out.conllu").read_text()) == Path("plain.conllu").read_text()


def test_annotated_text_gives_its_mentions_unless_told_otherwise(cli):
    resolve(cli, "key.conllu", "--singletons", "keep")
    true = {spans for cluster in clusters(sample()[0]) if len(cluster) > 1 for spans in cluster}
    assert {spans for cluster in written()[0] for spans in cluster} == true
    resolve(cli, "key.conllu", "--mentions", "detected")
    detected = written()
    resolve(cli, "plain.conllu")
    assert written() == detected


def test_a_mix_of_plain_and_annotated_text_is_warned_of(cli):
    status, _, err = resolve(cli, "plain.conllu", sample()[1].source.path)
    assert status == 0
    assert "mentions were detected in documents without coreference" in err
    assert all(written())


def test_true_mentions_that_were_asked_for_are_never_replaced(cli):
    assert resolve(cli, "plain.conllu", sample()[1].source.path, "--mentions", "true").status == 0
    assert [bool(found) for found in written()] == [False, True]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["plain.conllu", "--mentions", "true"], "no coreference to take true mentions from"),
        (["plain.conllu", "--solver", "best"], "unknown solver"),
        (["plain.conllu", "--scorer", "ib1"], "trained with scorer 'boosted'"),
        (["plain.conllu", "missing.conllu"], "missing.conllu"),
        (["out.conllu"], "part of the input"),
        (["."], "part of the input"),
    ],
)
def test_a_failure_leaves_the_earlier_output_alone(cli, arguments, cause):
    Path("out.conllu").write_text("earlier")
    status, _, err = resolve(cli, *arguments)
    assert (status, err.count("\n"), Path("out.conllu").read_text()) == (2, 1, "earlier")
    assert cause in err


def test_build_takes_a_model_for_a_single_document(cli):
    assert cli("build", "key.conllu", "--model", "model.json", "--out", "problems.jsonl").status == 0
    assert list(co.read_problems("problems.jsonl")) == [model_of("boosted").problem(sample()[0])]

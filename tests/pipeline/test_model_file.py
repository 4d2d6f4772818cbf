import gzip
import json
import pickle

import numpy as np
import pytest

import coref_opt as co
from coref_opt.pipeline import model_file
from tests.pipeline.trained import STORED, clusters, model_of, sample


@pytest.fixture
def saved(tmp_path):
    model_of("link-type").save(tmp_path / "model.json")
    return tmp_path / "model.json"


@pytest.mark.parametrize("scorer", ["boosted", "ranker", "link-type", "ib1"])
def test_a_loaded_model_gives_the_same_problems_and_clusters(scorer, tmp_path):
    model, document = model_of(scorer), sample()[0]
    model.save(tmp_path / "model.json.gz")
    loaded = co.Model.load(tmp_path / "model.json.gz")
    assert loaded.setup == model.setup
    assert loaded.problem(document) == model.problem(document)
    plain = document.with_entities([])
    assert clusters(loaded.resolve(plain, "best-first")) == clusters(model.resolve(plain, "best-first"))


def test_the_file_is_json_that_names_its_version_and_settings(saved):
    fields = json.loads(saved.read_text())
    assert (fields["format"], fields["version"]) == ("coref-opt model", 1)
    assert co.Setup(**fields["setup"]) == co.Setup(scorer="link-type")
    first = json.loads(gzip.decompress((STORED / "link-type.json.gz").read_bytes()))
    assert (fields.keys(), fields["setup"].keys()) == (first.keys(), first["setup"].keys())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_saving_it_again_in_an_editor_does_no_harm(saved, encoding):
    text = json.dumps(json.loads(saved.read_text()), indent=1)
    saved.write_text(text, encoding=encoding, newline="\r\n")
    assert co.Model.load(saved).problem(sample()[0]) == model_of("link-type").problem(sample()[0])


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data.replace(b'"version":1', b'"version":3'), "format version 3.*upgrade"),
        (lambda data: data.replace(b'"version":1', b'"version":"1"'), "damaged.*version"),
        (lambda data: data[: len(data) // 2], "damaged.*cut short"),
        (lambda data: gzip.compress(data)[:-200], "damaged or cut short"),
        (lambda data: data.replace(b'"bias":', b'"bias":1e9,"was":', 1), "damaged.*checksum"),
        (lambda data: b"", "not a model"),
        (lambda data: b'{"mentions": 2, "pairs": []}', "not a model"),
        (lambda data: pickle.dumps({"format": "coref-opt model"}), "not a (model|text file)"),
    ],
)
def test_a_damaged_newer_or_foreign_file_is_refused(saved, damage, cause):
    saved.write_bytes(damage(saved.read_bytes()))
    with pytest.raises(co.InputError, match=f"model.json.*{cause}"):
        co.Model.load(saved)


def test_a_part_that_is_missing_under_a_good_checksum_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(type(model_of("link-type").scorer), "to_data", lambda self: {"models": {}})
    model_file.write_model(model_of("link-type"), tmp_path / "model.json")
    with pytest.raises(co.InputError, match=r"damaged.*NP-NP"):
        co.Model.load(tmp_path / "model.json")


@pytest.mark.parametrize("scorer", ["boosted", "link-type", "ib1", "timbl"])
def test_a_model_of_the_first_release_opens(scorer):
    setup = co.Model.load(STORED / f"{scorer}.json.gz").setup
    assert (setup.scorer, setup.anchors, setup.semantic) == (scorer, False, False)


def test_without_timbl_its_model_opens_and_only_scoring_asks_for_the_program(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    co.Model.load(STORED / "timbl.json.gz").save(tmp_path / "model.json")
    model = co.Model.load(tmp_path / "model.json")
    with pytest.raises(co.InputError, match=r"^the program timbl is not installed.*apt install timbl"):
        model.problem(sample()[0])


@pytest.mark.parametrize("scorer", ["boosted", "link-type", "ib1"])
@pytest.mark.parametrize("mentions", ["true", "detected"])
def test_a_model_of_the_first_release_scores_as_it_did(scorer, mentions):
    """If a feature changes its meaning, this fails: raise the format version, and keep the old meaning."""
    model = co.Model.load(STORED / f"{scorer}.json.gz")
    model = model.with_setup(co.Setup(**vars(model.setup) | {"mentions": mentions}))
    [document] = co.read_corpus(STORED / "text.conllu")
    then = {problem.id: problem for problem in co.read_problems(STORED / "problems.jsonl.gz")}
    np.testing.assert_allclose(model.problem(document).pairs, then[f"{scorer} {mentions}"].pairs, atol=1e-4)

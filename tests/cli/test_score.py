import json

import pytest

from tests.evaluation.texts import write


@pytest.fixture
def files(tmp_path):
    key = write(tmp_path / "key", a="old/(1-2 Ida/1) cut herself/(1-1) it/(2-1)", b="Max/(1-1) he/(1-1)")
    response = write(tmp_path / "response", a="old Ida/(1-1) cut herself/(1-1) it", b="Max/(1-1) he/(1-1)")
    return key, response


def test_table(cli, files):
    status, out, err = cli("score", *files)
    assert (status, err) == (0, "")
    assert out.startswith("documents: 2, match: exact, singletons: keep, zeros: dependent\n")
    rows = {line.split()[0]: line.split()[1:] for line in out.splitlines()}
    assert rows["Mentions"] == ["60.00", "75.00", "66.67"]


def test_options_reach_the_scorer(cli, files):
    assert json.loads(cli("score", *files, "--json").out)["muc"]["counts"] == [1, 2, 1, 2]
    assert json.loads(cli("score", *files, "--json", "--match", "head").out)["conll"] < 1
    assert json.loads(cli("score", *files, "--json", "--match", "head", "--singletons", "drop").out)["conll"] == 1


def test_per_document(cli, files):
    documents = json.loads(cli("score", *files, "--json", "--per-document").out)["documents"]
    assert {name: scores["muc"]["f1"] for name, scores in documents.items()} == {"a": 0, "b": 1}
    assert cli("score", *files, "--per-document").out.splitlines()[2].split() == ["b", *["100.00"] * 8]


def test_bad_input_is_one_line(cli, files, tmp_path):
    for arguments in ([files[0], tmp_path / "absent"], [*files, "--match", "fuzzy"]):
        status, out, err = cli("score", *arguments)
        assert (status, out, err.count("\n")) == (2, "", 1)


def test_awkward_files(cli, test_data):
    folder = test_data / "awkward-files"
    cases = json.loads((folder / "expected.json").read_text())["cases"]
    scored = {name: case for name, case in cases.items() if "scores" in case}
    assert len(scored) == 4
    for name, case in scored.items():
        files = sorted((folder / name).iterdir())
        status, out, err = cli("score", files[0], files[-1], "--json")
        assert status == 0
        assert all(words in err for words in case.get("warning_naming", [])), name
        for metric, expected in case["scores"].items():
            assert {key: json.loads(out)[metric][key] for key in expected} == pytest.approx(expected, abs=1e-9)
    [misnamed] = (folder / "wrong-extension").iterdir()
    assert json.loads(cli("score", misnamed, misnamed, "--json").out)["conll"] == 1

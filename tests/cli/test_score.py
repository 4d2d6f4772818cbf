import json
import subprocess
import sys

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


@pytest.fixture
def systems(tmp_path):
    """A key of six documents, a system that splits the entity in each, and a perfect one."""
    whole, split = ({f"d{n}": f"Ida/(1) cut her/(1) own/({last})" for n in range(6)} for last in (1, 2))
    return write(tmp_path / "key", **whole), write(tmp_path / "weak.conllu", **split), f"a_b&c={tmp_path / 'key'}"


def test_several_systems_in_one_table(cli, systems):
    status, out, err = cli("score", *systems)
    assert (status, err) == (0, "")
    weak, perfect = (line.split() for line in out.splitlines()[3:5])
    assert weak == ["MUC", "weak", "50.00", "100.00", "66.67", "[66.67,", "66.67]"]
    # Of the 64 ways to swap six documents, two give so large a difference.
    assert (perfect[0], perfect[-4:]) == ("a_b&c", ["+33.33", "[+33.33,", "+33.33]", "0.031"])


def test_several_systems_as_json(cli, systems):
    fields = json.loads(cli("score", *systems, f"again={systems[1]}", "--json", "--per-document").out)
    assert fields["systems"]["weak"].pop("intervals")["muc"] == pytest.approx([2 / 3, 2 / 3])
    assert fields["systems"]["weak"] == json.loads(cli("score", *systems[:2], "--json", "--per-document").out)
    changes = {(pair["system"], pair["against"]): pair["muc"]["value"] for pair in fields["differences"]}
    assert changes == pytest.approx({("a_b&c", "weak"): 1 / 3, ("again", "weak"): 0, ("again", "a_b&c"): -1 / 3})


@pytest.mark.parametrize(("count", "columns"), [(2, 11), (3, 13)])
def test_systems_as_latex(cli, systems, count, columns):
    out = cli("score", *systems[:count], "--latex").out
    assert {line.count(" & ") + 1 for line in out.splitlines() if line.endswith(r"\\")} == {columns}
    assert "\nweak & 50.00 & 100.00 & 66.67 & " in out
    assert (r"a\_b\&c & 100.00" in out) == (count == 3)


def test_systems_need_names_of_their_own_and_one_form_of_output(cli, systems):
    assert "two systems are called" in cli("score", *systems, systems[2]).err
    assert cli("score", *systems, "--latex", "--json").status == 2


def test_several_systems_load_no_solver(systems):
    program = "import sys, coref_opt.cli.app as app; app.run(sys.argv[1:]); print(*sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", program, "score", *systems, "--latex"], text=True)
    assert "toprule" in printed
    assert not {"coref_opt.solvers", "numba", "scipy"} & set(printed.split())

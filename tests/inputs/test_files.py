import gzip
import os
import shutil

import pytest

import coref_opt as co
from coref_opt.inputs.files import InputFiles
from coref_opt.inputs.sample import sample_folder

PROBLEM = '{"id": "json", "sentences": [["a", "b"]], "mentions": 2, "pairs": [[0, 1, 0.9]]}\n'


def read(*paths, objective="positive", **options):
    return list(InputFiles(paths, objective, 0.5, is_no_input=lambda file: False, **options).problems())


def ids(*paths):
    return [problem.id for problem in read(*paths)]


def test_kinds_are_told_by_content_and_other_files_are_named(tmp_path):
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep" / "a.conllu").write_bytes(gzip.compress(PROBLEM.encode("utf-16")))
    (tmp_path / "weights.jsonl").write_text("3\n1 -1\n1\n")
    (tmp_path / "scores.txt").write_text("document,mention1,mention2,probability\ntable,0,1,0.9\n")
    (tmp_path / "optima.json").write_text('{\n "json": {"mentions": 2}\n}')
    (tmp_path / "README").write_text("About these files.")
    (tmp_path / "picture.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\r")
    (tmp_path / ".hidden").write_text(PROBLEM)
    (tmp_path / "loop").symlink_to(tmp_path)
    with pytest.warns(co.InputWarning) as warnings:
        problems = read(tmp_path, objective="all")
    assert [(p.id, p.objective) for p in problems] == [("json", "all"), ("weights", "all"), ("table", "all")]
    named = " ".join(str(warning.message) for warning in warnings)
    assert all(name in named for name in ("README", "optima.json", "picture.png"))


def test_a_corpus_and_a_problem_file_go_together(tmp_path):
    first, second, *_ = sorted(sample_folder().glob("*.conllu"))
    shutil.copy(first, tmp_path / "first.txt")
    co.write_corpus(co.read_corpus(second), tmp_path / "second.jsonl", format="conllu")
    (tmp_path / "third.jsonl").write_text(PROBLEM)
    assert ids(tmp_path) == ["json", *(document.id for document in co.read_corpus(first, second))]


def test_a_table_over_a_corpus_gets_its_key(tmp_path):
    file = min(sample_folder().glob("*.conllu"))
    [document] = co.read_corpus(file)
    (tmp_path / "scores.csv").write_text(f"document,mention1,mention2,probability\n{document.id},0,1,0.9\n")
    [problem] = read(file, tmp_path / "scores.csv")
    assert problem.pairs == ((0, 1, 0.9),)
    assert len(problem.gold) == len(document.entities)


@pytest.mark.parametrize(
    "content", [PROBLEM[:-3].encode(), gzip.compress(PROBLEM.encode() * 9)[:40]], ids=["json", "gzip"]
)
def test_a_broken_problem_file_in_a_folder_is_not_passed_over(tmp_path, content):
    (tmp_path / "good.jsonl").write_text(PROBLEM)
    (tmp_path / "broken.jsonl").write_bytes(content)
    with pytest.raises(co.InputError, match=r"broken\.jsonl, line 1"):
        read(tmp_path)


def test_a_file_that_is_only_named_like_a_corpus_is_not_passed_over(tmp_path):
    (tmp_path / "good.jsonl").write_text(PROBLEM)
    (tmp_path / "lost.conllu").touch()
    with pytest.raises(co.InputError, match=r"lost\.conllu: the file is empty"):
        read(tmp_path)


def test_an_id_in_two_files_is_refused_but_one_file_twice_is_read_once(tmp_path):
    (tmp_path / "a.jsonl").write_text(PROBLEM)
    (tmp_path / "b.jsonl").write_text(PROBLEM.replace("json", "other") + PROBLEM)
    with pytest.raises(co.InputError, match=r"b\.jsonl, line 2: duplicate id 'json', first used in .*a\.jsonl"):
        read(tmp_path)
    with pytest.warns(co.InputWarning, match="given twice"):
        assert ids(tmp_path / "a.jsonl", tmp_path / "a.jsonl") == ["json"]


def test_what_is_no_input_is_named(tmp_path):
    (tmp_path / "letter.txt").write_text("\nDear reader,")
    os.mkfifo(tmp_path / "pipe")
    for path, cause in [
        ("letter.txt", "line 2: expected a problem file"),
        ("pipe", "is a pipe"),
        (".", "no file"),
    ]:
        with pytest.raises(co.InputError, match=cause):
            read(tmp_path / path)


def test_options_for_a_corpus_are_not_ignored_in_silence(tmp_path):
    (tmp_path / "a.jsonl").write_text(PROBLEM)
    with pytest.warns(co.InputWarning, match="no effect"):
        read(tmp_path, setup=co.Setup(constraints="I"))


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("2024\n", "2024 nodes"),
        ("1 2 3\nand so on\n", "more follow"),
        ("3\napples\n", "expected a weight"),
        ("id,score,author\na,3,x\n", "no mention columns"),
        ('{"mentions": 4021, "documents": 3}', "unknown field"),
        ('{"sentences": 4021, "documents": 3}', "unknown field"),
        ("[\n]", "the list is empty"),
    ],
)
def test_a_lookalike_is_passed_over_in_a_folder_and_refused_by_name(tmp_path, content, fault):
    (tmp_path / "good.jsonl").write_text(PROBLEM)
    (tmp_path / "other").write_text(content)
    (tmp_path / "version").write_text("1\n")
    with pytest.warns(co.InputWarning, match="passed over other, version"):
        assert ids(tmp_path) == ["json"]
    with pytest.raises(co.InputError, match=fault):
        read(tmp_path / "other")


@pytest.mark.parametrize("above", ["", ",,,\n"])
@pytest.mark.parametrize("gap", ["\t", " ", ","])
def test_a_table_of_numbers_alone_is_not_cp_lib(tmp_path, above, gap):
    (tmp_path / "t").write_text((above + "3,0,1,0.9\n3,1,2,0.25\n").replace(",", gap))
    assert [(p.id, p.pairs) for p in read(tmp_path)] == [("3", ((0, 1, 0.9), (1, 2, 0.25)))]


def test_a_json_list_of_problems(tmp_path):
    (tmp_path / "all.json").write_text(f"[\n{PROBLEM},\n{PROBLEM.replace('json', 'second')}]")
    assert ids(tmp_path) == ["json", "second"]


@pytest.mark.parametrize("text", ["0 1 2.5\n1 2 -3\n", "3\t1\t2\n1\t2\t-3\n", "a,b,0.5\n"])
def test_a_list_of_edges_needs_a_header(tmp_path, text):
    (tmp_path / "edges").write_text(text)
    with pytest.raises(co.InputError, match="line 1: a list of edges needs a header"):
        read(tmp_path / "edges")

"""A problem's clusters go back into a document."""

from pathlib import Path

import numpy as np
import pytest

import coref_opt as co
from coref_opt.corpus.carrying import with_annotation_of

SAMPLE = Path(__file__).parents[2] / "data/sample/bakery-feud.conllu"
BRIDGED = """\
# newdoc id = d
# global.Entity = eid-etype-head-infstat
1\tAnn\t_\t_\t_\t_\t0\troot\t_\tEntity=(e7-person-1-new)
2\tshe\t_\t_\t_\t_\t1\tdep\t_\tEntity=(e7-person-1-giv)
3\thouse\t_\t_\t_\t_\t1\tdep\t_\tEntity=(e8-place-1-new)
4\tdoor\t_\t_\t_\t_\t1\tdep\t_\tBridge=e8<e9|Entity=(e9-object-1-acc)|Note=x
5\ther\t_\t_\t_\t_\t1\tdep\t_\t_

"""


@pytest.fixture(scope="module")
def document():
    [document] = co.read_corpus(SAMPLE)
    return document


def mentions(document):
    return sorted(entity.mentions for entity in document.entities)


def test_spans_and_numbers_give_the_mentions_with_their_heads(document, tmp_path):
    clusters = [[mention.spans for mention in entity.mentions] for entity in document.entities]
    spans = [mention for cluster in clusters for mention in cluster]
    numbers = [np.array([spans.index(mention) for mention in cluster]) for cluster in clusters]
    flat = [[list(mention[0]) for mention in cluster] for cluster in clusters]

    for changed in (document.with_entities(clusters), document.with_entities(numbers, spans)):
        co.write_corpus([changed], tmp_path / "out.conllu")
        assert mentions(*co.read_corpus(tmp_path / "out.conllu")) == mentions(document)
    assert mentions(document.with_entities(flat)) == mentions(document)


def test_of_copies_of_a_span_the_first_counts(document):
    changed = document.with_entities([[0, 1], [2]], [[0, 0], [3, 4], [0, 0]])
    assert [[mention.spans for mention in cluster] for cluster in mentions(changed)] == [[((0, 0),), ((3, 4),)]]


@pytest.mark.parametrize(
    ("mention", "spans", "cause"),
    [
        (1, None, "mention numbers need their spans"),
        (1, [[0, 0]], "mention 1 is out of range"),
        (-1, [[0, 0]], "mention -1 is out of range"),
        ([3, 9999], None, "is no range of tokens"),
        ([3, 2], None, "is no range of tokens"),
        ("she", None, "expected a mention"),
        ([], None, "expected a mention"),
    ],
)
def test_what_is_no_mention_is_refused(document, mention, spans, cause):
    with pytest.raises(co.InputError, match=cause):
        document.with_entities([[mention]], spans)


@pytest.mark.parametrize(
    ("clusters", "expected"),
    [
        (
            [[0, 1, 4], [2], [3]],
            "Entity=(e1-person-1-new) Entity=(e1-person-1-giv) Entity=(e2-place-1-new) "
            "Bridge=e2<e3|Entity=(e3-object-1-acc)|Note=x Entity=(e1-person-1)",
        ),
        (
            [[0], [2, 3]],
            "Entity=(e1-person-1-new) _ Entity=(e2-place-1-new) Entity=(e2-place-1-acc)|Note=x _",
        ),
    ],
)
def test_attributes_and_bridges_follow_their_mentions(tmp_path, clusters, expected):
    (tmp_path / "in.conllu").write_text(BRIDGED)
    [old] = co.read_corpus(tmp_path / "in.conllu")
    new = old.with_entities(clusters, [[token, token] for token in range(5)])
    co.write_corpus([with_annotation_of(old, new)], tmp_path / "out.conllu")
    rows = (tmp_path / "out.conllu").read_text().splitlines()[2:7]
    assert [row.split("\t")[-1] for row in rows] == expected.split()


@pytest.mark.parametrize("blank", ["_", "-"])
def test_conll_rows_without_brackets_stay_as_they_were(tmp_path, blank):
    text = f"#begin document d\nd\t0\t0\tAnn\t(0)\nd\t0\t1\tleft\t{blank}\n\n#end document\n"
    (tmp_path / "in.conll").write_text(text)
    co.write_corpus(co.read_corpus(tmp_path / "in.conll"), tmp_path / "out.conll")
    assert (tmp_path / "out.conll").read_text() == text


def test_a_result_folder_is_converted_with_its_best_clusters(cli, tmp_path):
    words = [["Ann", "met", "Bo"], ["She", "left"]]
    problem = co.Problem(3, pairs=[(0, 2, 0.9), (1, 2, 0.2)], spans=[[0, 0], [2, 2], [3, 3]], sentences=words, id="d")
    co.compare([problem], ["best-first"], out=tmp_path / "run", progress=False)
    assert cli("convert", tmp_path / "run", tmp_path / "out.conllu").status == 0
    [written] = co.read_corpus(tmp_path / "out.conllu")
    assert [[written.text(mention) for mention in cluster] for cluster in mentions(written)] == [["Ann", "She"], ["Bo"]]

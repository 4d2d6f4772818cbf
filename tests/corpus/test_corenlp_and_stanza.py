import json

import pytest

import coref_opt as co

pytestmark = pytest.mark.filterwarnings("error")


def corenlp_file(tmp_path, **mention):
    tokens = [{"word": "-LRB-", "originalText": "("}, {"word": "Ida", "speaker": "PER0"}]
    chain = [{"sentNum": 1, "startIndex": 2, "endIndex": 3}, {"sentNum": 2, "startIndex": 1, "endIndex": 2, **mention}]
    output = {"sentences": [{"tokens": tokens}, {"tokens": [{"word": "She"}]}], "corefs": {"4": chain}}
    (tmp_path / "story.json").write_text(json.dumps(output, indent=2))
    return tmp_path / "story.json"


def test_corenlps_output_is_read_and_written_back(tmp_path):
    [document] = co.read_corpus(corenlp_file(tmp_path), predicted=True)
    co.write_corpus([document], tmp_path / "back.jsonlines")
    for each in (document, *co.read_corpus(tmp_path / "back.jsonlines", predicted=True)):
        assert [token.form for token in each.tokens] == ["(", "Ida", "She"]
        assert [[each.text(mention) for mention in entity.mentions] for entity in each.entities] == [["Ida", "She"]]


@pytest.mark.parametrize(
    "fault", [{"sentNum": 0}, {"sentNum": 3}, {"startIndex": 0}, {"endIndex": 3}, {"endIndex": "2"}]
)
def test_a_corenlp_mention_outside_its_sentence_is_refused(tmp_path, fault):
    with pytest.raises(co.InputError, match="line 1: corefs: "):
        list(co.read_corpus(corenlp_file(tmp_path, **fault)))


def test_empty_nodes_go_where_their_ids_say(tmp_path):
    def written(ids):
        misc = {"0.1": "Entity=(e1--1)", "1": "Entity=(e1--1", "1.2": "Entity=e1)"}
        rows = [f"{node}\tw{node}\t_\t_\t_\t_\t_\t_\t_\t{misc.get(node, '_')}\n" for node in ids.split()]
        (tmp_path / "in.conllu").write_text("".join(["# newdoc id = d\n# sent_id = 1\n", *rows]))
        [document] = co.read_corpus(tmp_path / "in.conllu")
        co.write_corpus([document], tmp_path / "out.conllu")
        return document.tokens, document.entities, (tmp_path / "out.conllu").read_text()

    assert written("1 2-3 2 3 1.10 3.1 1.2 0.1") == written("0.1 1 1.2 1.10 2-3 2 3 3.1")
    assert [token.node_id for token in written("1 2 1.10 1.2")[0]] == ["1", "1.2", "1.10", "2"]

import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coref_opt.corpus.document import Document, Mention, Sentence, Token
from coref_opt.corpus.files import read_corpus, write_corpus
from coref_opt.plumbing.errors import InputError
from tests.corpus.samples import SAMPLES, save, spans

FORMS = st.sampled_from(["a", "Öl", "#", "(", ")", "-", "_", "1", "(1)", "*", "|", "=", '"', "猫", "[SEP]", "##x"])
FRAGMENTS = st.sampled_from(
    [*'\t\n ()[]{}|-_=#*.,:"019e\0²', "\n\n", "[1/2]", "9" * 5000, "null", "#end document\n", "# newdoc\n"]
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


def runs(indices):
    firsts = [index for index in indices if index - 1 not in indices]
    return tuple(zip(firsts, [index for index in indices if index + 1 not in indices], strict=True))


@st.composite
def documents(draw, name, has_gaps):
    tokens, sentences = [], []
    for forms in draw(st.lists(st.lists(FORMS, min_size=1, max_size=5), min_size=1, max_size=3)):
        start = len(tokens)
        tokens += [Token(form, is_empty=has_gaps and n > 0 and draw(st.booleans())) for n, form in enumerate(forms)]
        sentences.append(Sentence(start, len(tokens)))
    clusters = [[], [], []]
    word_sets = st.lists(st.integers(0, len(tokens) - 1), min_size=1, max_size=4, unique=True).map(sorted)
    found = {runs(words) if has_gaps else ((words[0], words[-1]),) for words in draw(st.lists(word_sets, max_size=8))}
    for parts in sorted(found):
        clusters[draw(st.integers(0, 2))].append(Mention(parts, draw(st.sampled_from(parts))[1]))
    return Document(name, tuple(tokens), tuple(sentences)).with_entities(clusters)


@pytest.mark.parametrize("format", SAMPLES)
@settings(max_examples=100)
@given(data=st.data())
def test_what_is_written_reads_back_but_for_what_a_warning_counts(folder, format, data):
    corpus = [data.draw(documents(name, has_gaps=format == "conllu")) for name in ("a/b_1", "c")]
    with warnings.catch_warnings(record=True, action="always") as caught:
        write_corpus(corpus, folder / "out", format=format)
        read_back = list(read_corpus(folder / "out"))
    lost = 0
    for before, after in zip(corpus, read_back, strict=True):
        assert (after.id, after.sentences) == (before.id, before.sentences)
        assert [(t.form, t.is_empty) for t in after.tokens] == [(t.form, t.is_empty) for t in before.tokens]
        kept = {span for cluster in spans(after) for span in cluster}
        assert spans(after) == sorted([span for span in cluster if span in kept] for cluster in spans(before))
        lost += sum(map(len, spans(before))) - len(kept)
        if format == "conllu":
            assert {m for e in after.entities for m in e.mentions} <= {m for e in before.entities for m in e.mentions}
    endings = [str(warning.message).partition(" cannot hold ")[2] for warning in caught]
    assert endings == ([f"crossing mentions of one entity; the later is left out ({lost})"] if lost else [])
    assert not (lost and format == "jsonlines")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("format", SAMPLES)
@settings(max_examples=250)
@given(edits=st.lists(st.tuples(st.integers(0, 2000), st.integers(0, 12), FRAGMENTS | st.just("")), max_size=3))
def test_a_mangled_file_gives_a_named_error_or_documents_that_can_be_written(folder, format, edits):
    text = SAMPLES[format]
    for position, length, fragment in edits:
        at = position * 7919 % len(text)
        text = text[:at] + fragment + text[at + length :]
    path = save(folder, text)
    try:
        corpus = list(read_corpus(path))
    except InputError as error:
        message = str(error)
    else:
        for target in SAMPLES:
            write_corpus(corpus, folder / "out", format=target)
            read_back = list(read_corpus(folder / "out"))
            assert target != format or list(map(spans, read_back)) == list(map(spans, corpus))
        return
    assert message.startswith(f"{path}, line ") or "no document" in message
    assert "\n" not in message
    assert len(message) < len(str(path)) + 300

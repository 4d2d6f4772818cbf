import pytest

import coref_opt as co
from coref_opt.inputs.sample import sample_folder

SETUP = co.Setup(scorer="ib1", constraints="II", force="both")


@pytest.fixture(scope="module")
def document():
    return next(co.read_corpus(sample_folder()))


@pytest.fixture(scope="module")
def built(document):
    """With scores so low that every pronoun is in need."""
    [problem] = co.build_problems([document], model=co.train([document], SETUP))
    return co.Problem(problem.mentions, logits=[(i, j, -40 - i) for i, j, _ in problem.pairs], spans=problem.spans)


def by_span(problem):
    spans = (*problem.spans, *(problem.missed_spans or ()))
    return (
        {frozenset(spans[mention] for mention in pair) for pair in problem.exclusive},
        {name: dict(zip(problem.spans, column, strict=True)) for name, column in problem.agree.items()},
        {spans[mention]: {spans[other] for other in candidates} for mention, candidates in problem.needs},
        {frozenset(spans[mention] for mention in entity) for entity in problem.gold},
        dict(zip(problem.spans, problem.texts, strict=True)),
    )


def test_constraints_and_key_are_the_pipelines_and_the_scores_stay(document, built):
    [expected] = co.build_problems([document], model=co.train([document], SETUP))
    own = built.replace(default_objective="ranking", exclusive=[(0, built.mentions - 1)])
    joined = co.with_document(own, document, SETUP)
    assert (joined.id, joined.logits, joined.objective) == (document.id, built.logits, "ranking")
    assert (joined.agree, joined.gold, joined.sentences) == (expected.agree, expected.gold, expected.sentences)
    assert set(joined.exclusive) == {*expected.exclusive, *own.exclusive} > set(own.exclusive)


def test_mentions_keep_the_models_order(document, built):
    last = built.mentions - 3  # The key's last two mentions are missed.
    rows = [row for row in built.logits if row[1] <= last]
    forward = co.Problem(last + 1, logits=rows, spans=built.spans[: last + 1])
    backward = co.Problem(last + 1, logits=[(last - i, last - j, s) for i, j, s in rows], spans=forward.spans[::-1])
    expected, joined = (co.with_document(problem, document, SETUP) for problem in (forward, backward))
    assert joined.spans == backward.spans
    assert by_span(joined) == by_span(expected)
    assert all(by_span(joined))


def test_of_copies_of_a_span_the_first_is_the_mention(document, built):
    padded = built.replace(mentions=built.mentions + 1, spans=[*built.spans, built.spans[0]])
    joined, plain = (co.with_document(problem, document, SETUP) for problem in (padded, built))
    assert (joined.exclusive, joined.needs) == (plain.exclusive, plain.needs)
    assert by_span(joined)[3] == by_span(plain)[3]


def test_spans_without_their_end_are_warned_of(document, built):
    spans = [[first, last + 1] for [(first, last)] in built.spans]
    with pytest.warns(co.InputWarning, match="end one token late"):
        co.with_document(built.replace(spans=spans), document)


def test_without_a_key_in_the_document_the_problems_own_stays(document, built):
    assert co.with_document(built.replace(gold=[[0, 1]]), document.with_entities([])).gold == ((0, 1),)


@pytest.mark.parametrize(("spans", "cause"), [(None, "needs spans"), ([[0, 9999]], "token 9999 is out of range")])
def test_mentions_that_cannot_be_found_are_refused(document, spans, cause):
    with pytest.raises(co.InputError, match=cause):
        co.with_document(co.Problem(1, pairs=[], spans=spans), document)

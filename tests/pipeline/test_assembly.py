import numpy as np
import pytest

import coref_opt as co
from coref_opt.pipeline.assembly import assemble, prepare, unscored_problem
from coref_opt.scorers.protocols import NO_ENTITY, ScoredPairs
from tests.linguistics.notation import document


def setup(**flags):
    return co.Setup(scorer="ib1", **{"language": "en", **flags})


def gold_words(text, **flags):
    problem = unscored_problem(text, setup(**flags))
    missed = [" ".join(t.form for t in text.tokens[a : b + 1]) + "?" for [(a, b)] in problem.missed_spans or ()]
    return [[[*problem.texts, *missed][mention] for mention in entity] for entity in problem.gold]


def test_true_mentions_leave_singletons_to_the_key():
    problem = unscored_problem(document("[a Ann ] fed [ the cat ]", "[a She ] left"), setup())
    assert problem.texts == ("Ann", "She")
    assert problem.spans == (((0, 0),), ((4, 4),))
    assert problem.gold == ((0, 1), (2,))
    assert problem.missed_spans == (((2, 3),),)
    assert problem.sentences == (("Ann", "fed", "the", "cat"), ("She", "left"))


def test_the_matching_key_cuts_at_nominal_anaphora_that_match_nothing():
    text = document("[a He ] came", "[a Woody Allen ]", "[a the comedian ] and [a his ] hat", "[a Allen ]")
    assert gold_words(text) == [["He", "Woody Allen", "the comedian", "his", "Allen"]]
    assert gold_words(text, key="matching") == [["He", "Woody Allen", "Allen"], ["the comedian", "his"]]


def test_the_matching_key_has_no_es():
    text = document("[a das Haus ]", "[a es ] steht", "[a das Haus ]")
    assert gold_words(text, key="matching", language="de") == [["das Haus", "das Haus"]]


def test_the_oracle_removes_pronouns_without_an_antecedent():
    text = document(
        "[w We/PRON/2/nsubj ] met/VERB/0/root [a Ann/PROPN/2/obj ]",
        "[a She/PRON/2/nsubj ] told/VERB/0/root [w us/PRON/2/iobj ] it/PRON/2/obj",
    )
    for mentions in ("true", "all"):
        assert unscored_problem(text, setup(mentions=mentions, anaphoric_only=True)).texts == ("Ann", "She")


def test_all_mentions_meet_the_key_by_span_or_by_head():
    text = document("[t in/ADP/2/case town/NOUN/0/root ]", "[t it/PRON/2/nsubj ] lacks/VERB/0/root shops/NOUN/2/obj")
    assert gold_words(text, mentions="all") == [["it", "in town?"]]
    assert gold_words(text, mentions="all", match="head") == [["town", "it"]]
    assert prepare(text, setup(mentions="all", match="head")).example().entity_of.tolist() == [
        0,
        0,
        NO_ENTITY,
    ]


def test_all_mentions_need_syntax():
    with pytest.raises(co.InputError, match="no syntax to take all mentions from"):
        prepare(document("[a Ann ] and [a she ]"), setup(mentions="all"))


@pytest.mark.parametrize(
    ("force", "needs"),
    [
        ("none", ()),
        ("pronouns", ((2, (0, 1)),)),
        ("reflexives", ((3, (2,)),)),
        ("both", ((2, (0, 1)), (3, (2,)))),
    ],
)
def test_forcing(force, needs):
    text = document("[a Ann ] met [a Bo ]", "[a She ] hurt [a herself ]", "[a He ] laughed")
    # "She" has no link and "herself" has one; the only pair of "He" breaks agreement.
    left, right, p = zip((0, 2, 0.3), (1, 2, 0.1), (0, 3, 0.9), (2, 3, 0.2), (2, 4, 0.1), strict=True)
    flags = setup(force=force, constraints="II")
    problem = assemble(prepare(text, flags), ScoredPairs(np.array(left), np.array(right), np.array(p)), flags)
    assert problem.needs == needs

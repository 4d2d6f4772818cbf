import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coref_opt.corpus.document import NO_HEAD
from coref_opt.corpus.files import read_corpus
from tests.corpus.samples import save


def parse(folder, tree):
    """Read a tree such as `(NP the/DT cat/NN)` by way of a CoNLL-2012 file."""
    words = re.findall(r"((?:\([A-Z0-9-]+ )*)([^ /]+)/([^ )]+)(\)*)", f"(TOP {tree})")
    rows = [
        f"d\t0\t{n}\t{form}\t{tag}\t{opening.replace(' ', '')}*{closing}\t-\t-\t-\t-\t*\t-"
        for n, (opening, form, tag, closing) in enumerate(words)
    ]
    [document] = read_corpus(save(folder, "\n".join(["#begin document (d)", *rows, "#end document"])))
    return document.tokens


def relations(tokens):
    return {f"{t.deprel}({'' if t.head == NO_HEAD else tokens[t.head].form},{t.form})" for t in tokens}


ENGLISH = {
    "(S (NP (NP Ada/NNP 's/POS) brother/NN) (VP gave/VBD (NP her/PRP) (NP his/PRP$ old/JJ bike/NN)) ./.)": (
        "root(,gave) nsubj(gave,brother) nmod:poss(brother,Ada) case(Ada,'s) iobj(gave,her) obj(gave,bike)"
        " nmod:poss(bike,his) amod(bike,old) punct(gave,.)"
    ),
    "(S (NP (NP Bo/NNP) ,/, (NP the/DT cook/NN) ,/,) (VP was/VBD (VP seen/VBN (PP by/IN (NP us/PRP)))))": (
        "nsubj:pass(seen,Bo) appos(Bo,cook) det(cook,the) aux:pass(seen,was) obl(seen,us) case(us,by)"
    ),
    "(S (NP She/PRP) (VP has/VBZ (VP been/VBN (NP (NP a/DT friend/NN) (PP of/IN (NP mine/PRP))))))": (
        "root(,friend) nsubj(friend,She) aux(friend,has) cop(friend,been) nmod(friend,mine)"
    ),
    "(S (NP He/PRP) (VP said/VBD (SBAR that/IN (S (NP they/PRP) (VP left/VBD (NP today/NN))))))": (
        "ccomp(said,left) mark(left,that) nsubj(left,they) obl:unmarked(left,today)"
    ),
    "(NP (NP the/DT dog/NN) (SBAR (WHNP that/WDT) (S (VP bit/VBD (NP him/PRP)))))": (
        "acl:relcl(dog,bit) nsubj(bit,that) obj(bit,him)"
    ),
    "(NP (NP the/DT dog/NN) (SBAR (WHNP which/WDT) (S (NP he/PRP) (VP fed/VBD))))": ("obj(fed,which) nsubj(fed,he)"),
    "(S (NP (NP Ada/NNP) and/CC (NP Bo/NNP)) (VP (VP came/VBD) but/CC (VP left/VBD)))": (
        "nsubj(came,Ada) conj(Ada,Bo) cc(Bo,and) conj(came,left) cc(left,but)"
    ),
    "(NP the/DT red/JJ and/CC white/JJ paper/NN flag/NN)": "root(,flag) amod(flag,red) compound(flag,paper)",
    "(S (NP We/PRP) (VP want/VBP (S (NP him/PRP) (VP to/TO (VP wash/VB (NP himself/PRP))))))": (
        "obj(want,him) xcomp(want,wash) mark(wash,to) obj(wash,himself)"
    ),
    "(SQ Did/VBD (NP you/PRP) (VP call/VB (SBAR because/IN (S (NP it/PRP) (VP broke/VBD)))))": (
        "root(,call) aux(call,Did) nsubj(call,you) advcl(call,broke)"
    ),
    "(SINV (S (NP It/PRP) (VP works/VBZ)) ,/, (VP said/VBD) (NP Ada/NNP))": ("nsubj(said,Ada) ccomp(said,works)"),
    "(S (NP There/EX) (VP is/VBZ (NP a/DT leak/NN)))": "root(,is) expl(is,There) nsubj(is,leak)",
    "(NP Ada/NNP Berg/NNP)": "root(,Ada) flat(Ada,Berg)",
}
DUTCH = {
    "(SMAIN Hem/VNW[pers,pron,obl,3] had/WW[pv] zij/VNW[pers,pron,nomin,3v] (PPART gezien/WW[vd]))": (
        "root(,gezien) nsubj(gezien,zij) obj(gezien,Hem) aux(gezien,had)"
    ),
    "(SMAIN (NP Haar/VNW[bez,det,3,prenom] broer/N[soort]) is/WW[pv] (NP een/LID[onbep] bakker/N[soort]))": (
        "nsubj(bakker,broer) nmod:poss(broer,Haar) cop(bakker,is) det(bakker,een)"
    ),
    "kat/N[soort] ,/LET[] (REL die/VNW[betr] (SSUB (PP op/VZ[init] hem/VNW[pers]) lag/WW[pv]))": (
        "acl:relcl(kat,lag) nsubj(lag,die) obl(lag,hem) case(hem,op)"
    ),
    "(CONJ (NP oom/N[soort] Piet/N[eigen]) en/VG[neven] Els/N[eigen])": ("appos(oom,Piet) conj(oom,Els) cc(Els,en)"),
}


@pytest.mark.parametrize(("tree", "expected"), (ENGLISH | DUTCH).items())
def test_phrases_become_dependencies(tmp_path, tree, expected):
    assert set(expected.split()) - relations(parse(tmp_path, tree)) == set()


@pytest.mark.parametrize(
    ("word", "upos", "feats"),
    [
        ("Her/PRP", "PRON", "Case=Acc|Gender=Fem|Number=Sing|Person=3|PronType=Prs"),
        ("her/PRP$", "PRON", "Case=Gen|Gender=Fem|Number=Sing|Person=3|Poss=Yes|PronType=Prs"),
        ("yourselves/PRP", "PRON", "Case=Acc|Number=Plur|Person=2|PronType=Prs|Reflex=Yes"),
        ("those/DT", "PRON", "Number=Plur|PronType=Dem"),
        ("Alps/NNPS", "PROPN", "Number=Plur"),
        ("zich/VNW[refl,pron,obl,red,3,getal]", "PRON", "Case=Acc|Person=3|PronType=Prs|Reflex=Yes"),
        ("haar/VNW[bez,det,3,ev,prenom]", "PRON", "Gender=Fem|Number=Sing|Person=3|Poss=Yes|PronType=Prs"),
    ],
)
def test_tags_become_features(tmp_path, word, upos, feats):
    [token] = parse(tmp_path, f"(NP {word})")
    assert (token.upos, "|".join(sorted(f"{key}={value}" for key, value in token.feats.items()))) == (
        upos,
        feats,
    )


def random_trees(examples):
    text = " ".join(examples)
    labels = st.sampled_from(sorted(set(re.findall(r"\((\w+)", text)) | {"ADJP", "AP", "CP", "MWU", "PRN"}))
    words = st.sampled_from(sorted(set(re.findall(r"[^ /]+/[^ )]+", text))))
    return st.recursive(
        words,
        lambda inner: st.builds("({} {})".format, labels, st.lists(inner, min_size=1, max_size=5).map(" ".join)),
    )


@settings(max_examples=200)
@given(tree=random_trees(ENGLISH) | random_trees(DUTCH))
def test_any_bracketing_gives_one_tree(tmp_path_factory, tree):
    tokens = parse(tmp_path_factory.getbasetemp(), tree)
    reached = [index for index, token in enumerate(tokens) if token.head == NO_HEAD]
    assert [tokens[index].deprel for index in reached] == ["root"]
    for parent in reached:
        reached += [index for index, token in enumerate(tokens) if token.head == parent]
    assert len(reached) == len(tokens)

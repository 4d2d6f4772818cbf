"""The test files of scorer.pl and of the CorefUD scorer, against what those scorers print."""

import json

import pytest

import coref_opt as co

pytestmark = pytest.mark.filterwarnings("ignore::coref_opt.plumbing.errors.InputWarning")


def figures(scores):
    return {
        (metric, figure): scores[metric][figure]
        for metric in ("muc", "bcub", "ceafm", "ceafe", "blanc", "lea")
        for figure in ("recall", "precision", "f1")
    }


def cases_in(folder):
    return json.loads((folder / "expected.json").read_text())["cases"]


def test_scorer_pl(test_data):
    folder = test_data / "scorer-cases/conll-reference"
    cases = cases_in(folder)
    assert len(cases) == 36
    for case in cases:
        ours = co.score(folder / case["key"], folder / case["response"]).to_dict()
        theirs = case["scores"]
        assert figures(ours) == pytest.approx(figures(theirs), abs=1e-9), case["id"]
        for metric in ("muc", "bcub", "ceafm", "ceafe"):
            assert ours[metric]["counts"] == pytest.approx(theirs[metric]["counts"], abs=1e-9), case["id"]
        blanc = theirs["blanc"]
        assert ours["blanc"]["counts"] == blanc["coref_link_counts"] + blanc["noncoref_link_counts"]


def by_the_rules_of_scorer_pl(theirs, blanc):
    """Undo the CorefUD scorer's halving of BLANC where only the response has both kinds of link."""
    kinds = (blanc.coreference, blanc.non_coreference)
    is_halved = any(links.precision_denominator and not links.recall_denominator for links in kinds)
    return {name: value * (2 if is_halved and name[0] == "blanc" else 1) for name, value in theirs.items()}


def test_corefud_scorer(test_data):
    folder = test_data / "scorer-cases/corefud"
    cases = {case["response"]: case for case in cases_in(folder)}
    # That scorer keeps a mention that is repeated in a second entity. Without it, these two are A-7.
    for repeating in ("exact-match/TC-A-8.response", "exact-match/TC-A-9.response"):
        cases[repeating]["runs"] = cases["exact-match/TC-A-7.response"]["runs"]
    runs = [(case, run) for case in cases.values() for run in case["runs"] if "scores" in run]
    assert len(runs) == 732 - 54
    for case, run in runs:
        ours = co.score(
            folder / case["key"],
            folder / case["response"],
            match=run["match"],
            singletons="keep" if run["keep_singletons"] else "drop",
            zeros=run["zero_match"],
        )
        theirs = by_the_rules_of_scorer_pl(figures(run["scores"]), ours.blanc)
        assert figures(ours.to_dict()) == pytest.approx(theirs, abs=1e-9), (case["response"], run)

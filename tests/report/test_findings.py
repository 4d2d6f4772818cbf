import coref_opt as co
from coref_opt.analysis.summary import analyse
from coref_opt.report.findings import findings_of
from coref_opt.report.phrases import NAME_END, NAME_START
from tests.analysis.support import FORK, answering, copies, failing, greedy, together, traps
from tests.comparison.support import INFEASIBLE, TRAP, hard_problem

GREEDY_KEY = [[0, 1], [2, 3]]


def said(comparison, sweep=None):
    headline, answers, cautions = findings_of(analyse(comparison), sweep)
    return "\n".join([headline, *answers.values(), *cautions]).replace(NAME_START, "").replace(NAME_END, "")


def test_a_significant_change_is_stated_with_its_direction():
    # Against the key {1, 2, 3}, greedy has the F-scores MUC 1/2, B³ 10/17 and CEAF-e 8/15: a mean of 0.5405.
    text = said(traps(6))
    assert text.startswith("greedy misses the optimum on all 6 documents; reaching it raises CoNLL F by 45.95 points")
    assert "above the optimum by 42.86% for greedy" in text
    assert "exact has the highest CoNLL F, 100.00. The lead over each other solver is significant." in text
    assert "The key is optimal on all 6 documents." in text
    text = said(traps(6, gold=GREEDY_KEY))
    assert "reaching it lowers CoNLL F by 45.95 points" in text
    assert "greedy would still lose 45.95 points to the scores and constraints" in text


def test_too_few_documents_allow_no_claim():
    five, one = said(traps(5)), said(traps(1))
    assert "with no clear effect on CoNLL F" in five
    assert "(+45.95, but p = 0.06)" in five
    assert "The lead over greedy is not significant." in five
    assert "One document allows no test." in one
    assert not any(claim in five + one for claim in ("raises", "lowers"))


def test_changes_that_cancel_are_given_as_an_interval():
    problems = copies(TRAP, 10) + copies(TRAP.replace(id="other", gold=GREEDY_KEY), 10)
    assert "makes no clear change to CoNLL F for greedy (between −" in said(co.compare(problems, [greedy]))


def test_without_a_key_nothing_is_said_of_f():
    text = said(traps(6, gold=None))
    assert "the effect on F is unknown" in text
    assert "CoNLL" not in text


def test_faults_are_named():
    text = said(co.compare([TRAP, INFEASIBLE.replace(mentions=4)], [together, failing]))
    assert "on the one proved document" in text
    assert "Constraints are broken by together on 2 documents." in text
    assert "failing failed on 2 documents" in text
    assert "No consistent clustering exists for 1 of 2 documents." in text
    assert "F-scores cover the 1 of 2 documents that have a key." in text


def test_an_unproved_optimum_is_only_bracketed():
    text = said(co.compare([hard_problem(30)], ["best-first", "balas"], time_limit=0))
    assert text.startswith("No optimum was proved\nThe gap lies between")
    assert "more search need not close the gap of best-first" in text
    assert said(co.compare([INFEASIBLE], [])).startswith("No consistent clustering exists")


def test_ties_are_measured():
    text = said(co.compare([FORK], [answering("left", [[0, 1]]), answering("right", [[1, 2]])]))
    assert text.startswith("Every solver reaches the optimum")
    assert "moves CoNLL F by up to 75.00 points in a document" in text


def test_a_lead_that_tuning_removes_comes_to_light():
    def daring(problem):
        return [[0, 1], [2, 3]]

    timid = co.Problem(4, pairs=[(0, 1, 0.35), (2, 3, 0.9)], gold=GREEDY_KEY, id="timid")
    comparison = co.compare(copies(timid, 6), [daring])
    text = said(comparison, co.sweep_thresholds(comparison, [daring, "exact"], thresholds=[0.3]))
    assert "raises held-out CoNLL F for exact (+33.33)" in text
    assert "daring minus exact, goes from +33.33 to 0.00, which is not significant." in text

from msgspec.structs import replace

import coref_opt as co
from coref_opt.analysis.summary import analyse
from coref_opt.comparison.rows import with_gaps
from coref_opt.problem.result import Status
from coref_opt.report.tables import tables_of
from tests.analysis.support import traps
from tests.comparison.support import INFEASIBLE, TRAP

SOLVERS = ["aggressive-merge", "beam:width=1", "balas"]


def figures(text, solver):
    """Return the words after the solver's name, in each table."""
    return [line.split()[1:] for line in text.splitlines() if line.startswith(f"{solver} ")]


def prose(text):
    return " ".join(text.split())


def test_the_tables_show_costs_gaps_and_scores():
    text = str(co.compare([TRAP], SOLVERS))
    costs, scores = figures(text, "beam:width=1")
    assert costs[:-1] == ["0", "0", "2.00", "0.60", "42.86"]
    assert scores[0] == "50.00"
    assert figures(text, "balas")[0][:-1] == ["1", "1", "1.40", "0.00", "0.00"]
    assert figures(text, "aggressive-merge")[0][:-1] == ["!", "0", "0", "0.40", "–", "–"]
    assert "aggressive-merge: inconsistent on 1 document." in text
    assert "*" not in text
    assert "?" not in text
    assert max(map(len, text.splitlines())) <= 80


def test_a_solver_priced_by_another_objective_is_marked():
    weighted = co.Problem(2, weights=[(0, 1, 1)])
    for comparison in (co.compare([TRAP], SOLVERS, objective="all"), co.compare([weighted], SOLVERS)):
        text = str(comparison)
        assert ["*" in figures(text, solver)[0][0] for solver in SOLVERS] == [True, True, False]
        assert "objective that it does not minimise" in prose(text)
    assert "costs from weights" in text
    assert "no F-scores" in text


def test_an_unproved_optimum_is_marked_and_the_gap_bracketed():
    proved = co.compare([TRAP], SOLVERS)
    *others, balas = proved.rows
    rows = with_gaps([*others, replace(balas, status=Status.FEASIBLE, bound=1.0)])
    text = str(co.Comparison(proved.settings, {"trap": rows}, proved.problems))
    assert "proved for 0 of 1" in text
    assert "? Leaves out 1 document (trap)" in text
    assert "beam:width=1: with none left out, the gap lies between 0.60 and 1.00" in text


def test_an_infeasible_document_is_not_called_unproved():
    text = str(co.compare([TRAP, INFEASIBLE], ["balas"]))
    assert "No consistent clustering exists for 1 document (infeasible)." in text
    assert "?" not in text


def test_a_tiny_gap_does_not_look_like_none():
    problem = co.Problem(2, pairs=[(0, 1, 0.5001)])
    assert figures(str(co.compare([problem], [lambda problem: []])), "<lambda>")[0][3] == "<0.01"


def test_a_failure_is_shown_and_users_text_stays_text():
    def decoder(problem):
        raise ValueError("[bold]\x1b[2J")

    decoder.__name__ = "long" * 15
    text = str(co.compare([TRAP.replace(id="two\nlines")], [decoder]))
    assert r"FAILED on 1 document. On two\nlines: ValueError: [bold]\x1b[2J" in prose(text)
    assert max(map(len, text.splitlines())) <= 80


def test_the_summary_opens_with_the_finding():
    assert prose(str(traps(6))).startswith(
        "Finding: greedy misses the optimum on all 6 documents; reaching it raises CoNLL F by 45.95 points. "
        "The gap, which is the cost above the optimum, is 42.86% for greedy. "
        "Closing it changes F by +45.95 to +45.95 points (95% interval). 6 documents;"
    )


def test_a_figure_of_some_documents_says_how_many_where_it_stands():
    easy = co.Problem(2, pairs=[(0, 1, 0.9)], id="easy")
    text = str(co.compare([TRAP, easy], SOLVERS))
    assert " ".join(figures(text, "aggressive-merge")[0][:-1]) == "! 1 0 0.50 0.00 on 1 0.00 on 1"
    assert "On the 1 of 2 documents that have a key:" in text


def test_a_classic_decoder_above_the_optimum_is_a_caution_with_a_command(cli, tmp_path):
    # Every candidate that beats the dummy is a link, so `positive` merges the two entities.
    ranked = co.Problem(4, logits=[(0, 2, 5), (1, 2, 1), (1, 3, 5)], gold=[[0, 2], [1, 3]])
    co.write_problems([ranked.replace(id=f"doc-{number}") for number in range(8)], tmp_path / "ranked.jsonl")
    out = cli("compare", tmp_path / "ranked.jsonl", "--solvers", "best-first,exact", "--out", tmp_path / "out").out
    for text in prose(out), (tmp_path / "out" / "report.html").read_text(encoding="utf-8"):
        assert "above the optimum, so the objective or the constraints do not fit these scores" in text
        assert "--sweep --objectives all,ranking,consensus" in text
        assert "the objectives ranking and consensus" in text
    assert f"coref-opt report {tmp_path / 'out'} --sweep" in out
    fitting = co.compare(co.read_problems(tmp_path / "ranked.jsonl", objective="ranking"), ["best-first", "exact"])
    assert "Caution" not in str(fitting)


def test_probabilities_from_a_softmax_look_ranked_and_others_do_not():
    for p, looks_ranked in (0.33, True), (0.8, False):
        problem = co.Problem(9, pairs=[(j - back, j, p) for j in range(3, 9) for back in (1, 2, 3)])
        assert ("ranking and consensus" in prose(str(co.compare([problem], ["exact"])))) == looks_ranked


def test_the_tables_for_papers_give_precision_and_recall():
    # Against the key {1, 2, 3}, the clusters {0, 1} and {2, 3} have one link of two right, and find one of two.
    table = tables_of(analyse(traps(2)), None)["precision-recall"]
    assert [cell.text for cell in table.rows[0][:7]] == ["greedy", "50.0", "50.0", "50.0", "62.5", "55.6", "58.8"]

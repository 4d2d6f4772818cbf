import shlex

from msgspec.structs import replace

import coref_opt as co
from coref_opt.analysis.summary import analyse
from coref_opt.comparison.rows import with_gaps
from coref_opt.problem.result import Status
from coref_opt.report.tables import tables_of
from tests.analysis.support import FORK, copies, failing, greedy, together, traps
from tests.comparison.support import INFEASIBLE, TRAP, hard_problem

SOLVERS = ["aggressive-merge", "beam:width=1", "balas"]
# Every candidate that beats the dummy is a link, so `positive` merges the two entities.
RANKED = co.Problem(4, logits=[(0, 1, -4), (0, 2, 5), (1, 2, 1), (1, 3, 5)], gold=[[0, 2], [1, 3]], id="ranked")
# This note is there only if the kernels have not been compiled yet.
HOW_TO_TIME = "To time solvers, run `coref-opt compile` first."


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
        assert "does not try to minimise the objective" in prose(text)
    assert "costs from weights" in text
    assert "no F-scores" in text


def test_an_unproved_optimum_is_marked_and_the_gap_bracketed():
    proved = co.compare([TRAP], SOLVERS)
    *others, balas = proved.rows
    rows = with_gaps([*others, replace(balas, status=Status.FEASIBLE, bound=1.0)])
    text = str(co.Comparison(proved.settings, {"trap": rows}, proved.problems))
    assert "proved for 0 of 1" in text
    assert "? These columns leave out 1 document (trap)" in text
    assert "beam:width=1: with those counted too, the gap lies between 0.60 and 1.00" in text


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
        "Its gap, which is its cost above the optimum, is 42.86%. "
        "The change in F has a 95% interval of +45.95 to +45.95 points. for greedy"
    )


def test_a_figure_of_some_documents_says_how_many_where_it_stands():
    easy = co.Problem(2, pairs=[(0, 1, 0.9)], id="easy")
    text = str(co.compare([TRAP, easy], SOLVERS))
    assert " ".join(figures(text, "aggressive-merge")[0][:-1]) == "! 1 0 0.50 0.00 on 1 0.00 on 1"
    assert "On the 1 of 2 documents that have a key:" in text


def test_so_do_brackets_and_differences():
    easy = co.Problem(2, pairs=[(0, 1, 0.9)], id="easy")
    comparison = co.compare(
        [hard_problem(30).replace(exclusive=[(0, 1)]), easy], [lambda problem: [range(problem.mentions)]], time_limit=0
    )
    assert "between 0.00 and 0.00 (on the 1 document where it is consistent)" in prose(str(comparison))
    tables = tables_of(analyse(comparison), None)
    assert tables["costs"].rows[0][5].text == "0.00 to 0.00 on 1"
    assert tables["differences"].rows[0][2].text == "0.00 on 1"


def test_the_overview_gives_a_gap_above_an_optimum_of_nothing():
    analysis = analyse(co.compare([RANKED], ["aggressive-merge"], objective="ranking"))
    assert tables_of(analysis, None)["overview"].rows[0][3].text == "4.00 above 0"


def test_a_classic_decoder_above_the_optimum_is_a_caution_with_a_command(cli, tmp_path):
    co.write_problems(copies(RANKED, 8), tmp_path / "ranked.jsonl")
    out = cli("compare", tmp_path / "ranked.jsonl", "--solvers", "best-first,exact", "--out", tmp_path / "out").out
    for text in prose(out), (tmp_path / "out" / "report.html").read_text(encoding="utf-8"):
        assert "above the optimum, so the objective or the constraints do not fit these scores" in text
        assert "--sweep --objectives all,ranking,consensus" in text
        assert "the objectives ranking and consensus" in text
        assert "`" not in text.partition("<script")[0].replace(HOW_TO_TIME, "")
    assert f"coref-opt report {tmp_path / 'out'} --sweep" in out
    fitting = co.compare(co.read_problems(tmp_path / "ranked.jsonl", objective="ranking"), ["best-first", "exact"])
    assert "Caution" not in str(fitting)


def test_the_suggested_command_runs_as_printed(cli, tmp_path):
    co.write_problems(copies(RANKED, 2), tmp_path / "ranked.jsonl")
    out = cli("compare", tmp_path / "ranked.jsonl", "--solvers", "exact", "--out", tmp_path / "it's `a`  run").out
    [command] = (shlex.split(line) for line in out.replace("\\\n", "").splitlines() if line.startswith("    coref-opt"))
    assert cli(*command[1:]).status == 0
    page = (tmp_path / "it's `a`  run" / "report.html").read_text(encoding="utf-8")
    assert "The objective that suits best is positive at 0.8, with <b>exact</b>." in page
    assert "--sweep" not in str(co.compare([RANKED], []))  # which would be refused


def test_misses_that_are_no_gap_are_told_as_what_they_are():
    def fickle(problem):
        return {"trap-0": together, "trap-1": failing}.get(problem.id, greedy)(problem)

    text = prose(str(traps(6, [fickle])))
    assert "It breaks a constraint on 1 document and gives no clustering for 1 document, which is scored as" in text
    assert "cost of 4 documents 8.00 5.60 gap 42.86% 0" in text


def test_a_ranking_models_own_decoder_is_the_finding():
    solvers = ["aggressive-merge", "best-first"]
    text = prose(str(co.compare([RANKED], solvers, objective="ranking")))
    assert text.startswith(
        "Finding: best-first, the model's own argmax, reaches the optimum on the one document. 1 doc"
    )
    text = prose(str(co.compare([RANKED], solvers, objective="consensus", threshold=0.99)))
    assert text.startswith("Finding: best-first misses")


def test_each_figure_of_the_finding_stands_in_the_table_below_it():
    _, table, note, *_ = str(traps(6)).split("\n\n")
    assert [prose(line) for line in table.splitlines()[2:]] == [
        "documents missed 6 of 6 0",
        "cost 12.00 8.40",
        "gap 42.86% 0",
        "CoNLL F 54.05 100.00 +45.95 +45.95 to +45.95",
    ]
    assert "tie" not in note
    row = tables_of(analyse(traps(6)), None)["overview"].rows[0]
    assert [cell.text for cell in row[:7]] == ["greedy", "0 of 6", "0", "42.86", "54.05", "100.00", "+45.95"]


def test_an_f_at_the_optimum_that_is_not_the_exact_solvers_is_put_down_to_ties():
    other = [[1, 2]] if [0, 1] in co.solve(FORK).clusters else [[0, 1]]
    comparison = co.compare([FORK, TRAP], [], answers={"mine": {"fork": other, "trap": []}})
    for text in prose(str(comparison)), tables_of(analyse(comparison), None)["overview"].caption:
        assert "can tie for the optimal cost, so the F at the optimum need not equal that of exact." in text


def test_probabilities_from_a_softmax_look_ranked_and_others_do_not():
    for p, looks_ranked in (0.33, True), (0.8, False):
        problem = co.Problem(9, pairs=[(j - back, j, p) for j in range(3, 9) for back in (1, 2, 3)])
        assert ("ranking and consensus" in prose(str(co.compare([problem], ["exact"])))) == looks_ranked


def test_the_tables_for_papers_give_precision_and_recall():
    # Against the key {1, 2, 3}, the clusters {0, 1} and {2, 3} have one link of two right, and find one of two.
    table = tables_of(analyse(traps(2)), None)["precision-recall"]
    assert [cell.text for cell in table.rows[0][:7]] == ["greedy", "50.0", "50.0", "50.0", "62.5", "55.6", "58.8"]


def test_a_table_with_ids_is_told_when_average_would_suit_it():
    table = co.Problem(3, pairs=[(0, 1, 0.9), (1, 2, 0.7)], names=["a", "b", "c"], id="table")
    assert "--objective average" in str(co.compare([table], ["exact"], objective="all"))
    assert "--objective average" not in str(co.compare([table], ["exact"], objective="average"))
    assert "--objective average" not in str(co.compare([table.replace(names=None)], ["exact"], objective="all"))

"""What `solve` gains by merging annotations, and by asking questions.

    python benchmarks/deciding.py ANNOTATORS PROBLEMS

ANNOTATORS is a folder with first.conll, second.conll, third.conll and adjudicated.conll. PROBLEMS is a problem file
with a key. Questions are answered from the adjudicated version and from the key, through the command's own files.
"""

import argparse
import csv
import io
import random
import tempfile
import warnings
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from tables import markdown

import coref_opt as co
from coref_opt.cli.app import run

ANNOTATORS = ("first", "second", "third")
ROUNDS = 4
QUESTIONS_A_ROUND = 50
RANDOM_DRAWS = 5


def adjudication(annotators, folder):
    """Yield the F-scores of each annotator, of their consensus, and of that with every question answered."""
    files = [annotators / f"{name}.conll" for name in ANNOTATORS]
    key = annotators / "adjudicated.conll"
    votes = folder / "votes.jsonl"
    merged = folder / "merged.conll"
    questions = folder / "disputes.csv"

    def row(name, response):
        with_singletons = co.score(key, response, singletons="keep")
        without = co.score(key, response, singletons="drop")
        return {"version": name, "with singletons": 100 * with_singletons.conll, "without": 100 * without.conll}

    for name, file in zip(ANNOTATORS, files, strict=True):
        yield row(name, file)
    command("combine", *files, "--out", votes)
    command("solve", votes, "--onto", files[0], "--out", merged, "--questions", questions)
    yield row("merged", merged)

    documents = {document.id: document for document in co.read_corpus(key)}
    keyed = [co.with_document(problem, documents[problem.id]) for problem in co.read_problems(votes)]
    answered = answer(questions, keyed)
    command("solve", votes, "--onto", files[0], "--out", merged, "--decisions", questions)
    yield row(f"merged, with {answered} answers", merged)


def correction(file, folder):
    """Yield the F-score before any question and after each round, beside that of as many random questions."""
    problems = list(co.read_problems(file))
    clusters = folder / "clusters.csv"
    decisions = []
    for done in range(ROUNDS + 1):
        questions = folder / f"round-{done + 1}.csv"
        command("solve", file, *decisions, "--out", clusters, "--questions", questions, "--ask", QUESTIONS_A_ROUND)
        count = done * QUESTIONS_A_ROUND
        at_random = [conll(problems, after_random_answers(problems, count, seed)) for seed in range(RANDOM_DRAWS)]
        yield {
            "answers": count,
            "asked by solve": conll(problems, read_clusters(clusters, problems)),
            "asked at random": sum(at_random) / RANDOM_DRAWS,
        }
        answer(questions, problems)
        decisions += ["--decisions", questions]


def after_random_answers(problems, count, seed):
    """Return each problem's optimum once the key has answered some of the questions, drawn at random."""
    questions = [(problem.id, pair) for problem in problems for pair in co.questions(problem)]
    drawn = random.Random(seed).sample(questions, count)
    solutions = []
    for problem in problems:
        pairs = [pair for document, pair in drawn if document == problem.id]
        must_link = [pair for pair in pairs if corefer(problem, *pair)]
        exclusive = [pair for pair in pairs if not corefer(problem, *pair)]
        decided = problem.replace(
            must_link=[*problem.must_link, *must_link], exclusive=[*problem.exclusive, *exclusive]
        )
        solutions.append(co.solve(decided).clusters)
    return solutions


def answer(questions, problems):
    """Fill in the file from the problems' keys, and return the number of answers."""
    problem_of = {problem.id: problem for problem in problems}
    rows = read_rows(questions)
    for row in rows:
        row["answer"] = "yes" if corefer(problem_of[row["document"]], int(row["first"]), int(row["second"])) else "no"
    with questions.open("w", newline="", encoding="utf-8") as file:
        table = csv.DictWriter(file, ["document", "first", "second", "answer"], extrasaction="ignore")
        table.writeheader()
        table.writerows(rows)
    return len(rows)


def corefer(problem, first, second):
    return any(first in entity and second in entity for entity in problem.gold)


def read_clusters(label_table, problems):
    clusters_of = {problem.id: {} for problem in problems}
    for row in read_rows(label_table):
        clusters_of[row["document"]].setdefault(row["cluster"], []).append(int(row["name"]))
    return [list(clusters.values()) for clusters in clusters_of.values()]


def read_rows(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def conll(problems, solutions):
    pairs = zip(problems, solutions, strict=True)
    return 100 * sum(co.score(problem.gold, clusters, singletons="drop") for problem, clusters in pairs).conll


def command(*arguments):
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as errors:
        status = run(list(map(str, arguments)))
    if status:
        raise SystemExit(errors.getvalue())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("annotators", type=Path)
    parser.add_argument("problems", type=Path)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", co.InputWarning)
    with tempfile.TemporaryDirectory() as scratch:
        merging = list(adjudication(arguments.annotators, Path(scratch)))
        print(markdown("CoNLL F against the adjudicated version", merging))
        asking = list(correction(arguments.problems, Path(scratch)))
        print(markdown("CoNLL F without singletons, after each round", asking))

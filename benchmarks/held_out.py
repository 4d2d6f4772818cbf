"""What the experiments on a corpus with train, dev and test parts share."""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
from tables import publish

import coref_opt as co

PARTS = ("train", "dev", "test")
RESAMPLES = 10_000


def parser_for(description):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="a folder whose entries have train, dev or test in their names")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    return parser


def run(parser, experiments):
    """Print and save the `(title, row)` pairs that `experiments(parts, arguments)` yields."""
    arguments = parser.parse_args()
    tables = defaultdict(list)
    try:
        parts = {part: read_part(arguments.corpus, part) for part in PARTS}
        arguments.out.mkdir(parents=True, exist_ok=True)
        for title, row in experiments(parts, arguments):
            tables[title].append(row)
    except (co.InputError, OSError) as error:
        parser.exit(2, f"error: {error}\n")
    publish(tables, arguments.out)


def read_part(corpus, part):
    paths = sorted(path for path in corpus.iterdir() if part in path.name)
    if not paths:
        raise co.InputError(f"nothing in this folder has {part!r} in its name", corpus)
    return list(co.read_corpus(*paths))


class Decoded:
    """One solver's clusters for all problems, scored without singletons."""

    def __init__(self, problems, solver, objective="positive", threshold=0.5):
        self.results = [co.solve(problem.with_objective(objective, threshold), solver) for problem in problems]
        self.documents = [
            co.score(problem.gold, result.clusters or [], singletons="drop")
            for problem, result in zip(problems, self.results, strict=True)
        ]
        self.counts = np.array([scores.counts for scores in self.documents])
        self.scores = self.total(self.counts.sum(axis=0))
        self.conll = 100 * self.scores.conll

    def total(self, counts):
        return self.documents[0].from_counts(counts)

    def interval(self, metric="conll"):
        """Return F with the 95% interval of a bootstrap over documents."""
        return _estimate(self.scores.f1(metric), self._resampled(metric))

    def gain_over(self, other, metric="conll"):
        """Return the difference in F, with the 95% interval of a paired bootstrap over documents."""
        gain = self.scores.f1(metric) - other.scores.f1(metric)
        return _estimate(gain, self._resampled(metric) - other._resampled(metric))

    def _resampled(self, metric):
        size = len(self.counts)
        weights = np.random.default_rng(0).multinomial(size, [1 / size] * size, RESAMPLES)
        return self.total((weights @ self.counts).T).f1(metric)


def _estimate(value, resampled):
    low, high = np.percentile(100 * resampled, [2.5, 97.5])
    return {"value": 100 * value, "low": low, "high": high}

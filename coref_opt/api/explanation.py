"""`explain` and the `Explanation` that it returns."""

from coref_opt.analysis.explanation import ExplanationData, explanation_of
from coref_opt.api.comparison import Comparison
from coref_opt.report.explanation import explanation_text


class Explanation(ExplanationData):
    """Where two clusterings differ, and why. Print it to read it; `explain` lists its attributes."""

    def __repr__(self) -> str:
        return f"<Explanation of {self.problem.id!r}: {len(self.links)} links differ>"

    def __str__(self) -> str:
        return explanation_text(self)


def explain(
    comparison: Comparison, document: str | None = None, first: str | None = None, second: str | None = None
) -> Explanation:
    """Set two clusterings of a document side by side: where they differ, at what cost, and why.

    - `comparison`: from `compare` or `read_results`.
    - `document`: the id of one of its problems. It can be left out if there is only one.
    - `first`, `second`: each a solver's name, or `"key"`. By default `second` is the optimum, and `first` the
      solver with the largest gap.

    Print the result to read it. Beside the `problem`, it has:

    - `sides`: the two clusterings, each with `name`, `status`, `clusters`, `cost` and its first few `violations`.
    - `links`: the priced pairs that only one side joins, each with the mentions `left` and `right`, its score as
      `strength`, `joined_by`, `cost` (what the first side pays, less the second), the side that goes `against`
      the score, and its `reason`. Under "ranking" there is one for each mention `right` that pays more on one
      side: `strength` is the logit, or None if the pair is not scored, and `instead` has the `antecedent` and
      `score` that the other side gives the mention.
      Its `margin` is that of `margins`, which gets ten seconds for all links. Unless `is_margin_proved`, it is only
      a lower bound.
    - `regions`: the same by group of mentions, each with the clusters `first` and `second`, `links` and `cost`.
      Under "average" that includes `unlisted`: how many unlisted pairs `first` and `second` join, and their `cost`.
    - `conflict`: of an infeasible problem, constraints that cannot all hold, each with `kind`, `mentions` and
      `attribute`. Such a problem has sides only if they are named.

    >>> from coref_opt import Problem, compare
    >>> problem = Problem(3, pairs=[(0, 1, 0.9), (1, 2, 0.8)], exclusive=[(0, 2)], gold=[[1, 2]], id="doc")
    >>> [(link.left, link.right, link.cost) for link in explain(compare([problem], []), "doc", "key").links]
    [(0, 1, 0.8), (1, 2, -0.6)]
    """
    return Explanation(**vars(explanation_of(comparison, document, first, second)))

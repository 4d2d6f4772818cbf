"""What the page says of a document's clusterings, in the words of `explain`: breaches, and the reason for each link."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import Any

from coref_opt.analysis.constraints import Wording
from coref_opt.analysis.link_reasons import Reasons
from coref_opt.problem.arrays import Ints
from coref_opt.problem.constraints import Constraint
from coref_opt.problem.problem import Problem
from coref_opt.report.explanation import reason_lines

MOST_BREACHES = 2_000
MOST_REASONS = 200

# No printable text holds these. The script puts a mention, and the side's name, in their places.
_MENTION, _SIDE = "\t", "\r"


class _WithSlots(Wording):
    def mention(self, mention: int) -> str:
        return f"{_MENTION}{mention}{_MENTION}"


class Remarks:
    """A sentence is the number of its phrase, and then its mentions. So the page holds each phrase once."""

    def __init__(self, problem: Problem, exclusive_rule: str | None) -> None:
        self._problem, self._words = problem, _WithSlots(problem, exclusive_rule)
        self.phrases: dict[str, int] = {}

    def on(self, labels: Ints, against_scores: Iterable[tuple[int, int]], shown: int) -> dict[str, Any]:
        """Describe one clustering, given the pairs that it decides against their scores, the weightiest first."""
        breaches = list(self._problem.judge.breaches(labels))
        visible = (breach for breach in breaches if max(breach.mentions) < shown)
        return {
            "breachCount": len(breaches),
            "breaches": [self._breach(breach) for breach in islice(visible, MOST_BREACHES)],
            "reasons": self._reasons(labels, list(islice(against_scores, MOST_REASONS))),
        }

    def _breach(self, breach: Constraint) -> list[Any]:
        at_fault = breach.mentions[:1] if breach.kind == "needs" else breach.mentions
        return [self._phrase(self._words.rule(breach)), at_fault, self._sentence(self._words.breach(breach, _SIDE))]

    def _reasons(self, labels: Ints, pairs: list[tuple[int, int]]) -> dict[str, list[int]]:
        if not pairs:
            return {}
        reasons, sentences = Reasons(self._problem, labels), {}
        for left, right in pairs:
            is_cut = labels[left] != labels[right]
            reason = (reasons.for_cutting if is_cut else reasons.for_joining)(left, right)
            lines = reason_lines(self._words, reason, _SIDE, is_cut)
            sentences[f"{left} {right}"] = self._sentence("; ".join(line.lstrip(" ") for line in lines))
        return sentences

    def _sentence(self, text: str) -> list[int]:
        pieces = text.split(_MENTION)
        return [self._phrase(_MENTION.join(pieces[::2])), *map(int, pieces[1::2])]

    def _phrase(self, text: str) -> int:
        return self.phrases.setdefault(text, len(self.phrases))

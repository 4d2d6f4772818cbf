"""Reading an outside system's answers, in whatever form they come."""

from __future__ import annotations

from os import PathLike

from coref_opt.answers.answers import Answers
from coref_opt.answers.label_answers import LabelAnswers
from coref_opt.answers.label_table import read_label_table
from coref_opt.evaluation.responses import Response, read_response
from coref_opt.tabular.columns import Columns


def read_answers(source: Response, columns: Columns | None = None) -> Answers:
    """Read whatever `score` takes as a response."""
    table = read_label_table(source, columns)
    if table is not None:
        return LabelAnswers(table)
    path = source if isinstance(source, str | PathLike) else None
    return Answers(path, read_response(source))

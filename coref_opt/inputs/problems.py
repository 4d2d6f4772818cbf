"""`read_problems`: the problems of one file or data frame, whatever its kind."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from coref_opt.evaluation.responses import Response
from coref_opt.inputs.gold import with_gold
from coref_opt.inputs.kinds import is_table_of_scores
from coref_opt.plumbing.errors import InputError
from coref_opt.problem import files
from coref_opt.problem.problem import Problem, check_pricing
from coref_opt.score_tables.files import table_problems
from coref_opt.tabular.columns import Columns, parse_columns
from coref_opt.tabular.frames import Source, is_frame


def read_problems(
    path: Source,
    *,
    objective: str | None = None,
    threshold: float = 0.5,
    columns: Columns | str | None = None,
    gold: Response | None = None,
    one_per_source: bool = False,
) -> Iterator[Problem]:
    """Yield the problems of a problem file, a CP-Lib file, a PACE graph or a table of scores.

    A problem file is read one problem at a time, and a bad line raises `InputError` when it is reached. A table is
    read whole.

    Args:
        path: A file, which may be gzipped. A table may also be a Parquet file, or a data frame of pandas or Polars.
        objective: How the cost is counted, as in `Problem`. By default, each problem's `default_objective`.
        threshold: As in `Problem`.
        columns: Which of a table's columns is which, as in `{"id1": "left", "id2": "right", "p": "cosine"}`.
        gold: The key, in place of the problems' own: a label table, as a file or a data frame, or for problems with
            spans a corpus. An id that only the key lists becomes a mention; one that it lacks is `unlabelled`.
        one_per_source: Allow a cluster at most one record from each of a table's sources.
    """
    check_pricing(objective, threshold)
    if not is_frame(path) and not isinstance(path, str | os.PathLike):
        raise InputError(f"expected a file's name or a data frame, found {type(path).__name__}")
    columns = parse_columns(columns)
    problems = _problems_of(path, objective, threshold, columns, one_per_source)
    if gold is None:
        return problems
    return with_gold(problems, gold, columns, [path] if isinstance(path, str | os.PathLike) else [])


def _problems_of(
    path: Source, objective: str | None, threshold: float, columns: Columns, one_per_source: bool
) -> Iterator[Problem]:
    if isinstance(path, str | os.PathLike) and not is_table_of_scores(Path(path), columns):
        if one_per_source:
            raise InputError(
                "one_per_source needs a table of scores; in a problem file, use the field distinct instead", path
            )
        return files.read_problems(path, objective=objective, threshold=threshold)
    problems = table_problems([path], one_per_source=one_per_source, objective=objective, columns=columns)
    return (problem.with_objective(objective, threshold) for problem in problems)

"""Problems from tables of pair scores, alone or laid over a corpus."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from coref_opt.corpus.document import Document
from coref_opt.evaluation.pairing import ById
from coref_opt.pipeline.setup import Setup
from coref_opt.plumbing.errors import InputError, warn
from coref_opt.plumbing.textfile import AnyPath
from coref_opt.problem.problem import Problem
from coref_opt.score_tables.cells import Name
from coref_opt.score_tables.conversion import is_ranked, problem_of
from coref_opt.score_tables.rows import read_tables
from coref_opt.score_tables.table import Table
from coref_opt.tabular.columns import Columns
from coref_opt.tabular.frames import Source


def table_problems(
    sources: Sequence[Source],
    documents: Iterable[Document] | None = None,
    setup: Setup | None = None,
    *,
    one_per_source: bool = False,
    objective: str | None = None,
    columns: Columns | None = None,
) -> Iterator[Problem]:
    """Yield a problem for each document of the tables or, with constraints and key, for each of `documents`.

    Over a corpus, mention numbers are those that `setup` gives, while spans bring their own mentions.
    A table sets no objective, so if the caller has named none, scores that call for one get a warning.
    """
    tables = read_all(sources, columns)
    ranked = next(filter(is_ranked, tables.values()), None)
    if ranked and objective is None:
        warn("these look like a ranking model's scores: compare them with --objective ranking", ranked.path)
    if len(sources) > 1:
        _doubt_shards(tables.values())
    if documents is None:
        return (problem_of(table, one_per_source) for table in tables.values())
    from coref_opt.score_tables.overlay import over_corpus

    return over_corpus(tables, documents, setup or Setup(), one_per_source)


def _doubt_shards(tables: Iterable[Table]) -> None:
    """Warn of an id that is in two files: Spark and Dask write one table as many, and each is clustered by itself."""
    file_of: dict[Name, AnyPath] = {}
    for table in tables:
        if table.is_named or not table.layout.has_ids:
            continue
        for name, line in table.line_of.items():
            if file_of.setdefault(name, table.path) != table.path:
                cause = (
                    f"{name!r} is in {file_of[name]} too, but each file is a document of its own: "
                    "if the files are parts of one table, join them first"
                )
                warn(cause, table.path, line)
                return


def read_all(sources: Sequence[Source], columns: Columns | None = None) -> ById[Table]:
    """Return the tables of all the files, by their document's id."""
    tables: ById[Table] = ById()
    for source in sources:
        for table in read_tables(source, columns):
            if table.id in tables:
                cause = f"duplicate id {table.id!r}, first used in {tables[table.id].path}"
                raise InputError(cause, table.path, table.line)
            tables[table.id] = table
    return tables

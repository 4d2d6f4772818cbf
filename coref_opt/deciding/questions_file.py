"""The file of questions: all that it takes to answer them, in a table for a spreadsheet."""

from __future__ import annotations

import csv
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from coref_opt.comparison.rows import Solved
from coref_opt.corpus.document import Document, Spans
from coref_opt.deciding.decisions import decisions_header
from coref_opt.deciding.questions import Question, ranked_questions
from coref_opt.plumbing.errors import InputError
from coref_opt.plumbing.formulas import as_id, as_text
from coref_opt.plumbing.writing import write_whole
from coref_opt.problem.judge import labels_of
from coref_opt.problem.problem import Problem
from coref_opt.storage.corpus_file import Onto, own_document
from coref_opt.storage.label_table import delimiter_for
from coref_opt.tabular.columns import squeezed
from coref_opt.tabular.sheet import read_sheet

_WORDS_AROUND = 30  # on each side of a mention, where its sentence has more
_BYTE_ORDER_MARK = "\ufeff"  # Without it, Excel reads UTF-8 as a code page.


class _Row(NamedTuple):
    document: str
    first: str
    second: str
    first_text: str
    second_text: str
    score: str
    now: str
    answer: str = ""


_RANK = "rank"
_WRITTEN_BY_US = {squeezed(name) for name in (_RANK, *_Row._fields) if name != "answer"}


def write_questions(solved: Iterable[Solved], onto: Onto | None, limit: int | None, path: Path) -> int:
    """Write the best questions of all documents, and return how many they are."""
    asked = [(question.turn, row) for solution in solved for question, row in _rows(solution, onto, limit)]
    asked.sort(key=lambda entry: entry[0])
    rows = [row for _, row in asked[:limit]]
    has_texts = any(row.first_text for row in rows)
    columns = [name for name in _Row._fields if has_texts or not name.endswith("_text")]

    protect_answers(path)  # again, since a spreadsheet may have saved the file during the solving
    with write_whole(path) as file:
        file.write(_BYTE_ORDER_MARK)
        table = csv.DictWriter(file, [_RANK, *columns], delimiter=delimiter_for(path) or ",", extrasaction="ignore")
        table.writeheader()
        table.writerows({_RANK: rank, **row._asdict()} for rank, row in enumerate(rows, 1))
    return len(rows)


def protect_answers(path: Path) -> None:
    """Refuse to write questions over anything but a file of questions in which nobody has written."""
    if not path.is_file() or path.stat().st_size == 0:
        return
    remedy = "let --questions name another file"
    try:
        written = _first_written_cell(path)
    except InputError as error:
        raise InputError(f"{error.cause}; it may hold answers, so {remedy}", path, error.line) from None
    if written:
        line, cell = written
        raise InputError(f"new questions would replace {cell[:40]!r}, which is filled in here: {remedy}", path, line)


def is_file_of_questions(path: Path) -> bool:
    try:
        return path.is_file() and decisions_header(path) is not None
    except InputError:
        return False


def _first_written_cell(path: Path) -> tuple[int, str] | None:
    """Return the line and text of an answer, or of a cell in a column that was added."""
    header = decisions_header(path)
    if header is None or not header.is_at_top:
        raise InputError("this file does not begin as a file of questions does")
    columns = [column for column, name in enumerate(header.names) if squeezed(name) not in _WRITTEN_BY_US]
    sheet = read_sheet(header, columns, may_lack=columns)
    cells = ((sheet.line(row), cell) for column in columns for row, cell in enumerate(sheet.texts(column)) if cell)
    return min(cells, default=None)


def _rows(solved: Solved, onto: Onto | None, limit: int | None) -> Iterator[tuple[Question, _Row]]:
    problem = solved.problem
    labels = labels_of(solved.clusters, problem.mentions)
    text = _Text(problem, onto)
    for question in ranked_questions(problem)[:limit]:
        is_together = labels[question.first] == labels[question.second]
        row = _Row(
            document=as_id(problem.id),
            first=_name(problem, question.first),
            second=_name(problem, question.second),
            first_text=as_text(text.around(question.first)),
            second_text=as_text(text.around(question.second)),
            score=_score(problem, question.score),
            now="together" if is_together else "apart",
        )
        yield question, row


def _name(problem: Problem, mention: int) -> str:
    return as_id(problem.names[mention]) if problem.names else str(mention)


def _score(problem: Problem, score: float) -> str:
    if problem.voters:
        return f"{round(score * problem.voters)} of {problem.voters}"
    return f"{score:.4g}"


class _Text:
    """Shows a problem's mentions in their sentences or, without these, by their own words."""

    def __init__(self, problem: Problem, onto: Onto | None) -> None:
        self._texts = problem.texts
        self._document: Document = own_document(problem)
        self._spans: Sequence[Spans] | None = problem.spans if problem.sentences else None
        if onto:
            self._document, self._spans = onto.placed(problem)
        self._starts = [sentence.start for sentence in self._document.sentences]

    def around(self, mention: int) -> str:
        if self._spans:
            words = self._marked_words(self._spans[mention])
        else:
            words = [self._texts[mention]] if self._texts else []
        return " ".join(" ".join(words).split())  # A line break would make the row hard to read.

    def _marked_words(self, spans: Spans) -> list[str]:
        """Return the words of the mention's sentences, with the mention in double brackets."""
        first = min(start for start, _ in spans)
        last = max(end for _, end in spans)
        sentence_start = self._document.sentences[bisect(self._starts, first) - 1].start
        sentence_stop = self._document.sentences[bisect(self._starts, last) - 1].stop
        start = max(sentence_start, first - _WORDS_AROUND)
        stop = min(sentence_stop, last + 1 + _WORDS_AROUND)

        words = [token.form for token in self._document.tokens[start:stop]]
        for opening, closing in spans:
            words[opening - start] = f"[[{words[opening - start]}"
            words[closing - start] += "]]"
        if start > sentence_start:
            words.insert(0, "...")
        if stop < sentence_stop:
            words.append("...")
        return words

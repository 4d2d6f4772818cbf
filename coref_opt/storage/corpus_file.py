"""Solved problems as a corpus: in the user's own documents, or else in the problems' sentences."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, chain
from pathlib import Path

from coref_opt.answers.answers import Answers
from coref_opt.comparison.results import ComparisonData
from coref_opt.comparison.rows import Solved, cheapest
from coref_opt.corpus.carrying import with_annotation_of
from coref_opt.corpus.document import Document, Sentence, Spans, Token
from coref_opt.corpus.files import corpus_format, read_corpus
from coref_opt.corpus.folders import files_below
from coref_opt.corpus.naming import is_name
from coref_opt.evaluation.alignment import letters
from coref_opt.evaluation.pairing import name_documents
from coref_opt.plumbing.errors import InputError, naming_document, warn
from coref_opt.problem.problem import Problem
from coref_opt.storage.folder import ResultFolder


class Onto:
    """A corpus that takes the problems' clusters. Making one checks that each problem has its place in it."""

    def __init__(self, path: Path, problems: Mapping[str, Problem], inputs: Iterable[str]) -> None:
        self._path = path
        self._documents = list(read_corpus(path))
        self._document_of: dict[str, Document] = {}  # by the problem's id
        self._spans_of: dict[str, Sequence[Spans]] = {}  # its mentions, in that document's tokens
        finder = Answers(path, self._documents)
        finder.pair_lone(problems, inputs)
        problem_of: dict[str, str] = {}  # by the document's id
        for problem in problems.values():
            check_spans(problem)
            document = finder.document_for(problem)
            if not isinstance(document, Document):
                raise InputError(f"has no document {problem.id!r}; its first is {self._documents[0].id!r}", path)
            rival = problem_of.setdefault(document.id, problem.id)
            if rival != problem.id:
                raise InputError(f"{rival!r} and {problem.id!r} would both go into document {document.id}", path)
            self._place(problem, document)

    def placed(self, problem: Problem) -> tuple[Document, Sequence[Spans]]:
        """Return the problem's document, and its mentions in the tokens of that."""
        return self._document_of[problem.id], self._spans_of[problem.id]

    def documents(self, solved: Iterable[Solved]) -> Iterator[Document]:
        """Yield the corpus in its own order, with the new clusters."""
        changed = {}
        lost_links = 0
        for problem, _, clusters in solved:
            old, spans = self.placed(problem)
            changed[old.id] = with_annotation_of(old, old.with_entities(clusters, spans))
            lost_links += len(old.links) - len(changed[old.id].links)
        if lost_links:
            cause = "Bridge and SplitAnte are left out where they no longer join two entities"
            warn(f"{cause} ({lost_links:,})", self._path)
        if unsolved := [document.id for document in self._documents if document.id not in changed]:
            warn(f"no problem is about {name_documents(unsolved)}, whose coreference stays as it is", self._path)
        return (changed.get(document.id, document) for document in self._documents)

    def _place(self, problem: Problem, document: Document) -> None:
        assert document.source is not None
        with naming_document(document.id, document.source.path, document.source.line):
            self._spans_of[problem.id] = _spans_in(document, problem)
        self._document_of[problem.id] = document


def check_spans(problem: Problem) -> None:
    """Refuse a problem whose mentions have no place in any text."""
    if problem.mentions and problem.spans is None:
        cause = f"{problem.id!r} has no spans, so its clusters cannot go into a corpus"
        raise InputError(f"{cause}: to get a label table, give `solve --out` a name that ends in .csv or .tsv")


def check_sentences(problem: Problem) -> None:
    """Refuse a problem that cannot make a document by itself."""
    check_spans(problem)
    if problem.sentences is None:
        raise InputError(f"{problem.id!r} has no sentences: name the corpus that has its text, with `solve --onto`")


def holds_only_results(path: Path) -> bool:
    """Tell a result folder from a corpus, in whose folder results may lie too."""
    return ResultFolder(path).is_ours() and not any(map(corpus_format, files_below(path)))


def result_documents(path: Path) -> Iterator[Document]:
    """Yield the documents of a result folder, each with its cheapest consistent clustering."""
    folder = ResultFolder(path)
    settings, rows = folder.read_finished()
    comparison = ComparisonData(settings, rows, folder.problems_by_id(settings, rows))
    if unsolved := [document for document in rows if not cheapest(rows[document].values())]:
        warn(f"left out, for lack of a clustering that keeps the constraints: {name_documents(unsolved)}", path)
    return own_documents(comparison.cheapest_clusterings())


def own_documents(solved: Iterable[Solved]) -> Iterator[Document]:
    """Yield each problem's sentences as a document, with its clusters."""
    for problem, _, clusters in solved:
        check_sentences(problem)
        yield own_document(problem).with_entities(clusters, problem.spans)


def own_document(problem: Problem) -> Document:
    """Return the problem's sentences as a document without coreference."""
    sentences = [sentence for sentence in problem.sentences or () if sentence]
    starts = list(accumulate(map(len, sentences), initial=0))
    tokens = tuple(Token(form) for form in chain.from_iterable(sentences))
    return Document(problem.id, tokens, tuple(map(Sentence, starts, starts[1:])))


def _spans_in(document: Document, problem: Problem) -> Sequence[Spans]:
    """Return the problem's mentions in the document's tokens, among which may be empty nodes that the problem lacks."""
    spans = problem.spans or ()
    tokens = range(len(document.tokens))
    if problem.sentences is None:
        last = max((end for mention in spans for _, end in mention), default=-1)
        if last >= len(tokens):
            raise InputError(f"the problem has a mention on token {last}, but there are {len(tokens)}, from 0")
        return spans

    forms = list(chain.from_iterable(problem.sentences))
    words = [token for token in tokens if not document.tokens[token].is_empty]
    counted = words if len(forms) == len(words) else tokens
    for token, form in zip(counted, forms, strict=False):
        if not _is_spelled(document.tokens[token], form):
            raise InputError(f"token {token} is {document.tokens[token].form[:40]!r}, but {form[:40]!r} in the problem")
    if len(forms) != len(counted):
        raise InputError(f"it has {len(tokens)} tokens, but the problem {len(forms)}")
    return [tuple((counted[first], counted[last]) for first, last in mention) for mention in spans]


def _is_spelled(token: Token, form: str) -> bool:
    """Allow for withheld text, for a treebank's spellings, and for the _ that CoNLL-2012 has in place of a blank."""
    if token.form == form or token.is_empty or not is_name(token.form) or not is_name(form):
        return True
    return letters([token.form]).replace("_", "") == letters([form]).replace("_", "")

"""Several systems' problems, tables of scores and outputs, combined document by document.

A system comes either with its *scores*, which are problems already, or with its *output*, which is clusters. An output
becomes a problem over the mentions and text of a *frame*: the document's problem from a system with scores, if any.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations
from pathlib import Path
from typing import TypeAlias

from msgspec.structs import replace

from coref_opt.answers.answers import Answers
from coref_opt.answers.label_answers import LabelAnswers
from coref_opt.answers.label_table import read_label_table
from coref_opt.answers.matching import match_document, match_listing
from coref_opt.answers.reading import read_answers
from coref_opt.corpus.document import Document, Spans, is_named
from coref_opt.evaluation.alignment import Aligner
from coref_opt.evaluation.pairing import ById, name_documents
from coref_opt.evaluation.responses import Listing, read_response
from coref_opt.inputs.agreement import Agreement, Entities
from coref_opt.inputs.kinds import Kind, scored_files
from coref_opt.plumbing.errors import InputError, naming_document, warn
from coref_opt.plumbing.textfile import stem
from coref_opt.problem.chances import check_size
from coref_opt.problem.combination import combine, shares_of
from coref_opt.problem.files import read_problems
from coref_opt.problem.problem import Problem
from coref_opt.score_tables.conversion import is_ranked, problem_of
from coref_opt.score_tables.files import read_all
from coref_opt.tabular.columns import Columns


class _Scores(ById[Problem]):
    """One system's problems."""

    given_ids: list[str]  # those that are not merely made from a file's name


_System: TypeAlias = _Scores | Answers


def combined_problems(
    paths: Sequence[Path], weights: Sequence[float] | None, agreement: Agreement, columns: Columns | None = None
) -> Iterator[Problem]:
    """Yield a problem for each document that any of the systems has, from those that have it.

    The outputs among them are counted into `agreement`.
    """
    shares = shares_of(weights, len(paths))
    systems = _read_systems(paths, columns)
    _unite_lone(systems)
    lacking: list[list[str]] = [[] for _ in paths]  # for each system, the documents that it does not have
    for name, problems, entities_of in _by_document(systems):
        agreement.add(entities_of)
        present = [number for number, problem in enumerate(problems) if problem]
        # If only systems of weight 0 have the document, they count equally.
        present_shares = shares[present] if shares[present].any() else None
        with naming_document(name, None, None):
            combined = combine(filter(None, problems), weights=present_shares)
        is_plain_vote = len(entities_of) == len(present) and len(set(shares[present])) == 1
        yield combined.replace(voters=len(present)) if is_plain_vote else combined
        for ids, problem in zip(lacking, problems, strict=True):
            if not problem:
                ids.append(name)
    for path, system, ids in zip(paths, systems, lacking, strict=True):
        if isinstance(system, Answers):
            system.warn_of_unused(())
        if ids:
            warn(f"lacks {name_documents(ids)}, for which only the other systems count", path)


def _read_systems(paths: Sequence[Path], columns: Columns | None) -> Sequence[_System]:
    scored = [scored_files(path, columns) for path in paths]
    if not any(scored):
        return _read_outputs(paths, columns)
    return [
        _read_scores(files, columns) if files else read_answers(path, columns)
        for path, files in zip(paths, scored, strict=True)
    ]


def _read_outputs(paths: Sequence[Path], columns: Columns | None) -> list[Answers]:
    """Read outputs, and keep apart the ids that are made from files' names, so that such texts pair by their words."""
    first_with: dict[str, int] = {}

    def kept_apart(document: Document | Listing, system: int) -> Document | Listing:
        if isinstance(document, Listing) or is_named(document):
            return document
        first = first_with.setdefault(document.id, system)
        return document if first == system else replace(document, id=f"{document.id}-{system}")

    def read(path: Path, system: int) -> Answers:
        if table := read_label_table(path, columns):
            return LabelAnswers(table)
        return Answers(path, (kept_apart(document, system) for document in read_response(path)))

    return [read(path, system) for system, path in enumerate(paths, 1)]


def _read_scores(files: dict[Path, Kind], columns: Columns | None) -> _Scores:
    problem_files = [file for file in files if files[file] is Kind.PROBLEMS]
    table_files = [file for file in files if files[file] is Kind.SCORES]
    found = [(file, problem) for file in problem_files for problem in read_problems(file)]
    tables = read_all(table_files, columns).values()

    scores = _Scores()
    scores.given_ids = [problem.id for file, problem in found if problem.id != stem(file)]
    scores.given_ids += [table.id for table in tables if table.is_named]
    for table in tables:
        problem = problem_of(table)
        if table.has_dummies:
            problem = problem.replace(default_objective="ranking")
        found.append((Path(table.path), problem))
    doubtful = [table for table in tables if is_ranked(table) and not table.has_dummies]
    if doubtful:
        warn(
            (
                "each logit is turned into a probability by itself; "
                "if they are a ranking model's, add its dummy rows, which hold the scores for no antecedent"
            ),
            doubtful[0].path,
        )
    for file, problem in found:
        if problem.id in scores:
            raise InputError(f"duplicate id {problem.id!r}: each input is one system", file)
        scores[problem.id] = problem
    return scores


def _unite_lone(systems: Sequence[_System]) -> None:
    """Where each system has one document, those without an id are the same as the others."""
    # A label table with several documents may be about one problem that spans them.
    has_scores = any(isinstance(system, _Scores) for system in systems)
    if any(len(system) != 1 and not (has_scores and isinstance(system, LabelAnswers)) for system in systems):
        return
    shared_id = next((name for system in systems if len(system) == 1 for name in system.given_ids), None)
    for system in systems:
        if isinstance(system, Answers):
            system.pair_lone(system.unused()[:1])
        elif not system.given_ids:
            [own_id] = system
            if shared_id is None:
                shared_id = own_id
            system[shared_id] = system.pop(own_id)


def _by_document(systems: Sequence[_System]) -> Iterator[tuple[str, list[Problem | None], dict[int, Entities]]]:
    """Yield each document's id, each system's problem for it, and the entities of those systems that are outputs.

    Each system in turn supplies the documents that none before it had. Scores go before outputs, and given ids before
    made-up ones.
    """
    in_turn = sorted(systems, key=lambda system: (isinstance(system, Answers), not system.given_ids))
    for supplier in in_turn:
        names = supplier.unused() if isinstance(supplier, Answers) else list(supplier)
        taken = [{} if isinstance(system, Answers) else system.take(names) for system in systems]
        for name in names:
            scored = [_with_id(problems.get(name), name) for problems in taken]
            frame = _scored_frame(scored) or _bare_frame(name, in_turn)
            problems = list(scored)
            entities_of = {}
            for number, system in enumerate(systems):
                if isinstance(system, Answers) and (found := _output_as_problem(system, frame)):
                    problems[number], entities_of[number] = found
            if not any(scored):
                _check_same_naming(name, problems)
            yield name, problems, entities_of


def _with_id(problem: Problem | None, name: str) -> Problem | None:
    if problem is None or problem.id == name:
        return problem
    return problem.replace(id=name)


def _scored_frame(scored: Sequence[Problem | None]) -> Problem | None:
    """Return the first problem that has the text, or else the first of all."""
    problems = [problem for problem in scored if problem]
    with_text = [problem for problem in problems if problem.sentences is not None]
    return next(iter(with_text or problems), None)


def _bare_frame(name: str, systems: Sequence[_System]) -> Problem:
    """Return a problem without mentions, with the text of the first output that has one."""
    bare = Problem(0, pairs=[], id=name)
    for system in systems:
        document = system.document_for(bare) if isinstance(system, Answers) else None
        if isinstance(document, Document):
            forms = [token.form for token in document.tokens]
            sentences = [forms[sentence.start : sentence.stop] for sentence in document.sentences]
            return bare.replace(sentences=sentences, spans=[])
    return bare


def _check_same_naming(name: str, problems: Sequence[Problem | None]) -> None:
    """Refuse outputs that name their mentions in different ways: only a problem could relate those."""
    namings = {(bool(problem.spans), bool(problem.names)) for problem in problems if problem and problem.mentions}
    if len(namings) > 1:
        raise InputError(f"document {name}: the outputs mix spans, names or numbers; give their problems too")


def _output_as_problem(output: Answers, frame: Problem) -> tuple[Problem, Entities] | None:
    """Return the output as a problem in which the pairs of its clusters have the probability 1, and its entities."""
    document = output.document_for(frame)
    if document is None:
        return None
    with naming_document(frame.id, output.path, None):
        widened = _widened(frame, document)
        check_size(widened.mentions)
    answer = output.for_problem(widened)
    assert answer is not None
    pairs = [(i, j, 1) for cluster in answer.clusters for i, j in combinations(cluster, 2)]
    identity_of = dict(enumerate(widened.spans or widened.names or range(widened.mentions)))
    given = answer.response[: answer.given]
    entities: Entities = [[identity_of[mention] for mention in cluster if mention in identity_of] for cluster in given]
    return widened.replace(pairs=pairs), entities


def _widened(frame: Problem, document: Document | Listing) -> Problem:
    """Return the frame's mentions and text alone, with the mentions that only the document has."""
    spans = frame.spans if frame.mentions else ()  # A frame without mentions can take any.
    unscored = Problem(frame.mentions, pairs=[], id=frame.id, sentences=frame.sentences, names=frame.names, spans=spans)
    if isinstance(document, Document):
        return _with_more_spans(unscored, match_document(document, unscored, Aligner("problem")).unmatched)
    if document.unit == "spans":
        return _with_more_spans(unscored, chain(*document.spans(None, "problem")))
    if document.unit == "names" and (unscored.names or not unscored.mentions):
        names = list(dict.fromkeys(chain(unscored.names or (), *document.clusters)))
        return unscored.replace(mentions=len(names), names=names, spans=None)
    if document.unit == "numbers" and not (unscored.spans or unscored.names):
        numbers = [number for number in chain(*match_listing(document, unscored)) if number is not None]
        implied = max(numbers, default=0) + 1
        return unscored.replace(mentions=max(unscored.mentions, implied), spans=None)
    return unscored


def _with_more_spans(problem: Problem, spans: Iterable[Spans]) -> Problem:
    """Add a mention for each of the spans that the problem lacks."""
    if problem.spans is None:
        return problem  # It cannot take spans, as matching them will say.
    known = set(problem.spans)
    extra = [mention for mention in dict.fromkeys(spans) if mention and mention not in known]
    if not extra:
        return problem
    return problem.replace(mentions=problem.mentions + len(extra), spans=[*problem.spans, *extra], names=None)

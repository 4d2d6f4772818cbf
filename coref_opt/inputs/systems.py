"""Several systems' problems, tables of scores and outputs, combined document by document."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, combinations
from pathlib import Path

from msgspec.structs import replace

from coref_opt.answers.answers import Answers, read_answers
from coref_opt.answers.matching import match_document, match_listing
from coref_opt.corpus.document import Document, is_named
from coref_opt.evaluation.alignment import Aligner
from coref_opt.evaluation.pairing import ById, name_documents
from coref_opt.evaluation.responses import Listing, read_response
from coref_opt.inputs.kinds import Kind, scored_files
from coref_opt.plumbing.errors import InputError, naming_document, warn
from coref_opt.plumbing.textfile import stem
from coref_opt.problem.chances import check_size
from coref_opt.problem.combination import combine, shares_of
from coref_opt.problem.files import read_problems
from coref_opt.problem.problem import Problem
from coref_opt.score_tables.conversion import is_ranked, problem_of
from coref_opt.score_tables.files import read_all


class _Scores(ById[Problem]):
    """One system's problems."""

    given_ids: list[str]  # as of `Answers`


def combined_problems(paths: Sequence[Path], weights: Sequence[float] | None) -> Iterator[Problem]:
    """Yield a problem for each document that any of the systems has, from those that have it."""
    shares = shares_of(weights, len(paths))
    systems = _read_systems(paths)
    _unite_lone(systems)
    lacking: list[list[str]] = [[] for _ in paths]
    for name, problems in _by_document(systems):
        present = [number for number, problem in enumerate(problems) if problem]
        with naming_document(name, None, None):
            combined = combine(filter(None, problems), weights=shares[present] if shares[present].any() else None)
        yield combined
        for ids, problem in zip(lacking, problems, strict=True):
            ids.extend([] if problem else [name])
    for path, system, ids in zip(paths, systems, lacking, strict=True):
        if isinstance(system, Answers):
            system.warn_of_unused(())
        if ids:
            warn(f"lacks {name_documents(ids)}, for which only the other systems count", path)


def _read_systems(paths: Sequence[Path]) -> Sequence[_Scores | Answers]:
    scored = list(map(scored_files, paths))
    if any(scored):
        return [_read_scores(files) if files else read_answers(path) for path, files in zip(paths, scored, strict=True)]
    # Files of one name give their texts the same ids, which say nothing about which texts are the same.
    first_with: dict[str, int] = {}

    def apart(document: Document | Listing, system: int) -> Document | Listing:
        if isinstance(document, Listing) or is_named(document) or first_with.setdefault(document.id, system) == system:
            return document
        return replace(document, id=f"{document.id}-{system}")

    return [Answers(path, (apart(d, number) for d in read_response(path))) for number, path in enumerate(paths, 1)]


def _read_scores(files: dict[Path, Kind]) -> _Scores:
    found = [(file, problem) for file in files if files[file] is Kind.PROBLEMS for problem in read_problems(file)]
    tables = read_all([file for file in files if files[file] is Kind.SCORES]).values()
    problems = _Scores()
    problems.given_ids = [problem.id for file, problem in found if problem.id != stem(file)]
    problems.given_ids += [table.id for table in tables if table.is_named]
    for table in tables:
        problem = problem_of(table)
        found.append((Path(table.path), problem.replace(default_objective="ranking") if table.dummies else problem))
    if doubtful := next((table for table in tables if is_ranked(table) and not table.dummies), None):
        warn("each logit counts by itself; if they are a ranking model's, add its dummy rows", doubtful.path)
    for file, problem in found:
        if problems.setdefault(problem.id, problem) is not problem:
            raise InputError(f"duplicate id {problem.id!r}: each input is one system", file)
    return problems


def _unite_lone(systems: Sequence[_Scores | Answers]) -> None:
    """Where each system has one document, those without an id are the same as the others."""
    if all(len(system) == 1 for system in systems):
        ids = [name for system in systems for name in system.given_ids]
        for system in systems:
            if isinstance(system, Answers):
                system.pair_lone(system.unused())
            elif not system.given_ids:
                ids += system
                system[ids[0]] = system.pop(ids[-1])


def _by_document(systems: Sequence[_Scores | Answers]) -> Iterator[tuple[str, list[Problem | None]]]:
    """Yield each document's id and problems. Outputs are fitted to the first scores, or else to the first output."""
    leaders = sorted(systems, key=lambda system: (isinstance(system, Answers), not system.given_ids))
    for leader in leaders:
        names = leader.unused() if isinstance(leader, Answers) else list(leader)
        taken = [{} if isinstance(system, Answers) else system.take(names) for system in systems]
        for name in names:
            scored = [own.get(name) for own in taken]
            scored = [p.replace(id=name) if p and p.id != name else p for p in scored]
            frames = sorted(filter(None, scored), key=lambda problem: problem.sentences is None)
            frame = frames[0] if frames else _bare(name, leaders)
            pairs = zip(systems, scored, strict=True)
            problems = [_answered(system, frame) if isinstance(system, Answers) else own for system, own in pairs]
            if not frames and len({(not p.spans, not p.names) for p in problems if p and p.mentions}) > 1:
                raise InputError(f"document {name}: the outputs mix spans, names or numbers; give their problems too")
            yield name, problems


def _bare(name: str, systems: Sequence[_Scores | Answers]) -> Problem:
    """Return a problem without mentions, with the text of the first output that has one."""
    bare = Problem(0, pairs=[], id=name)
    for document in (system.document_for(bare) for system in systems if isinstance(system, Answers)):
        if isinstance(document, Document):
            forms = [token.form for token in document.tokens]
            return bare.replace(sentences=[forms[s.start : s.stop] for s in document.sentences], spans=[])
    return bare


def _answered(output: Answers, frame: Problem) -> Problem | None:
    """Return the output as a problem in which the pairs of its clusters have the probability 1."""
    document = output.document_for(frame)
    if document is None:
        return None
    with naming_document(frame.id, output.path, None):
        widened = _widened(frame, document)
        check_size(widened.mentions)
    answer = output.for_problem(widened)
    clusters = answer.clusters if answer else []
    return widened.replace(pairs=[(i, j, 1) for cluster in clusters for i, j in combinations(cluster, 2)])


def _widened(frame: Problem, document: Document | Listing) -> Problem:
    """Return the frame's mentions and text alone, with the mentions that only the document has."""
    own = Problem(frame.mentions, pairs=[], id=frame.id, sentences=frame.sentences, names=frame.names)
    own = own.replace(spans=frame.spans if frame.mentions else [])
    if isinstance(document, Document):
        spans = match_document(document, own, Aligner("problem")).unmatched
    elif document.unit == "spans":
        spans = list(chain(*document.spans(None, "problem")))
    elif document.unit == "names" and (own.names or not own.mentions):
        names = dict.fromkeys(chain(own.names or (), *document.clusters))
        return own.replace(mentions=len(names), names=list(names), spans=None)
    elif document.unit == "numbers" and not (own.spans or own.names):
        numbers = chain(*match_listing(document, own))
        return own.replace(mentions=max(own.mentions, max(filter(None, numbers), default=0) + 1), spans=None)
    else:
        return own
    if own.spans is None:
        return own  # It cannot take spans, as matching them will say.
    known = set(own.spans)
    extra = [mention for mention in dict.fromkeys(spans) if mention and mention not in known]
    return own.replace(mentions=own.mentions + len(extra), spans=[*own.spans, *extra], names=None) if extra else own

"""Reading CoNLL-U against udapi, and whether both find the same entities.

    python benchmarks/reading.py corpora/gum

Both sides read every file down to its mentions and keep nothing. Times are the least CPU time of the repeats.
"""

import argparse
import gc
import logging
import time
import warnings
from collections import Counter
from pathlib import Path

import udapi

import coref_opt as co


def our_entities(path):
    """Yield each document's entities: sets of mentions, which are tuples of token numbers."""
    for document in co.read_corpus(path):
        yield [
            {tuple(n for first, last in m.spans for n in range(first, last + 1)) for m in entity.mentions}
            for entity in document.entities
        ]


def udapi_entities(path):
    """Return the same from udapi, with a list for each entity, since it keeps repeated spans."""
    parsed = udapi.Document(str(path))
    documents, place = [], {}
    for tree in parsed.trees:
        if tree.newdoc or not documents:
            documents.append({})
            start = len(place)
        for node in tree.descendants_and_empty:
            place[node] = documents[-1], len(place) - start
    for mention in parsed.coref_mentions:
        entities, _ = place[mention.head]
        entities.setdefault(mention.entity.eid, []).append(tuple(sorted(place[w][1] for w in mention.words)))
    return [list(entities.values()) for entities in documents]


def agreement(paths):
    """Count documents that agree: each span once, and apart from repeated ones in the same entities."""
    tally = Counter()
    for path in paths:
        for ours, theirs in zip(our_entities(path), udapi_entities(path), strict=True):
            listed = Counter(mention for entity in theirs for mention in entity)
            repeated = {mention for mention, times in listed.items() if times > 1}
            left, right = ({frozenset(e) - repeated for e in side} - {frozenset()} for side in (ours, theirs))
            tally["equal"] += left == right and sorted(m for entity in ours for m in entity) == sorted(listed)
            tally["documents"] += 1
            tally["repeats"] += listed.total() - len(listed)
    return tally


def cpu_seconds(read, paths):
    gc.collect()
    start = time.process_time()
    for path in paths:
        read(path)
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path, help="a folder of CoNLL-U files")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore", co.InputWarning)

    paths = sorted(arguments.corpus.rglob("*.conllu"))
    readers = (lambda path: list(co.read_corpus(path)), lambda path: udapi.Document(str(path)).coref_entities)
    rounds = [[cpu_seconds(read, paths) for read in readers] for _ in range(arguments.repeats)]
    ours, theirs = map(min, zip(*rounds, strict=True))
    print(f"coref-opt {ours:.2f} s, udapi {theirs:.2f} s: {theirs / ours:.2f} times as fast")
    tally = agreement(paths)
    print(f"{tally['equal']} of {tally['documents']} documents equal, {tally['repeats']} repeated spans dropped")


if __name__ == "__main__":
    main()

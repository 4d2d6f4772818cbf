"""Our IB1 against the real TiMBL: the same class counts, and the CPU time to learn and classify.

    python benchmarks/ib1.py CORPUS

Every fifth document is held out. Both get the same distinct queries. TiMBL's time is that of its process,
reading its two files included; ours leaves out the one-off compilation.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import numpy as np

import coref_opt as co
from coref_opt.api.compiling import compile_ahead
from coref_opt.pipeline.assembly import prepare
from coref_opt.scorers.memory_based.ib1 import Classifier, distinct_rows
from coref_opt.scorers.memory_based.scorer import Ib1
from coref_opt.scorers.memory_based.timbl import read_class_counts, run_timbl, write_timbl_files


def measure(documents, mentions, k):
    setup = co.Setup.preset("klenner-ailloud", mentions=mentions, k=k)
    instances = [Ib1.instances(prepare(document, setup).example(), setup) for document in documents]
    queries, _ = distinct_rows(np.concatenate([vectors for vectors, _ in instances[::5]]))
    del instances[::5]
    Classifier(Ib1.fit(instances, setup).memory, k).class_counts(queries[:1])

    start = time.process_time()
    memory = Ib1.fit(instances, setup).memory
    ours = Classifier(memory, k).class_counts(queries)
    our_seconds = time.process_time() - start

    with tempfile.TemporaryDirectory() as name:
        write_timbl_files(memory, queries, Path(name))
        start = children_seconds()
        run_timbl(Path(name), k)
        their_seconds = children_seconds() - start
        theirs = read_class_counts(Path(name), len(queries))

    differing, ties = (ours != theirs).any(axis=1).sum(), (theirs[:, 0] == theirs[:, 1]).sum()
    print(
        f"| {mentions} | {k} | {memory.counts.sum():,} | {len(queries):,} | {ties:,} | {differing} "
        f"| {their_seconds:.2f} | {our_seconds:.2f} | {their_seconds / our_seconds:.1f} |"
    )


def children_seconds():
    times = os.times()
    return times.children_user + times.children_system


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    documents = list(co.read_corpus(parser.parse_args().corpus))
    compile_ahead()
    print("| mentions | k | instances | queries | ties | counts differ | TiMBL s | ours s | ratio |")
    print("| --- " * 9 + "|")
    for mentions in ("true", "all"):
        for k in (1, 3):
            measure(documents, mentions, k)


if __name__ == "__main__":
    main()

"""`coref-opt score` against scorch, as whole commands on the same key and response.

    python benchmarks/scoring.py corpora/litbank --scorch PATH/TO/scorch

The response is the key with one mention in ten dropped and two in ten moved to another entity.
scorch reads only JSON of its own; writing that is not timed, while reading CoNLL is timed for us.
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import coref_opt as co


def damaged(document, chance):
    clusters = [[] for _ in document.entities]
    for entity, cluster in zip(document.entities, clusters, strict=True):
        for mention in entity.mentions:
            draw = chance.random()
            if draw >= 0.1:
                (chance.choice(clusters) if draw < 0.3 else cluster).append(mention)
    return document.with_entities(clusters)


def write_for_scorch(documents, folder):
    folder.mkdir()
    for number, document in enumerate(documents):
        clusters = {entity.id: [str(m.spans) for m in entity.mentions] for entity in document.entities}
        (folder / f"{number:06}.json").write_text(json.dumps({"type": "clusters", "clusters": clusters}))


def seconds(command):
    """Return wall and CPU time."""

    def clocks():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), usage.ru_utime + usage.ru_stime

    before = clocks()
    subprocess.run(command, check=True, capture_output=True)
    return [after - start for start, after in zip(before, clocks(), strict=True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", help="a file or folder of CoNLL-2012")
    parser.add_argument("--scorch", default="scorch", help="scorch's command")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()

    key, chance = list(co.read_corpus(arguments.corpus)), random.Random(0)
    response = [damaged(document, chance) for document in key]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        co.write_corpus(response, folder / "response.conll")
        write_for_scorch(key, folder / "key")
        write_for_scorch(response, folder / "response")
        our_command = [
            Path(sys.executable).with_name("coref-opt"),
            "score",
            arguments.corpus,
            folder / "response.conll",
        ]
        their_command = [arguments.scorch, folder / "key", folder / "response"]
        runs = [(seconds(our_command), seconds(their_command)) for _ in range(arguments.repeats)]

    print(f"{len(key)} documents, CoNLL {100 * co.score(key, response).conll:.2f}, best of {len(runs)} runs")
    for index, clock in enumerate(("wall", "CPU")):
        ours, theirs = (min(run[side][index] for run in runs) for side in (0, 1))
        print(f"{clock}: coref-opt {ours:.2f} s, scorch {theirs:.2f} s, ratio {theirs / ours:.1f}")


if __name__ == "__main__":
    main()

"""`coref-opt score` against scorch, as whole commands on the same key and response.

    python benchmarks/scoring.py corpora/litbank --scorch-python VENV/bin/python

The response is the key with one mention in ten dropped and two in ten moved to another entity.
scorch scores only JSON of its own, so its converter is timed too, and given apart.
"""

import argparse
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


def seconds(*commands):
    """Return wall and CPU time."""

    def clocks():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), usage.ru_utime + usage.ru_stime

    before = clocks()
    for command in commands:
        subprocess.run(command, check=True, capture_output=True)
    return [after - start for start, after in zip(before, clocks(), strict=True)]


def time_both(folder, python):
    key, response = folder / "key.conll", folder / "response.conll"
    return {
        "coref-opt score": seconds([Path(sys.executable).with_name("coref-opt"), "score", key, response]),
        "scorch, converting": seconds(
            *([python, "-m", "scorch.conll", file, folder / file.stem] for file in (key, response))
        ),
        "scorch, scoring": seconds([python, "-m", "scorch.main", folder / "key", folder / "response"]),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", help="a corpus file or folder")
    parser.add_argument("--scorch-python", default=sys.executable, help="a Python that has scorch")
    parser.add_argument("--repeats", type=int, default=7)
    arguments = parser.parse_args()

    key, chance = list(co.read_corpus(arguments.corpus)), random.Random(0)
    response = [damaged(document, chance) for document in key]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, documents in (("key", key), ("response", response)):
            co.write_corpus(documents, folder / f"{name}.conll")
            (folder / name).mkdir()
        runs = [time_both(folder, arguments.scorch_python) for _ in range(arguments.repeats)]

    print(f"{len(key)} documents, CoNLL {100 * co.score(key, response).conll:.2f}, best of {len(runs)} runs")
    for index, clock in enumerate(("wall", "CPU")):
        best = {step: min(run[step][index] for run in runs) for step in runs[0]}
        ours, converting, scoring = best.values()
        print(f"{clock}:", "; ".join(f"{step} {taken:.2f} s" for step, taken in best.items()))
        print(f"  scorch over ours: {(converting + scoring) / ours:.2f}; scoring alone: {scoring / ours:.2f}")


if __name__ == "__main__":
    main()

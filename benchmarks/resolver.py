"""How well each scorer resolves, what it costs to train, and how the defaults were chosen.

    python benchmarks/resolver.py CORPUS --out DIR [--mentions detected]

F is in per cent, with exact spans and without singletons. Choices are compared on dev; test sees the defaults
only. DIR gets the models, and the tables as tables.md and tables.json.
"""

import sys
import time
from dataclasses import replace

import numpy as np
from held_out import Decoded, parser_for, run

import coref_opt as co

SCORERS = ("ib1", "link-type", "boosted")  # the first is the baseline of training time
DECODERS = (
    ("best-first", "positive"),
    ("beam", "positive"),
    ("exact", "positive"),
    ("exact", "all"),
    ("exact", "log-odds"),
)


def experiments(parts, arguments):
    models, seconds = {}, {}
    for scorer in SCORERS:
        print(f"training {scorer}", file=sys.stderr)
        start = time.process_time()
        models[scorer] = co.train(parts["train"], co.Setup(scorer=scorer, mentions=arguments.mentions))
        seconds[scorer] = time.process_time() - start
        models[scorer].save(arguments.out / f"{scorer}.json.gz")
        row = {
            "scorer": scorer,
            "CPU seconds": seconds[scorer],
            "ratio": seconds[scorer] / seconds[SCORERS[0]],
        }
        yield "Training", row
    for part in ("dev", "test"):
        for scorer, model in models.items():
            yield "resolve with its defaults", {"part": part, "scorer": scorer} | resolved(model, parts[part])
    yield from choices(models["boosted"], parts["dev"])
    for row in calibration(list(co.build_problems(parts["test"], model=models["boosted"]))):
        yield "Calibration of boosted on test", row


def resolved(model, documents):
    """With detected mentions, the model is given the text without its coreference."""
    is_detected = model.setup.mentions == "detected"
    responses = [model.resolve(document.with_entities([]) if is_detected else document) for document in documents]
    scores = co.score(documents, responses, singletons="drop")
    metrics = {"mentions": "mentions", "MUC": "muc", "B³": "bcub", "CEAF-e": "ceafe", "CoNLL": "conll"}
    return {label: 100 * scores.f1(metric) for label, metric in metrics.items()}


def choices(model, documents):
    problems = {
        setting: list(co.build_problems(documents, replace(model.setup, constraints=setting), model=model))
        for setting in ("none", "I", "II", "III")
    }
    for solver, objective in DECODERS:
        decoder = {"solver": solver, "objective": objective}
        by_setting = {setting: Decoded(own, solver, objective).conll for setting, own in problems.items()}
        yield "boosted on dev: CoNLL F by constraints, at threshold 0.5", decoder | by_setting
        default = problems[model.setup.constraints]
        by_threshold = {str(t): Decoded(default, solver, objective, t).conll for t in (0.2, 0.3, 0.4, 0.5)}
        yield "boosted on dev: CoNLL F by threshold, under the default constraints", decoder | by_threshold


def calibration(problems):
    pairs = []
    for problem in problems:
        entity_of = {mention: number for number, entity in enumerate(problem.gold) for mention in entity}
        pairs += [(p, i in entity_of and entity_of[i] == entity_of.get(j)) for i, j, p in problem.pairs]
    p, corefers = np.array(pairs).T
    fifth = np.minimum(p * 5, 4).astype(int)
    for number in np.unique(fifth):
        rows = fifth == number
        yield {
            "p": f"{number / 5:.1f}–{(number + 1) / 5:.1f}",
            "pairs": int(rows.sum()),
            "mean p, %": 100 * p[rows].mean(),
            "corefer, %": 100 * corefers[rows].mean(),
        }


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--mentions", choices=("true", "all", "detected"), default="true")
    run(parser, experiments)

"""What exact decoding adds to a mention-ranking model: under constraints, by consensus, and with a second system.

    python benchmarks/ranking.py CORPUS --out DIR [--part test]

F is in per cent, on true mentions and without singletons; intervals are those of a 95% bootstrap over documents.
DIR gets the models, which a later run takes from there, and the tables as tables.md and tables.json.
"""

import sys
from dataclasses import replace

from held_out import Decoded, parser_for, run

import coref_opt as co

THRESHOLD = 0.4


def experiments(parts, arguments):
    documents = parts[arguments.part]
    ranker, boosted = (trained(scorer, parts["train"], arguments.out) for scorer in ("ranker", "boosted"))
    ranked, judged = (problems_of(model, documents, "none") for model in (ranker, boosted))
    argmax = Decoded(ranked, "best-first", "ranking")

    def row(name, decoded):
        print(name, file=sys.stderr)
        proved = sum(result.status == "optimal" for result in decoded.results)
        figures = {"CoNLL F": decoded.interval(), "over argmax": decoded.gain_over(argmax), "proved": proved}
        return f"Decoding the ranker's scores, on {len(documents)} documents", {"decoder": name} | figures

    yield row("argmax", argmax)
    for setting in ("none", "I", "II", "III"):
        problems = problems_of(ranker, documents, setting)
        greedy, optimum = (Decoded(problems, solver, "ranking") for solver in ("left-to-right", "exact"))
        yield row(f"left-to-right, constraints {setting}", greedy)
        yield row(f"optimum, constraints {setting}", optimum)
        yield (
            "The optimum against greedy decoding",
            {"constraints": setting} | against(problems, optimum, greedy, argmax),
        )
    yield row(f"consensus at {THRESHOLD}", Decoded(ranked, "exact", "consensus", THRESHOLD))
    yield row(f"boosted alone, all at {THRESHOLD}", Decoded(judged, "exact", "all", THRESHOLD))
    combined = [co.combine(systems) for systems in zip(ranked, judged, strict=True)]
    yield row(f"ranker and boosted combined, all at {THRESHOLD}", Decoded(combined, "exact", "all", THRESHOLD))


def against(problems, optimum, greedy, argmax):
    return {
        "argmax inconsistent": sum(
            not p.is_consistent(r.clusters) for p, r in zip(problems, argmax.results, strict=True)
        ),
        "left-to-right dearer": sum(g.cost > o.cost for g, o in zip(greedy.results, optimum.results, strict=True)),
        "F over left-to-right": optimum.gain_over(greedy),
    }


def trained(scorer, documents, folder):
    path = folder / f"{scorer}.json.gz"
    if not path.exists():
        print(f"training {scorer}", file=sys.stderr)
        co.train(documents, co.Setup(scorer=scorer)).save(path)
    return co.Model.load(path)


def problems_of(model, documents, constraints):
    return list(co.build_problems(documents, replace(model.setup, constraints=constraints), model=model))


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--part", choices=("dev", "test"), default="dev")
    run(parser, experiments)

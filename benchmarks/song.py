"""The tables of Song, Wang and Jiang (2011), and their closest-first beside the proved optimum.

    python benchmarks/song.py CORPUS --out DIR

Figures are in per cent, from summed counts, with exact spans and without singletons. CEAF is CEAF-e. Brackets
hold the 95% interval of a paired bootstrap over documents. The tables go to DIR/tables.md and tables.json.
"""

from statistics import mean

from held_out import Decoded, parser_for, run

import coref_opt as co

METRICS = {"MUC": "muc", "B³": "bcub", "CEAF": "ceafe"}


def experiments(parts, arguments):
    setups = {
        "link-type": co.Setup.preset("song", gender_file=arguments.gender_file),
        "unified": co.Setup.preset("song", gender_file=arguments.gender_file, unified=True),
    }
    models = {name: co.train(parts["train"], setup) for name, setup in setups.items()}
    for part in ("dev", "test"):
        problems = {name: list(co.build_problems(parts[part], model=model)) for name, model in models.items()}
        decoded = {name: Decoded(problems[name], "closest-first") for name in models}
        yield "Mention detection (section 2)", {"part": part} | detection(problems["link-type"])
        for name in models:
            for row in resolution(decoded[name].scores):
                yield "Resolution (Tables 3 to 7)", {"part": part, "model": name} | row
        gains = {
            label: decoded["link-type"].gain_over(decoded["unified"], metric)
            for label, metric in (METRICS | {"average": "conll"}).items()
        }
        yield "Link-type less unified", {"part": part} | gains
        for objective in ("positive", "all", "log-odds"):
            row = beside_the_optimum(problems["link-type"], objective)
            yield "Closest-first against the optimum", {"part": part, "objective": objective} | row


def detection(problems):
    """The detector's own mentions, before resolution leaves some of them alone."""
    wanted = [(m, p.mentions) for p in problems for entity in p.gold if len(entity) > 1 for m in entity]
    found = sum(mention < detected for mention, detected in wanted)
    detected = sum(problem.mentions for problem in problems)
    return {
        "recall": 100 * found / len(wanted),
        "precision": 100 * found / max(detected, 1),
        "F": 200 * found / (len(wanted) + detected),
    }


def resolution(scores):
    measured = {label: getattr(scores, metric) for label, metric in METRICS.items()}
    rows = {label: (100 * m.recall, 100 * m.precision, 100 * m.f1) for label, m in measured.items()}
    rows["average"] = tuple(map(mean, zip(*rows.values(), strict=True)))
    return [{"metric": label, "recall": r, "precision": p, "F": f} for label, (r, p, f) in rows.items()]


def beside_the_optimum(problems, objective):
    """Costs are summed over the documents whose optimum is proved."""
    closest, exact = (Decoded(problems, solver, objective) for solver in ("closest-first", "exact"))
    both = zip(closest.results, exact.results, strict=True)
    costs = [(ours.cost, best.cost) for ours, best in both if best.status == "optimal"]
    return {
        "proved": f"{len(costs)} of {len(problems)}",
        "closest-first optimal": sum(cost == optimum for cost, optimum in costs),
        "cost": sum(cost for cost, _ in costs),
        "optimum": sum(optimum for _, optimum in costs),
        "closest-first F": closest.conll,
        "optimum F": exact.conll,
        "optimum − closest-first": exact.gain_over(closest),
    }


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--gender-file", default="", metavar="FILE", help="Bergsma and Lin's counts")
    run(parser, experiments)

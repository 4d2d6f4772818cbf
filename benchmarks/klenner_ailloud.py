"""Every experiment of Klenner and Ailloud (2008), with the proved optimum beside each beam.

    python benchmarks/klenner_ailloud.py CORPUS --out DIR

F is CEAF-m (the paper's ECM) in per cent, from summed counts, without singletons. Brackets hold the 95%
interval of a paired bootstrap over documents. The tables go to DIR/tables.md and DIR/tables.json.
"""

import argparse
import sys
from collections import Counter, defaultdict
from functools import cache
from itertools import chain, combinations
from pathlib import Path

import networkx as nx
import numpy as np
from tables import publish

import coref_opt as co
from coref_opt.analysis import resampling

AGREEMENT = ("person", "number", "gender")
COLUMNS_OF_SETTING = {"I": (), "II": AGREEMENT, "III": (*AGREEMENT, "match")}
WIDTHS = (1, 4, 8, 16, 32)
DRAWS = 20


class Run:
    """One solver's answers. Where it has none, that of the `fallback` run is scored."""

    def __init__(self, problems, solver, fallback=None):
        self.results = [co.solve(problem, solver) for problem in problems]
        self.clusters = [
            fallback.clusters[number] if fallback and result.clusters is None else result.clusters or []
            for number, result in enumerate(self.results)
        ]
        self.counts = np.array(list(map(ceafm_counts, problems, self.clusters)))
        self.f = f1(self.counts.sum(axis=0))

    def having(self, status):
        return sum(result.status == status for result in self.results)


def ceafm_counts(problem, clusters):
    """Return the mentions aligned, those of the key, and those of the response."""
    aligned, key, _, response = co.score(problem.gold, clusters, singletons="drop").ceafm.counts
    return aligned, key, response


def f1(counts):
    aligned, key, response = counts
    return 200 * aligned / np.maximum(key + response, 1)


def interval(statistic, *tables):
    """Return a statistic of the tables' column sums, and its interval. Each table has a row a document."""
    value, low, high, _ = resampling.interval(statistic, *resampling.resample(tables))
    return {"value": value, "low": low, "high": high}


def share(parts, wholes, scale=100):
    return interval(lambda sums: scale * sums[0] / np.maximum(sums[1], 1), np.column_stack([parts, wholes]))


def gain(run, baseline):
    return interval(lambda ours, theirs: f1(ours) - f1(theirs), run.counts, baseline.counts)


def percent(part, whole):
    return 100 * part / np.maximum(whole, 1e-9)


def precision_recall_f(run, name):
    aligned, key, response = run.counts.sum(axis=0)
    return {f"{name} P": percent(aligned, response), f"{name} R": percent(aligned, key), f"{name} F": run.f}


def beside_the_optimum(beam, exact):
    """Costs are summed over the documents on which the beam has an answer and the optimum is proved."""
    answers = zip(beam.results, exact.results, strict=True)
    costs = [(b.cost, e.cost) for b, e in answers if b.cost is not None and e.status == "optimal"]
    cost, optimum = np.array(costs).reshape(-1, 2).T
    return {
        "beam cost": cost.sum(),
        "optimum": optimum.sum(),
        "gap": (cost - optimum).sum(),
        "gap %": percent((cost - optimum).sum(), optimum.sum()),
        "beam optimal": f"{(cost == optimum).sum()} of {len(costs)}",
        "unproved": exact.having("feasible") + exact.having("unknown"),
        "beam F": beam.f,
        "optimum F": exact.f,
        "optimum − beam": gain(exact, beam),
    }


def removed_links(problems, run):
    """Count the classifier's links that end up apart, by whether the key has them apart too."""
    is_right = []
    for problem, clusters in zip(problems, run.clusters, strict=True):
        cluster_of, entity_of = ({m: c[0] for c in both for m in c} for both in (clusters, problem.gold))
        removed = [(i, j) for i, j, p in problem.pairs if p >= 0.5 and cluster_of[i] != cluster_of[j]]
        is_right += [i not in entity_of or entity_of[i] != entity_of.get(j) for i, j in removed]
    return {"removed rightly": is_right.count(True), "removed wrongly": is_right.count(False)}


def wrongly_excluded(problems):
    rows = []
    for problem in problems:
        pairs = [pair for entity in problem.gold for pair in combinations(entity, 2)]
        rows.append(
            [
                len(pairs),
                len(set(pairs) & set(problem.exclusive)),
                *(sum(clash(problem, names, *p) for p in pairs) for names in (AGREEMENT, ("match",))),
            ]
        )
    total, *excluded = np.array(rows).T
    names = ("binding %", "agreement %", "match %")
    shares = {name: share(count, total) for name, count in zip(names, excluded, strict=True)}
    return {"gold pairs": int(total.sum()), **shares}


def clash(problem, attributes, i, j):
    columns = (problem.agree[name] for name in attributes if name in problem.agree)
    return any(column[i] and column[j] and set(column[i]).isdisjoint(column[j]) for column in columns)


def without_anchor(problems):
    """What anchors forbid of the key: whole entities, and true links whose group the scores tie to no anchor."""
    rows = []
    for problem in problems:
        entities = [set(entity) for entity in problem.gold if len(entity) > 1]
        links = nx.Graph((i, j) for i, j, p in problem.pairs if p >= 0.5 and any({i, j} <= e for e in entities))
        listed = set(problem.need_anchor)
        lost = [mention for group in nx.connected_components(links) if group <= listed for mention in group]
        rows.append([sum(e <= listed for e in entities), len(entities), links.subgraph(lost).size(), links.size()])
    entities_lost, entities, links_lost, links = np.array(rows).T
    return {"entities %": share(entities_lost, entities), "true links %": share(links_lost, links)}


def of_two_classes(problems):
    """What semantic agreement forbids of the key's coreferent pairs, and of the other pairs."""
    rows = []
    for problem in problems:
        entity_of = {mention: entity[0] for entity in problem.gold for mention in entity}
        pairs = combinations(range(problem.mentions), 2)
        kinds = Counter((entity_of[i] == entity_of[j], clash(problem, ["class"], i, j)) for i, j in pairs)
        rows.append([kinds[corefer, clashes] for corefer in (True, False) for clashes in (True, False)])
    wrongly, rightly_kept, rightly, wrongly_kept = np.array(rows).T
    return {
        "gold pairs %": share(wrongly, wrongly + rightly_kept),
        "other pairs %": share(rightly, rightly + wrongly_kept),
    }


def oracle(problems, answers):
    """Section 4: how much better the best of a list of answers is than the cheapest, which comes first."""
    first, best, distinct, tied, unproved = [], [], [], 0, 0
    for problem in problems:
        results = answers(problem)
        entries = dict.fromkeys(tuple(map(tuple, entry.clusters)) for entry in results)
        tied += len(entries) == 16 and results[-1].cost == results[0].cost
        unproved += results[-1].bound is not None and results[-1].message is not None
        counts = [ceafm_counts(problem, clusters) for clusters in entries]
        first.append(counts[0])
        best.append(max(counts, key=f1))
        distinct.append(len(entries))
    first, best = np.array(first), np.array(best)
    loss = f1(best.T) - f1(first.T)
    return {
        "distinct entries of 16": np.mean(distinct),
        "all 16 tie on": tied,
        "out of time on": unproved,
        "cheapest is best %": share(loss == 0, np.ones(len(loss))),
        "F lost on the others": share(loss, loss > 0, scale=1),
        "oracle F": f1(best.sum(axis=0)),
        "oracle − cheapest": interval(lambda ours, theirs: f1(ours) - f1(theirs), best, first),
    }


class Series:
    """The experiments on one key and one choice of mentions. Each yields titles of tables, and rows."""

    def __init__(self, documents, key, mentions):
        self.documents, self.flags = documents, {"key": key, "mentions": mentions}
        self.problems = self.build()
        self.in_setting = {
            setting: [p.replace(agree={n: p.agree[n] for n in names if n in p.agree}) for p in self.problems]
            for setting, names in COLUMNS_OF_SETTING.items()
        }
        self.run = cache(lambda solver, setting="III": Run(self.in_setting[setting], solver))

    def build(self, **changes):
        return list(co.build_problems(self.documents, co.Setup.preset("klenner-ailloud", **self.flags, **changes)))

    def experiments(self):
        yield from chain(self.data(), self.table_4(), self.table_5(), self.table_6(), self.widths(), self.oracles())
        if self.flags["mentions"] == "true":
            yield from chain(self.variants(), self.ties(), self.open_constraints())

    def data(self):
        p = np.array([pair[2] for problem in self.problems for pair in problem.pairs])
        sizes = {"documents": len(self.problems), "system mentions": sum(q.mentions for q in self.problems)}
        links = {"links": int((p >= 0.5).sum()), "with p = 1, %": percent((p == 1).sum(), (p >= 0.5).sum())}
        yield "Data", sizes | {"pairs": len(p)} | links
        if self.flags["mentions"] == "true":
            yield "Gold pairs that a constraint wrongly excludes", wrongly_excluded(self.problems)

    def table_4(self):
        merge, best_first = self.run("aggressive-merge"), self.run("best-first")
        baselines = precision_recall_f(merge, "merge") | precision_recall_f(best_first, "best-first")
        yield "Table 4: baselines", baselines | {"best-first − merge": gain(best_first, merge)}
        for setting, problems in self.in_setting.items():
            beam, name = self.run("beam", setting), {"setting": setting}
            gains = {"beam − merge": gain(beam, merge), "beam − best-first": gain(beam, best_first)}
            gains["beam − setting I"] = gain(beam, self.run("beam", "I"))
            yield "Table 4", name | precision_recall_f(beam, "beam") | gains | removed_links(problems, beam)
            yield "Table 4 beside the optimum", name | beside_the_optimum(beam, self.run("exact", setting))

    def table_5(self):
        for setting in self.in_setting:
            balas, reverse = self.run("beam", setting), self.run("beam:order=reversed", setting)
            name = {"setting": setting}
            gains = {"Balas F": balas.f, "Balas − reversed": gain(balas, reverse)}
            gains["reversed − merge"] = gain(reverse, self.run("aggressive-merge"))
            yield "Table 5", name | precision_recall_f(reverse, "reversed") | gains
            yield (
                "Table 5: reversed, beside the optimum",
                name | beside_the_optimum(reverse, self.run("exact", setting)),
            )

    def table_6(self):
        for forced, changes in {
            "pronouns ⊕": {"force": "pronouns"},
            "pronouns ⊖": {"force": "pronouns", "anaphoric_only": True},
            "reflexives": {"force": "reflexives"},
        }.items():
            problems = self.build(**changes)
            free = [problem.replace(needs=()) for problem in problems]
            unforced = {solver: Run(free, solver) for solver in ("beam", "beam-strict", "exact")}
            runs = {solver: Run(problems, solver, fallback) for solver, fallback in unforced.items()}
            merge, needs = Run(free, "aggressive-merge"), sum(len(problem.needs) for problem in problems)
            for solver, run in runs.items():
                name = {"forced": forced, "solver": solver}
                counts = {
                    "needs": needs,
                    "infeasible": run.having("infeasible"),
                    "none found": run.having("unknown"),
                }
                gains = {"merge F": merge.f, "forced − unforced": gain(run, unforced[solver])}
                yield "Table 6", name | counts | precision_recall_f(run, "forced") | gains
                if solver != "exact":
                    yield "Table 6 beside the optimum", name | beside_the_optimum(run, runs["exact"])

    def widths(self):
        for width in WIDTHS:
            beam = self.run(f"beam:width={width}")
            against_16 = {"beam − width 16": gain(beam, self.run("beam"))}
            yield "Widths", {"width": width} | beside_the_optimum(beam, self.run("exact")) | against_16

    def oracles(self):
        for name, answers in {"beam": co.final_beam, "exact": lambda problem: co.k_best(problem, 16)}.items():
            yield "The oracle of section 4", {"16 of": name} | oracle(self.problems, answers)

    def ties(self):
        heuristics = ("aggressive-merge", "best-first", "beam")
        spread = co.compare(self.problems, [*heuristics, "exact"]).statistics(optima=DRAWS)["spread"]
        f = {end: 100 * spread["f1"]["ceafm"][end] for end in ("value", "low", "high")}
        row = {"tied": spread["tied"], "unfinished": len(spread["unfinished"]), "F of random optima": f}
        for name, own in spread["solvers"].items():
            row[f"optima − {name}"] = {end: value - 100 * own["ceafm"] for end, value in f.items()}
        yield "The spread over optima", row

    def open_constraints(self):
        anchored, semantic = self.build(anchors=True), self.build(semantic=True)
        classless = [p.replace(agree={n: p.agree[n] for n in AGREEMENT if n in p.agree}) for p in semantic]
        yield "What anchors forbid of the key", without_anchor(anchored)
        yield "What classes forbid", of_two_classes(semantic)
        for solver in ("beam", "exact"):
            base, runs = self.run(solver), [Run(problems, solver) for problems in (anchored, semantic, classless)]
            row = {"solver": solver, "III F": base.f, "anchors − III": gain(runs[0], base)}
            row |= {"semantic − III": gain(runs[1], base), "of which by classes": gain(runs[1], runs[2])}
            yield "The open constraints", row | {"proved": sum(run.having("optimal") for run in runs)}

    def variants(self):
        for variant, changes in {"k = 3": {"k": 3}, "Soon": {"candidates": "soon"}}.items():
            problems = self.build(**changes)
            solvers = ("aggressive-merge", "best-first", "beam:order=reversed", "beam", "exact")
            merge, best_first, reverse, beam, exact = (Run(problems, solver) for solver in solvers)
            others = {"merge": merge, "best-first": best_first, "reversed": reverse}
            gains = {f"beam − {name}": gain(beam, run) for name, run in others.items()}
            yield "Variants", {"variant": variant, "merge F": merge.f, "beam F": beam.f} | gains
            yield "Variants beside the optimum", {"variant": variant} | beside_the_optimum(beam, exact)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="a parsed corpus with coreference: a file or a folder")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    arguments = parser.parse_args()
    tables = defaultdict(list)
    try:
        documents = sorted(co.read_corpus(arguments.corpus), key=lambda document: document.id)
        arguments.out.mkdir(parents=True, exist_ok=True)
        for key in ("matching", "full"):
            for mentions in ("true", "all"):
                print(f"{key} key, {mentions} mentions", file=sys.stderr)
                for title, row in Series(documents, key, mentions).experiments():
                    tables[title].append({"key": key, "mentions": mentions} | row)
    except (co.InputError, OSError) as error:
        parser.exit(2, f"error: {error}\n")
    publish(tables, arguments.out)


if __name__ == "__main__":
    main()

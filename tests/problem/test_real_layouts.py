"""Random scores in the layout of each system, decoded by its rule. The systems themselves are not run."""

import networkx as nx
import numpy as np
import pytest

import coref_opt as co

pytestmark = pytest.mark.filterwarnings("error")


def pruned(logits, rng, dummy_score, is_sorted):
    """The candidates that a rough score keeps, after the dummy. A masked cell still has an index."""
    size = len(logits)
    masked = np.where(np.tri(size, k=-1, dtype=bool), logits, -np.inf)
    indices = np.argsort(-(masked + rng.normal(size=masked.shape)), axis=1)[:, :8]
    indices = indices if is_sorted else rng.permuted(indices, axis=1)
    scores = np.column_stack([np.full(size, dummy_score), np.take_along_axis(masked, indices, axis=1)])
    return scores, indices, [(j, indices[j, best - 1]) for j, best in enumerate(scores.argmax(axis=1)) if best]


def coref_hoi(logits, rng):
    scores, indices, links = pruned(logits, rng, 0, is_sorted=True)
    return co.from_antecedents(scores, indices, dummy="first"), links


def wl_coref(logits, rng):
    scores, indices, links = pruned(logits, rng, 1e-7, is_sorted=False)
    return co.from_antecedents(scores, indices, dummy="first"), links


def stanza_with_singletons(logits, rng):
    scores, indices, links = pruned(logits, rng, 1e-7, is_sorted=False)
    return co.from_antecedents(np.column_stack([rng.normal(0, 30, len(scores)), scores]), indices, dummy="first"), links


def fastcoref(logits, rng):
    size = len(logits)
    is_masked = ~np.tri(size, k=-1, dtype=bool)
    is_masked[-2:] = True  # the batch's padding
    scores = np.column_stack([(logits - 10_000 * is_masked).clip(-10_000, 10_000), np.zeros(size)])
    links = [(j, best) for j, best in enumerate(scores.argmax(axis=1)) if best < size]
    return co.from_antecedents(scores, dummy="last"), links


def maverick(logits, rng):
    scores = np.tril(logits, -1)
    links = [(j, row.argmax()) for j, row in enumerate(scores) if (row > 0).any()]
    return co.from_antecedents(scores[np.newaxis], dummy="none"), links


def corpipe(logits, rng):
    """Sentences of three mentions see the six before them, and two columns of padding."""
    padded = np.column_stack([logits, rng.normal(size=(len(logits), 2))])
    rows, windows, links = [], [], []
    for j, row in enumerate(padded):
        window = range(max(j - j % 3 - 6, 0), j - j % 3 + 5)
        rows.append(row[window])
        windows.append(window)
        links.append((j, window.start + row[window.start : j + 1].argmax()))
    return co.from_antecedents(rows, windows, dummy="diagonal"), links


@pytest.mark.parametrize("size", [6, 30])
@pytest.mark.parametrize("system", [coref_hoi, wl_coref, stanza_with_singletons, fastcoref, maverick, corpipe])
def test_without_options_a_system_gets_the_clusters_of_its_own_decoder(system, size):
    rng = np.random.default_rng(size)
    problem, links = system(rng.normal(-30, 40, (size, size)), rng)
    graph = nx.empty_graph(size)
    graph.add_edges_from(links)
    own = sorted(map(sorted, nx.connected_components(graph)))
    assert co.solve(problem).clusters == co.solve(problem, "best-first").clusters == own

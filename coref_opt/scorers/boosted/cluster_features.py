"""What the ranking of antecedents implies for whole clusters: the features of the second stage.

When every mention chooses an antecedent or none, the choices form a forest, and its trees are clusters.
"""

from __future__ import annotations

import numpy as np

from coref_opt.problem.arrays import Floats, Ints
from coref_opt.scorers.boosted.mention_features import PRONOUN_CLASSES, class_flags
from coref_opt.scorers.columns import Column, Columns, code

_FORESTS = 128
_MEMBERS = (*PRONOUN_CLASSES, "name", "noun")


def togetherness(mentions: int, left: Ints, right: Ints, choice: Floats) -> Floats:
    """Estimate for each pair the probability that it shares a tree, from forests drawn with a fixed seed."""
    # The legacy generator's stream is the one that NumPy promises never to change.
    draws = np.random.RandomState(0)
    reached = np.cumsum(choice)
    starts = np.searchsorted(right, np.arange(mentions))
    before = np.append(0, reached)[starts]
    earlier, later = np.append(left, -1), np.append(right, -1)
    shared = np.zeros(len(left))
    for _ in range(_FORESTS):
        chosen = np.searchsorted(reached, before + draws.random_sample(mentions), "right")
        own = np.arange(mentions)
        root = _roots(np.where(later[chosen] == own, earlier[chosen], own))
        shared += root[left] == root[right]
    return shared / _FORESTS


def cluster_features(features: Columns, relations: Columns, left: Ints, right: Ints, choice: Floats) -> Columns:
    """Describe each pair by its standing among its rivals, and by the clusters of the likeliest forest."""
    mentions = len(features["kind"])
    anaphoric, followed = np.bincount(right, choice, mentions), np.bincount(left, choice, mentions)
    order = np.lexsort((-choice, right))
    rank = np.empty(len(order))
    rank[order] = np.arange(len(order)) - np.searchsorted(right, right)
    is_taken = (rank == 0) & (anaphoric[right] > 0.5)
    parent = np.arange(mentions)
    parent[right[is_taken]] = left[is_taken]
    root = _roots(parent)
    columns = {
        "togetherness": togetherness(mentions, left, right, choice),
        "choice": choice,
        "choice_rank": rank,
        "choice_margin": choice - _greatest(right, choice),
        "same_tree": root[left] == root[right],
        "anaphor_anaphoric": anaphoric[right],
        "antecedent_anaphoric": anaphoric[left],
        "anaphor_followed": followed[right],
        "antecedent_followed": followed[left] - choice,
        **_members(features, parent, root, left, right),
        **_pooled("anaphor_to_tree", right * mentions + root[left], relations, choice),
        **_pooled("tree_to_tree", _unordered(root[left], root[right]), relations, choice),
    }
    return {name: column.astype(np.float32) for name, column in columns.items()}


def _roots(parent: Ints) -> Ints:
    while not np.array_equal(above := parent[parent], parent):
        parent = above
    return parent


def _members(features: Columns, parent: Ints, root: Ints, left: Ints, right: Ints) -> Columns:
    """Count the kinds of mention in the anaphor's subtree, and in the antecedent's tree without that."""
    kinds = [features["kind"] == code(kind) for kind in ("name", "noun")]
    below = np.column_stack([class_flags(features), *kinds, np.ones(len(parent))])
    for child in np.flatnonzero(parent != np.arange(len(parent)))[::-1]:
        below[parent[child]] += below[child]
    subtree = below[right]
    rest = below[root[left]] - subtree * (root[left] == root[right])[:, None]
    pronouns, other_pronouns = subtree[:, : len(PRONOUN_CLASSES)], rest[:, : len(PRONOUN_CLASSES)]
    pronoun_pairs = pronouns.sum(axis=1) * other_pronouns.sum(axis=1)
    alike = (pronouns * other_pronouns).sum(axis=1) / pronoun_pairs.clip(min=1)
    columns = {"pronouns_alike": np.where(pronoun_pairs > 0, alike, np.nan)}
    for side, counts in (("subtree", subtree), ("tree", rest)):
        columns[f"{side}_size"] = counts[:, -1]
        columns |= {f"{side}_{name}": counts[:, n] / counts[:, -1] for n, name in enumerate(_MEMBERS)}
    return columns


def _pooled(name: str, keys: Ints, relations: Columns, choice: Floats) -> Columns:
    """Sum up the pairs that have the same key."""
    _, group, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    columns = {
        "pairs": sizes[group],
        "choice": np.bincount(group, choice)[group],
        "closest": -_greatest(group, -relations["mentions_apart"]),
        "new_content": -_greatest(group, -relations["new_content"]),
    }
    for feature in ("is_possible", "is_bound", "same_lemma", "same_core", "shared_head", "synonymy"):
        columns[feature] = (np.bincount(group, relations[feature]) / sizes)[group]
    return {f"{name}_{feature}": column for feature, column in columns.items()}


def _greatest(group: Ints, values: Column) -> Floats:
    greatest = np.full(group.max(initial=0) + 1, -np.inf)
    np.maximum.at(greatest, group, values.astype(np.float64))
    return greatest[group]


def _unordered(one: Ints, other: Ints) -> Ints:
    key: Ints = np.minimum(one, other) << 32 | np.maximum(one, other)
    return key

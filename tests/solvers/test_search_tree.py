from coref_opt.solvers.search_tree import SearchTree


def explore(tree, *, most=100, pruned=()):
    """Nodes are words of up to two letters. Return those that were expanded."""
    seen = []

    def children_of(word):
        seen.append(word)
        return [word + "a", word + "b"] if len(word) < 2 else []

    tree.explore(
        is_promising=lambda word: word not in pruned, children_of=children_of, may_go_on=lambda: len(seen) < most
    )
    return seen


def test_without_a_priority_the_search_is_depth_first_from_the_last_child():
    assert explore(SearchTree("")) == ["", "b", "bb", "ba", "a", "ab", "aa"]


def test_the_least_priority_comes_first_and_of_equal_ones_the_newest():
    assert explore(SearchTree("", priority=len)) == ["", "b", "a", "ab", "aa", "bb", "ba"]


def test_a_paused_search_resumes_and_drops_what_has_ceased_to_be_promising():
    tree = SearchTree("")
    assert explore(tree, most=2, pruned={"bb"}) == ["", "b"]
    assert (sorted(tree), tree.next_node) == (["a", "ba"], "ba")
    assert explore(tree, pruned={"a"}) == ["ba"]
    assert len(tree) == 0

"""The loop of a branch and bound that runs in Python (Land and Doig 1960).

A *node* stands for the solutions that agree with some decisions. The search that owns the tree says what a node is,
bounds it, and keeps the *incumbent*: the best solution found so far. The tree only holds the nodes that are still open.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from typing import Any, Generic, TypeVar

Node = TypeVar("Node")


class SearchTree(Generic[Node]):
    """The open nodes. Every solution that beats the incumbent lies in one of them, so their bounds bound the optimum.

    The node with the least `priority` is explored first, and of equal ones the newest. With the bound as priority, the
    search is thus best first. Without a priority, it is depth first and begins with a node's last child.
    """

    def __init__(self, root: Node, priority: Callable[[Node], Any] = lambda node: 0) -> None:
        self._priority = priority
        self._countdown = count(0, -1)
        self._heap: list[tuple[Any, int, Node]] = []
        self._push(root)

    def __len__(self) -> int:
        return len(self._heap)

    def __iter__(self) -> Iterator[Node]:
        """Yield the open nodes, in no particular order."""
        return (node for _, _, node in self._heap)

    @property
    def next_node(self) -> Node:
        """The node that will be explored next. There must be one."""
        _, _, node = self._heap[0]
        return node

    def explore(
        self,
        *,
        is_promising: Callable[[Node], bool],
        children_of: Callable[[Node], Iterable[Node]],
        may_go_on: Callable[[], bool],
    ) -> None:
        """Replace nodes by their children, until none is open or `may_go_on` says no. Another call resumes.

        A node is dropped unless it `is_promising`, that is, unless its bound leaves room to beat the incumbent.
        Its children must together hold each of its solutions that does. A node that needs more work is its own child.
        """
        while self._heap and may_go_on():
            _, _, node = heapq.heappop(self._heap)
            if not is_promising(node):  # The incumbent may have improved while the node waited.
                continue
            for child in children_of(node):
                if is_promising(child):
                    self._push(child)

    def _push(self, node: Node) -> None:
        """Open a node. The countdown puts the newest of equals first, and keeps the heap from comparing nodes."""
        heapq.heappush(self._heap, (self._priority(node), next(self._countdown), node))

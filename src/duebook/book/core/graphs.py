"""Searching a directed graph, for the loops among tasks that wait for each other."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def depth_first(
    starts: Iterable[Node], edges: Mapping[Node, Sequence[Node]]
) -> Iterator[tuple[Node, Node, list[Node]]]:
    """Each node after all that it leads to.

    Yields the start that reached it, the node, and those of its edges that close no loop.
    """
    seen: set[Node] = set()
    for start in starts:
        if start in seen:
            continue
        seen.add(start)
        # A chain may be far longer than Python's stack, so keep our own.
        path = {start: iter(edges.get(start, ()))}
        while path:
            node = next(reversed(path))
            target = next(path[node], None)
            if target is None:
                kept = [each for each in edges.get(node, ()) if each not in path]
                path.popitem()
                yield start, node, kept
            elif target not in seen:
                seen.add(target)
                path[target] = iter(edges.get(target, ()))


def loops_through(
    nodes: Sequence[Node], edges: Mapping[Node, Sequence[Node]]
) -> Iterator[list[Node]]:
    """Loops that pass through one of `nodes`, each from that node back to it.

    Loops that share a node are given as one.
    """
    visited = list(depth_first(nodes, edges))
    if all(len(kept) == len(edges.get(node, ())) for _, node, kept in visited):
        return
    # Kosaraju's algorithm finds the strongly connected components.
    backwards: defaultdict[Node, list[Node]] = defaultdict(list)
    for _, node, _ in visited:
        for target in edges.get(node, ()):
            backwards[target].append(node)
    order = [node for _, node, _ in reversed(visited)]
    component = {node: root for root, node, _ in depth_first(order, backwards)}
    reported: set[Node] = set()
    for node in nodes:
        is_in_loop = any(component[target] == component[node] for target in edges.get(node, ()))
        if is_in_loop and component[node] not in reported:
            reported.add(component[node])
            yield _shortest_loop(node, edges)


def _shortest_loop(start: Node, edges: Mapping[Node, Sequence[Node]]) -> list[Node]:
    came_from: dict[Node, Node] = {}
    queue = deque([start])
    while start not in came_from:
        node = queue.popleft()
        for target in edges.get(node, ()):
            if target not in came_from:
                came_from[target] = node
                queue.append(target)
    loop = [start, came_from[start]]
    while loop[-1] != start:
        loop.append(came_from[loop[-1]])
    return loop[::-1]

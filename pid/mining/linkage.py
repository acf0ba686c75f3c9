"""Agglomerative clustering on a graph of neighbours, in which a judge may refuse any merge."""

import heapq
from collections.abc import Callable, Sequence

import numpy as np
from jaxtyping import Float, Int

Merge = tuple[list[int], list[int]]
Judge = Callable[[Sequence[Merge]], Sequence[bool]]

_ROUND = 256


def agglomerate(
    vectors: Float[np.ndarray, "n hidden"], edges: Int[np.ndarray, "edges 2"], least: float, judge: Judge
) -> list[list[int]]:
    """Offers `judge` the neighbouring groups of highest mean cosine first, down to `least`.

    That mean is the dot product of the groups' mean vectors. Merges of unrelated groups go in one batch.
    """
    from tqdm import tqdm

    members = {row: [row] for row in range(len(vectors))}
    means = dict(enumerate(vectors))
    neighbours: dict[int, set[int]] = {row: set() for row in members}
    heap: list[tuple[float, int, int]] = []

    def offer(a: int, b: int) -> None:
        neighbours[a].add(b)
        neighbours[b].add(a)
        if (cosine := float(means[a] @ means[b])) >= least:
            heapq.heappush(heap, (-cosine, a, b))

    def join(a: int, b: int, new: int) -> None:
        one, other = members.pop(a), members.pop(b)
        members[new], neighbours[new] = one + other, set()
        means[new] = (len(one) * means.pop(a) + len(other) * means.pop(b)) / len(members[new])
        for near in (neighbours.pop(a) | neighbours.pop(b)) - {a, b}:
            neighbours[near] -= {a, b}
            offer(near, new)

    def next_round() -> list[tuple[int, int]]:
        ready, waiting, busy = list[tuple[int, int]](), list[tuple[float, int, int]](), set[int]()
        while heap and len(ready) + len(waiting) < _ROUND:
            _, a, b = entry = heapq.heappop(heap)
            if a in members and b in members:
                if busy.isdisjoint((a, b)):
                    ready.append((a, b))
                else:
                    waiting.append(entry)
                busy.update((a, b))
        for entry in waiting:
            heapq.heappush(heap, entry)
        return ready

    for a, b in edges.tolist():
        offer(a, b)
    new = len(vectors)
    with tqdm(desc="grouping", unit=" merges tried", disable=None, delay=2) as bar:
        while ready := next_round():
            verdicts = judge([(members[a], members[b]) for a, b in ready])
            for (a, b), agreed in zip(ready, verdicts, strict=True):
                if agreed:
                    join(a, b, new := new + 1)
            bar.set_postfix(groups=len(members), refresh=False)
            bar.update(len(ready))
    return sorted(map(sorted, members.values()))

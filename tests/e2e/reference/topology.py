"""The topologies that need no draws, from docs/reference/networks.md."""

from itertools import product


class Grid:
    def __init__(self, width, height, depth=None, wrap=True, neighborhood="moore"):
        self.size = [width, height, depth] if depth else [width, height]
        self.wrap, self.neighborhood = wrap, neighborhood
        self.cells = [cell[::-1] for cell in product(*map(range, self.size[::-1]))]

    def id_at(self, cell):
        if self.wrap:
            cell = tuple(value % length for value, length in zip(cell, self.size))
        return self.cells.index(cell) if cell in self.cells else None

    def neighbours(self, id):
        offsets = [offset[::-1] for offset in product((-1, 0, 1), repeat=len(self.size))
                   if self.neighborhood == "moore" or sum(map(abs, offset)) <= 1]
        found = [self.id_at(tuple(map(sum, zip(self.cells[id], offset)))) for offset in offsets]
        return [other for other in dict.fromkeys(found) if other not in (None, id)]


def ring(count, degree):
    """Each pair of neighbours, the lower id first."""
    return [(low, high) for low in range(count) for high in range(low + 1, count)
            if min(high - low, count - (high - low)) <= degree // 2]

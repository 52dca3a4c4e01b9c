"""Continuous space, from docs/reference/space.md. Every search goes through all the members."""

import math
from functools import partial


class Space:
    def __init__(self, size, wrap):
        self.size, self.wrap = dict(zip("xyz", map(float, size))), wrap

    def confine(self, axis, value):
        size = self.size[axis]
        # A tiny negative value wraps to the size itself when it is rounded, so wrap twice.
        return value % size % size if self.wrap else min(max(float(value), 0.0), size)

    def offset(self, axis, start, end):
        way, size = end.values[axis] - start.values[axis], self.size[axis]
        return way - math.copysign(size, way) if self.wrap and abs(way) > size / 2 else way


def offset(axis, scope, *ends):
    start, end = (scope.entity, *ends)[-2:]
    return start.machine.space.offset(axis, start, end)


def distance(scope, *ends):
    total = 0.0
    for axis in ends[0].machine.space.size:
        way = offset(axis, scope, *ends)
        total += way * way
    return math.sqrt(total)


def near(scope, members, radius, centre=None):
    centre = centre or scope.entity
    return [member for member in members
            if member is not centre and distance(scope, centre, member) <= radius]


def nearest(scope, members):
    return min(near(scope, members, math.inf), key=partial(distance, scope), default=None)


FUNCTIONS = {"near": near, "nearest": nearest, "distance": distance,
             **{f"d{axis}": partial(offset, axis) for axis in "xyz"}}

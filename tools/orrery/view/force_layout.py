"""Lays a graph out in the plane. The same graph always gets the same layout.

Nodes repel each other as charges do, links pull, and a pull to the centre keeps separate parts
near. Without links the nodes fill a disc of radius sqrt(count) evenly.
"""

import math
from functools import cache

import numpy as np
from scipy.fft import irfft2, rfft2
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import shortest_path

from .panels import SCATTER
from .recording import Array

PIVOTS = 24
MOST_PAIRED = 250  # With more nodes than this, the repulsion is worked out on a mesh.
FINEST_MESH = 128
PULL = 30.0  # of all the links of an average node together, against 1 for the centre


def scatter(ids: Array) -> Array:
    """A point for each id, within a unit square about 0."""
    return np.asarray((np.outer(SCATTER, ids + 1) + 0.5) % 1 - 0.5)


def first_guess(count: int, links: Array) -> Array:
    """Pivot MDS: the two main axes of the nodes' distances from a few of them."""
    points = scatter(np.arange(count))
    if count < 3 or links.size == 0:
        return points * math.sqrt(count)
    graph = csr_matrix((np.ones(links.shape[1]), tuple(links)), (count, count))
    linked = np.unique(links)
    pivots = linked[np.linspace(0, len(linked) - 1, PIVOTS).astype(int)]
    hops = shortest_path(graph, "D", directed=False, unweighted=True, indices=pivots)
    squares = np.minimum(hops, hops[np.isfinite(hops)].max() + 1) ** 2
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    axes = np.linalg.eigh(squares @ squares.T)[1][:, :-3:-1].T @ squares
    return np.asarray(axes / (axes.std() or 1) * math.sqrt(count) / 2 + points)


@cache
def repulsion_spectrum(cells: int) -> Array:
    offsets = np.fft.fftfreq(2 * cells, 1 / (2 * cells))
    apart = np.array(np.meshgrid(offsets, offsets, indexing="ij"), np.float32)
    return np.asarray(rfft2(apart / ((apart ** 2).sum(axis=0) + np.float32(0.01))))


def mesh_repulsion(points: Array) -> Array:
    """Shares each charge among four points of a mesh, and convolves those with the force."""
    cells = min(FINEST_MESH, 16 * math.ceil(math.sqrt(points.shape[1]) / 10))
    low = points.min(axis=1, keepdims=True)
    spacing = (points - low).max() / (cells - 1.001)
    whole, part = np.divmod((points - low) / spacing, 1)
    first = (whole[0] * cells + whole[1]).astype(np.intp)
    corners = first + np.array([0, 1, cells, cells + 1])[:, None]
    shares = (np.array([1 - part[0], part[0]])[:, None] * [1 - part[1], part[1]]).reshape(4, -1)
    charge = np.bincount(corners.ravel(), shares.ravel(), cells * cells).astype(np.float32)
    spectrum = rfft2(charge.reshape(cells, cells), (2 * cells, 2 * cells))
    force = irfft2(spectrum * repulsion_spectrum(cells))[:, :cells, :cells].reshape(2, -1)
    return np.asarray((force.take(corners, axis=1) * shares).sum(axis=1) / spacing)


def repulsion(points: Array) -> Array:
    if points.shape[1] > MOST_PAIRED:
        return mesh_repulsion(points)
    apart = points[:, :, None] - points[:, None, :]
    return np.asarray((apart / ((apart ** 2).sum(axis=0) + 0.01)).sum(axis=2))


def relax(points: Array, links: Array, steps: int, longest_step: float) -> Array:
    """`points` has a row of x and one of y, and `links` a row for each end. Steps get shorter."""
    if (count := points.shape[1]) < 2:
        return points
    ends = links.ravel()
    pull = min(PULL, math.sqrt(count) + 2) * count / max(len(ends), count)
    for limit in np.geomspace(longest_step, 0.1, steps):
        along = points.take(links[1], axis=1) - points.take(links[0], axis=1)
        # A long link pulls less for its length, so that a few cannot tear a cluster apart.
        stiffness = pull / np.sqrt(1 + np.sqrt((along ** 2).sum(axis=0)))
        force = repulsion(points) - points
        for axis, tension in enumerate(along * stiffness):
            force[axis] += np.bincount(ends, np.concatenate([tension, -tension]), count)
        step = 0.8 * force / (3 + np.bincount(ends, np.tile(stiffness, 2), count))
        points = points + step * (limit / np.maximum(np.sqrt((step ** 2).sum(axis=0)), limit))
    return points

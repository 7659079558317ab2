"""Measures the grains of a final.csv, without the program's help."""

import numpy as np

from runs import Column

Grains = dict[str, Column]


def centres_of(grains: Grains) -> Column:
    return np.column_stack([grains[axis] for axis in "xyz"])


def axes_of(grains: Grains) -> Column:
    """A matrix for each grain, whose columns are its own axes."""
    w, vector = grains["qw"][:, None], np.column_stack([grains[f"q{axis}"] for axis in "xyz"])
    turned = [e + 2 * np.cross(vector, np.cross(vector, e) + w * e) for e in np.eye(3)]
    return np.stack(turned, axis=2)


def near_pairs(centres: Column, reach: float) -> list[tuple[int, int]]:
    apart = np.linalg.norm(centres[:, None] - centres, axis=2)
    return [(int(a), int(b)) for a, b in np.argwhere(np.triu(apart < reach, 1))]


def alignment(cells: Grains, reach: float) -> float:
    """The mean of cos 2θ between cells within reach: 1 if they are parallel, 0 if at random."""
    axes, pairs = axes_of(cells)[:, :, 2], np.array(near_pairs(centres_of(cells), reach))
    return float((2 * (axes[pairs[:, 0]] * axes[pairs[:, 1]]).sum(axis=1) ** 2 - 1).mean())


def rings_of(tori: Grains) -> Column:
    """Points round the middle of each tube, the first again at the end."""
    angles = np.linspace(0, 2 * np.pi, 721)
    circle = np.array([np.cos(angles), np.sin(angles), 0 * angles])
    rings = tori["major_radius"][:, None, None] * (axes_of(tori) @ circle)
    return np.asarray(centres_of(tori)[:, None] + rings.transpose(0, 2, 1))


def against(ring: Column, points: Column) -> tuple[Column, Column]:
    """How far each point lies above the ring's plane, and how far outside its circle."""
    centre = ring[:-1].mean(axis=0)
    normal = np.cross(ring[0] - centre, ring[1] - centre)
    heights = (points - centre) @ normal / np.linalg.norm(normal)
    radial = np.sqrt(np.maximum(((points - centre) ** 2).sum(axis=1) - heights**2, 0))
    return heights, radial - np.linalg.norm(ring[0] - centre)


def ring_pairs(rings: Column) -> list[tuple[int, int]]:
    centres = rings[:, :-1].mean(axis=1)
    return near_pairs(centres, 3 * float(np.linalg.norm(rings[0, 0] - centres[0])))


def links(rings: Column) -> set[tuple[int, int]]:
    """The linked pairs of rings, in which one passes once through the other's disc."""

    def is_linked(a: int, b: int) -> bool:
        heights, outside = against(rings[a], rings[b])
        return bool(((np.diff(np.sign(heights)) != 0) & (outside[1:] < 0)).sum() == 1)

    return {pair for pair in ring_pairs(rings) if is_linked(*pair)}


def ring_overlap(rings: Column, minor_radius: float) -> float:
    """The worst overlap of any two rings, in tube diameters."""
    nearest = min(np.hypot(*against(rings[a], rings[b])).min() for a, b in ring_pairs(rings))
    return max(1 - float(nearest) / (2 * minor_radius), 0)


def core_fraction(grains: Grains, radius: float) -> float:
    """The packing fraction of a central ball, counting each grain by its share inside."""
    centres = centres_of(grains)
    radii = np.column_stack([grains.get(f"r{axis}", grains.get("radius", 0)) for axis in "xyz"])
    points = np.random.default_rng(1).uniform(-1, 1, (1000, 3))
    points = points[np.linalg.norm(points, axis=1) < 1]
    samples = (axes_of(grains) * radii[:, None]) @ points.T
    inside = np.linalg.norm((centres - centres.mean(axis=0))[:, :, None] + samples, axis=1) < radius
    return float(inside.mean(axis=1) @ radii.prod(axis=1) / radius**3)
